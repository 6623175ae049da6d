"""The ways in which a device can get its refills, and what a day of each adds up to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qrig.core.cell import Cell
from qrig.core.networks import IP_HEADERS, UDP_HEADER
from qrig.report.results import CellResult
from qrig.report.wording import TO_FIRST_RESPONSE
from qrig.stats.quantity import Quantity, weighted_sum
from qrig.workloads.entropy.choosing.limits import Limits
from qrig.workloads.entropy.sessions import FULL, RESUMED

KEEP_OPEN, RESUME, RECONNECT = "keep open", "resume", "reconnect"
# As in the client's ticket.c.
_TICKET_SECONDS = 6 * 60 * 60
# Of a session that is kept open, so that its keys and its certificates do not last for ever.
_OPENINGS_A_DAY = 1


class Step(NamedTuple):
    times_a_day: float
    result: CellResult
    prefix: str = ""  # of the metrics that it is counted by


@dataclass(frozen=True)
class Plan:
    strategy: str
    cell: Cell  # the handshake that names it
    steps: Sequence[Step]
    # The same day for a power meter, which has no span that ends at the first response.
    metered_steps: Sequence[Step]
    lacks: str | None = None  # a cell that the run would need to have

    @property
    def results(self) -> list[CellResult]:
        return list({id(step.result): step.result for step in self.steps}.values())

    def a_day(self, metric: str) -> Quantity | None:
        """None unless every step has measured it."""
        steps = self.metered_steps if metric == "energy_uj" else self.steps
        terms = []
        for times, result, prefix in steps:
            found = result.estimates.get(prefix + metric)
            # Leaving out the samples that were too short for the meter would lean high.
            if found is None or (metric == "energy_uj" and result.too_short):
                return None
            terms.append((times, found.quantity))
        return weighted_sum(terms) if terms and not self.lacks else None

    def bytes_on_the_air(self, ip_version: int) -> Quantity | None:
        """Both ways, with the headers of UDP and IP."""
        weights = {"bytes": 1, "datagrams": IP_HEADERS[ip_version] + UDP_HEADER}
        terms = [
            (w, self.a_day(f"{way}_{what}")) for way in ("tx", "rx") for what, w in weights.items()
        ]
        known = [(weight, total) for weight, total in terms if total]
        return weighted_sum(known) if len(known) == len(terms) else None


def _connecting(
    strategy: str, handshakes: Sequence[tuple[float, CellResult]], refill: CellResult | None
) -> Plan:
    """Every refill has a session of its own. The last handshake is the usual one."""
    steps = [Step(times, each, TO_FIRST_RESPONSE) for times, each in handshakes if times > 0]
    metered = [Step(times, each) for times, each, _ in steps]
    metered = [*metered, Step(sum(step.times_a_day for step in steps), refill)] if refill else []
    cell, last = handshakes[-1][1].cell, handshakes[-1][1]
    has_request = not last.cost or any(
        name.startswith(TO_FIRST_RESPONSE) for name in last.estimates
    )
    return Plan(
        strategy, cell, steps, metered, None if has_request else "request after its handshake"
    )


def plans(cells: Sequence[CellResult], limits: Limits) -> Iterator[Plan]:
    """From the cells of one board."""
    by_cell, refills = {result.cell: result for result in cells}, limits.refills_a_day
    for handshake in (result for result in cells if result.cell.trial == "handshake"):
        cell = handshake.cell
        refill = by_cell.get(cell.but(trial="refill")) or by_cell.get(cell.but(trial="request"))
        if cell.session == RESUMED:
            # A ticket is earned anew at the first refill after it has run out.
            anew = refills / -(-_TICKET_SECONDS // limits.refill_every)
            if full := by_cell.get(cell.but(session=FULL)):
                yield _connecting(RESUME, [(anew, full), (refills - anew, handshake)], refill)
            else:
                yield Plan(
                    RESUME, cell, [Step(refills, handshake)], [], "full session to earn the ticket"
                )
            continue
        opened = min(refills, _OPENINGS_A_DAY)
        steps = [Step(opened, handshake), *([Step(refills, refill)] if refill else [])]
        yield Plan(KEEP_OPEN, cell, steps, steps, None if refill else "refill trial")
        yield _connecting(RECONNECT, [(refills, handshake)], refill)
