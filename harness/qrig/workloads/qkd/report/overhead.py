"""What a QKD key adds to post-quantum alone and to the controls, and whether combiners differ."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from qrig.report import algorithms, wording
from qrig.report.plots import canvas
from qrig.report.plots.forest import Forest, Panel, Point
from qrig.report.results import CellResult, one_boot_remark
from qrig.report.section import AS_A_TABLE, Exhibit, Finding
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, MS, counted
from qrig.stats.quantity import Quantity, Ratio
from qrig.stats.verdicts import MARGIN, Verdict, judge
from qrig.workloads.qkd.dimensions import CONCATENATE, TRIAL, XOR
from qrig.workloads.qkd.report.description import nodelay
from qrig.workloads.qkd.report.key_managers import uses_qkd
from qrig.workloads.qkd.report.sessions import SECURED, SPANS, Sessions, name

_ALONE = "the same, without QKD"
_MARKERS = "s^vPX<>"  # as many as share no factor with the colours, so that pairs do not repeat
_OVERHEAD_NOTE = (
    "Differences of means, with 95% intervals that do not allow for the number of rows. Only the "
    "first response has data going both ways in every kind of session, so it is the fairer span "
    "between TLS versions."
)
_COMBINER_NOTE = (
    "Verdicts allow for the pairs of this table (Holm), and the intervals do not. The margin is a "
    "share of the whole time, so any stall with TCP_NODELAY off widens it."
)


class Pair(NamedTuple):
    subject: CellResult
    against: CellResult

    def added(self, metric: str) -> Quantity | None:
        top, bottom = (result.estimates.get(metric) for result in self)
        return top.quantity - bottom.quantity if top and bottom else None

    def ratio(self, metric: str) -> Ratio | None:
        top, bottom = (result.estimates.get(metric) for result in self)
        return top.over(bottom) if top and bottom else None

    def fields(self, metric: str) -> list[str]:
        added = self.added(metric)
        return [MS.within(added) if added else MISSING, wording.change(self.ratio(metric))]

    @property
    def added_bytes(self) -> str:
        sent, received = self.added("tx_bytes"), self.added("rx_bytes")
        return (
            wording.minus(f"{round(sent.value + received.value):,}")
            if sent and received
            else MISSING
        )


def _baselines(sessions: Sessions, result: CellResult) -> dict[str, Pair]:
    found = {_ALONE: alone} if (alone := sessions.alone(result)) else {}
    found |= {name(control): control for control in sessions.controls(result)}
    return {label: Pair(result, other) for label, other in found.items()}


def _plot(title: str, pairs: dict[CellResult, dict[str, Pair]]) -> Forest | None:
    def points(against: dict[str, Pair], metric: str) -> list[Point]:
        return [
            Point.of(added, MS.scale, f"against {label}")
            for label, pair in against.items()
            if (added := pair.added(metric))
        ]

    keyed = {result: against for result, against in pairs.items() if uses_qkd(result.cell)}
    every = (
        Panel(span.capitalize(), [(name(r), points(each, metric)) for r, each in keyed.items()])
        for metric, span in SPANS.items()
    )
    if not (panels := [panel for panel in every if panel.points]):
        return None
    series = dict.fromkeys(point.series for point in panels[0].points)
    spare = zip(itertools.cycle(canvas.COLOURS), itertools.cycle(_MARKERS))
    styles = {each: ("black", "o") if each.endswith(_ALONE) else next(spare) for each in series}
    return Forest(title, "Added mean time, ms", panels, line_at=0, styles=styles, legend_columns=3)


def overhead_exhibits(sessions: Sessions) -> Iterator[Exhibit]:
    """One for each setting of TCP_NODELAY."""
    for heading, alike in sessions.by_nodelay().items():
        ordered = sorted(alike.cells, key=lambda result: not uses_qkd(result.cell))
        pairs = {result: found for result in ordered if (found := _baselines(alike, result))}
        title = alike.title(f"overhead, {heading}")
        columns = [each for span in SPANS.values() for each in (f"Added {span}, ms", "Change")]
        notes = [_OVERHEAD_NOTE, one_boot_remark(alike.cells)]
        table = TextTable(title, ["Against", *columns, "Added bytes"], notes=notes)
        for result, against in pairs.items():
            for label, pair in against.items():
                fields = (field for span in SPANS for field in pair.fields(span))
                table.add(name(result), label, *fields, pair.added_bytes)
        topic, plot = "nodelay" if alike.cells[0].cell.nodelay else "nagle", _plot(title, pairs)
        yield Exhibit("hybrid-overhead", sessions.board, topic, table, plot, fold=AS_A_TABLE)


def combiner_exhibit(sessions: Sessions) -> Exhibit:
    pairs = [
        Pair(result, other)
        for result in sessions.cells
        if result.cell.combiner == XOR and (other := sessions.like(result, combiner=CONCATENATE))
    ]
    table = TextTable(
        sessions.title("XOR against concatenation until secured, in ms"),
        ["Algorithms", "Verdict", "XOR", "Concatenation", "Difference (95% CI)", "Change"],
        text_columns=2,
        notes=[_COMBINER_NOTE, one_boot_remark(sessions.hybrid)],
    )
    for pair, judgement in zip(pairs, judge([each.ratio(SECURED) for each in pairs]), strict=True):
        outcome = {
            Verdict.EQUIVALENT: f"equivalent within {MARGIN:.0%}",
            Verdict.DIFFERENT: f"XOR is {'slower' if judgement.sign > 0 else 'faster'}",
            Verdict.UNDECIDED: "not enough data to tell",
        }[judgement.verdict]
        cell, means = pair.subject.cell, [MS.number(r.estimates[SECURED].mean) for r in pair]
        label = algorithms.label(cell.kex, cell.sig)
        table.add(nodelay(cell), label, outcome, *means, *pair.fields(SECURED))
    outcomes = {key: Counter(row.fields[1] for row in rows) for key, rows in table.groups.items()}
    tallies = [
        ", ".join(
            f"{each} in {n} of {counted(counts.total(), 'pair')}"
            for each, n in counts.most_common()
        )
        + f" ({heading})"
        for heading, counts in outcomes.items()
    ]
    text = sessions.sentence(f"XOR against concatenation: {'; '.join(tallies)}.")
    findings = [Finding("combiners", text, outcomes=outcomes)] if pairs else []
    return Exhibit("combiners", sessions.board, TRIAL, table, None, findings)
