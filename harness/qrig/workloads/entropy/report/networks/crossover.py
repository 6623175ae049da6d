"""The report's section on where post-quantum's larger flights lose to classical ones."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from qrig.report import wording
from qrig.report.plots.curves import Curves, Mark, Panel
from qrig.report.results import CellResult, Results, one_boot_remark
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, Unit
from qrig.store.manifest import BoardRecord, Manifest
from qrig.workloads.entropy.report.networks.contests import FEWEST_LOSSES, Bout, Contest, contests
from qrig.workloads.entropy.report.networks.definitions import Sweep, sweeps
from qrig.workloads.entropy.report.networks.sentences import findings

_MILLISECONDS = Unit(1e3, "ms")


class Crossover(NamedTuple):
    table: Table
    plot: Curves | None
    findings: tuple[str, ...]


def _keeps_time(board: BoardRecord) -> bool:
    return board.cost == "time_us" and not board.simulated


def _meaning(board: BoardRecord) -> str:
    if board.cost == "instructions":
        return (
            "This board counts instructions and never time. They show the work that repeated "
            "datagrams add, but not the waiting, so no crossover in time can be read from them."
        )
    if board.simulated:
        return "This board is simulated, so its times support no crossover."
    if board.target == "host":
        return (
            "On a Linux machine computing is nearly free, so these figures show what the larger "
            "flights cost on the network. They are not a microcontroller's crossover: there the "
            "algorithms' computing can differ by far more, and moves it either way."
        )
    return "This holds for this board, build and retransmission timer, and independent losses."


def _row(name: str, bout: Bout, unit: Unit, *, judged: bool) -> Row:
    sides = bout.quantum, bout.classical
    ours, other = (side.cost for side in sides)
    fields = [name, *(unit.number(cost.mean if cost else None) for cost in (ours, other))]
    fields.append(unit.within(ours.quantity - other.quantity) if ours and other else MISSING)
    fields += [bout.outcome.value] * judged
    fields += [wording.success(side.attempts) for side in sides]
    return Row(fields, any(side.failed for side in sides))


def _notes(manifest: Manifest, board: BoardRecord, cells: Sequence[CellResult]) -> str:
    timeout = manifest.campaign.get("timeout_s", 10)
    notes = [
        _meaning(board),
        f"Means leave out handshakes that failed or passed the timeout of {timeout:g} s, so read "
        "them with the success rates. Brackets hold 95% intervals.",
    ]
    if _keeps_time(board):
        notes.append(
            "Verdicts allow for every row (Holm), so they are stricter than the intervals and than "
            "a ranking on one network. A side is not called "
            "faster if it failed more often, or if the network loses packets and fewer than "
            f"{FEWEST_LOSSES} of its handshakes met a loss."
        )
    return " ".join([*notes, one_boot_remark(cells)]).strip()


def _mark(bout: Bout | None) -> Mark | None:
    if bout is None:
        return None
    sides = bout.quantum, bout.classical
    completed = " v. ".join(f"{side.valid}/{side.taken}" for side in sides)
    remark = f"completed {completed}" * any(side.failed for side in sides)
    if bout.ratio is None:
        return Mark(None, None, bout.is_decided, remark)
    return Mark(bout.ratio.value, bout.ratio.interval(), bout.is_decided, remark)


def _panel(
    heading: str, steps: Mapping[str, str], found: Sequence[Contest], *, joined: bool
) -> Panel:
    curves = {each.name: [_mark(each.bouts.get(name)) for name in steps] for each in found}
    return Panel(heading, list(steps.values()), curves, joined)


def _plot(
    title: str, found: Sequence[Contest], swept: Sequence[Sweep], names: Sequence[str]
) -> Curves:
    panels = [_panel(sweep.heading, sweep.steps, found, joined=True) for sweep in swept]
    if others := {name: name for name in names if not any(name in s.steps for s in swept)}:
        panels.append(_panel("By network", others, found, joined=False))
    return Curves(title, "mean time ÷ classical's", panels)


def crossover(results: Results, board: str) -> Crossover | None:
    """None unless a post-quantum and a classical handshake met on some network."""
    if not (found := contests(results, board)):
        return None
    manifest, record = results.manifest, results.manifest.boards[board]
    cells = [side for c in found for b in c.bouts.values() for side in (b.quantum, b.classical)]
    judged, unit = _keeps_time(record), _MILLISECONDS
    if record.cost != "time_us":
        unit = Unit.suiting(record.cost, [result.cost.mean for result in cells if result.cost])
    title = f"{results.origin(board)}: post-quantum against classical handshakes, through the relay"
    columns = ["Network", "Post-quantum", "Classical", "Difference", *["Post-quantum is"] * judged]
    table = Table(
        f"{title}, in {unit.name}",
        [*columns, "Post-quantum success", "Classical success"],
        {
            each.name: [_row(name, bout, unit, judged=judged) for name, bout in each.bouts.items()]
            for each in found
        },
        note=_notes(manifest, record, cells),
    )
    if not judged:
        return Crossover(table, None, (_meaning(record),))
    used = {n: each for n, each in manifest.networks.items() if any(n in c.bouts for c in found)}
    swept = list(sweeps(used))
    sentences = [sentence for each in found for sentence in findings(each, swept)]
    return Crossover(table, _plot(title, found, swept, list(used)), (*sentences, _meaning(record)))
