"""Whether turning TCP_NODELAY off adds the waits that a delayed acknowledgement would."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from qrig.report.results import CellResult, one_boot_remark
from qrig.report.section import Exhibit, Finding
from qrig.report.table import Row, TextTable
from qrig.report.wording import MISSING, MS, counted
from qrig.stats.estimates import Estimate
from qrig.workloads.qkd.dimensions import STEPS, TRIAL
from qrig.workloads.qkd.report.key_managers import sentence
from qrig.workloads.qkd.report.sessions import RESPONSE, SECURED, Sessions, ms_range, name, step

_AFTERWARDS = "First exchange of data"
_THEIRS = "the Eindhoven study's two 42 ms steps"
_HELD_US = 30_000  # beyond the step's usual time
# Linux delays an acknowledgement by at least 40 ms, from a moment that may precede the step.
_STALL_US, _TOLERANCE_US = 42_000, 8_000
_NOTE = (
    "A sample is held if the step took over 30 ms more than its median with TCP_NODELAY on. A step "
    "stalls if more samples are held with it off than on, at 95% confidence, and their median "
    "wait is 34 to 50 ms, or twice that for two stalls. Steps with no sample held are left out."
)


@dataclass(frozen=True)
class Step:
    label: str
    on: Estimate
    off: Estimate

    def held(self, side: Estimate) -> Estimate:
        is_late = side.values > self.on.median + _HELD_US
        return Estimate(is_late.astype(np.float64), side.clusters)

    @property
    def wait_us(self) -> float | None:
        waits = self.off.values[self.held(self.off).values > 0] - self.on.median
        return float(np.median(waits)) if len(waits) else None

    @property
    def is_held(self) -> bool:
        ends = (self.held(self.off).quantity - self.held(self.on).quantity).interval()
        return ends is not None and ends[0] > 0

    @property
    def stalls(self) -> int:
        wait = (self.is_held and self.wait_us) or 0
        return next((n for n in (1, 2) if abs(wait / n - _STALL_US) <= _TOLERANCE_US), 0)

    @property
    def is_usual(self) -> bool:
        return self.held(self.off).mean > 0.5

    @property
    def verdict(self) -> str:
        if not self.stalls:
            return "a wait of another length" if self.is_held else "unclear"
        return counted(self.stalls, "stall") + ("" if self.is_usual else ", at times")


@dataclass(frozen=True)
class Switch:
    """One session, with TCP_NODELAY on and off."""

    on: CellResult
    off: CellResult
    steps: list[Step]

    @property
    def usual_stalls(self) -> int:
        """Until secured, which is what the study timed."""
        return sum(s.stalls for s in self.steps if s.is_usual and s.label != _AFTERWARDS)


def _afterwards(result: CellResult) -> Estimate | None:
    secured, response = result.estimates[SECURED], result.estimates.get(RESPONSE)
    if response is None or response.n != secured.n:
        return None
    return Estimate(response.values - secured.values, secured.clusters)


def switches(sessions: Sessions) -> Iterator[Switch]:
    for on in sessions.cells:
        if on.cell.nodelay and (off := sessions.like(on, nodelay=False)):
            sides = [(label, step(on, key), step(off, key)) for key, label in STEPS.items()]
            if any(a and b for _, a, b in sides):
                sides.append((_AFTERWARDS, _afterwards(on), _afterwards(off)))
                yield Switch(on, off, [Step(label, a, b) for label, a, b in sides if a and b])


def _rows(switch: Switch) -> list[Row]:
    rows = []
    for each in switch.steps:
        if each.wait_us is not None:
            fields = [each.label, each.verdict, MS.number(each.on.mean, 3)]
            fields += [MS.number(each.off.mean, 3), MS.within(each.off.quantity - each.on.quantity)]
            sides = each.on, each.off
            fields += [f"{each.held(side).values.sum():,.0f} of {side.n:,}" for side in sides]
            rows.append(Row([*fields, MS.number(each.wait_us, 3)]))
    on, off = (result.estimates[SECURED] for result in (switch.on, switch.off))
    whole = ["All steps until secured", "" if rows else "none held"]
    whole += [MS.number(on.mean, 3), MS.number(off.mean, 3), MS.within(off.quantity - on.quantity)]
    return [*rows, Row([*whole, *[MISSING] * 3])]


def _observation(found: Sequence[Switch]) -> str:
    steps = [each for switch in found for each in switch.steps]
    counts = Counter(switch.usual_stalls for switch in found)
    tally = " and ".join(
        f"{counted(stalls, 'stall') if stalls else 'no stall'} in {counts[stalls]}"
        for stalls in sorted(counts, reverse=True)
    )
    text = (
        f"turning TCP_NODELAY off usually adds {tally} of {counted(len(found), 'kind')} of session "
        "before it is secured."
    )
    if later := sum(e.stalls > 0 and e.is_usual and e.label == _AFTERWARDS for e in steps):
        text += f" In {later} the first exchange of data stalls."
    if stalled := [each for each in steps if each.stalls]:
        text += f" A stall lasts {ms_range((e.wait_us or 0) / e.stalls for e in stalled)}."
    if rare := sum(not each.is_usual for each in stalled):
        text += f" In {counted(rare, 'step')} one comes only at times."
    if other := sum(each.is_held and not each.stalls for each in steps):
        text += f" In {counted(other, 'step')} there is a wait of another length."
    return text


def _conclusion(found: Sequence[Switch]) -> tuple[str, str]:
    """The study has two steps of 42 ms in every TLS 1.2 handshake without QKD."""
    counts = [switch.usual_stalls for switch in found if switch.on.cell.tls == "1.2"]
    caution = "Whether the study set TCP_NODELAY is unknown."
    if most := max(counts, default=0):
        how_many = "both" if most > 1 else "one"
        return "stalls-explain", (
            f"TLS 1.2 has {counted(most, 'stall')} in {counts.count(most)} of {len(counts)}, so "
            f"delayed acknowledgements can account for {how_many} of {_THEIRS}"
            f"{'' if most > 1 else ', and this run does not show the other'}. {caution}"
        )
    if any(each.stalls for switch in found for each in switch.steps):
        lack = "no TLS 1.2 handshake usually stalls" if counts else "it has no TLS 1.2 pair"
        return "stalls-elsewhere", (
            f"Delayed acknowledgements give waits as long as {_THEIRS}, but this run does not "
            f"reproduce those: {lack}. {caution}"
        )
    return "no-stalls", (
        f"This run does not show that delayed acknowledgements explain {_THEIRS}. Another library "
        "may split its writes differently."
    )


def _finding(sessions: Sessions, found: Sequence[Switch], cells: Sequence[CellResult]) -> Finding:
    if any(result.estimates[SECURED].interval is None for result in cells):
        text = "there are too few samples to judge whether TCP_NODELAY removes any stall."
        return Finding("too-few-samples", sentence(sessions.results, cells, text))
    kind, conclusion = _conclusion(found)
    text = sentence(sessions.results, cells, f"{_observation(found)} {conclusion}")
    return Finding(kind, text, switches=found)


def stall_exhibit(sessions: Sessions) -> Exhibit:
    found = list(switches(sessions))
    cells = [result for switch in found for result in (switch.on, switch.off)]
    columns = ["Step", "Verdict", "On, mean", "Off, mean", "Off less on (95% CI)"]
    table = TextTable(
        sessions.title("steps with TCP_NODELAY on and off, in ms", cells),
        [*columns, "Held, on", "Held, off", "Median wait"],
        {name(switch.on): _rows(switch) for switch in found},
        text_columns=2,
        notes=[_NOTE, one_boot_remark(cells)],
    )
    findings = [_finding(sessions, found, cells)] if found else []
    return Exhibit("stalls", sessions.board, TRIAL, table, None, findings)
