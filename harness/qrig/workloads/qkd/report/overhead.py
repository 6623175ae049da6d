"""What a QKD key adds to post-quantum alone and to the controls, and whether combiners differ."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from qrig.report import wording
from qrig.report.exhibit import Exhibit
from qrig.report.plots import canvas
from qrig.report.plots.forest import Forest, Panel, Point
from qrig.report.results import CellResult, one_boot_remark
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, counted
from qrig.stats.quantity import Quantity, Ratio
from qrig.stats.verdicts import MARGIN, Verdict, judge
from qrig.workloads.qkd.dimensions import CONCATENATE, TRIAL, XOR
from qrig.workloads.qkd.report.key_managers import uses_qkd
from qrig.workloads.qkd.report.sessions import MS, SECURED, SPANS, Sessions, name

_ALONE = "the same, without QKD"
_COLOURS = (canvas.BLUE, canvas.VERMILION, canvas.GREEN, canvas.PURPLE, canvas.ORANGE)
_MARKERS = "s^vPX<>"  # as many as share no factor with the colours, so that pairs do not repeat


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
        if not (sent and received):
            return MISSING
        return f"{round(sent.value + received.value):,}".replace("-", "−")


def _baselines(sessions: Sessions, result: CellResult) -> dict[str, Pair]:
    found = {_ALONE: alone} if (alone := sessions.alone(result)) else {}
    found |= {name(control): control for control in sessions.controls(result)}
    return {label: Pair(result, other) for label, other in found.items()}


def _plot(title: str, pairs: dict[CellResult, dict[str, Pair]]) -> Forest | None:
    def points(against: dict[str, Pair], metric: str) -> list[Point]:
        return [
            Point.of(added, MS.scale)._replace(series=f"against {label}")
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
    spare = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    styles = {each: ("black", "o") if each.endswith(_ALONE) else next(spare) for each in series}
    return Forest(title, "Added mean time, ms", panels, line_at=0, styles=styles, legend_columns=3)


def overhead_exhibits(sessions: Sessions) -> Iterator[Exhibit]:
    """One for each setting of TCP_NODELAY."""
    for heading, alike in sessions.by_nodelay().items():
        ordered = sorted(alike.cells, key=lambda result: not uses_qkd(result.cell))
        if not (pairs := {r: found for r in ordered if (found := _baselines(alike, r))}):
            continue
        groups = {
            name(result): [
                Row([label, *(f for span in SPANS for f in pair.fields(span)), pair.added_bytes])
                for label, pair in against.items()
            ]
            for result, against in pairs.items()
        }
        columns = ["Against"]
        for span in SPANS.values():
            columns += [f"Added {span}, ms", "Change"]
        note = (
            "Differences of means, with 95% intervals that do not allow for the number of rows. "
            "Only the first response has data going both ways in every kind of session, so it is "
            f"the fairer span between TLS versions. {one_boot_remark(alike.cells)}"
        )
        title = alike.title(f"overhead, {heading}")
        table = Table(title, [*columns, "Added bytes"], groups, note=note.strip())
        topic = "nodelay" if alike.cells[0].cell.nodelay else "nagle"
        yield Exhibit("hybrid-overhead", sessions.board, topic, table, _plot(title, pairs))


def combiner_exhibit(sessions: Sessions) -> Exhibit | None:
    pairs = [
        Pair(result, other)
        for result in sessions.cells
        if result.cell.combiner == XOR and (other := sessions.like(result, combiner=CONCATENATE))
    ]
    if not pairs:
        return None
    judgements = judge([pair.ratio(SECURED) for pair in pairs])
    groups: dict[str, list[Row]] = {}
    outcomes: dict[str, Counter[str]] = {}
    for pair, judgement in zip(pairs, judgements, strict=True):
        outcome = {
            Verdict.EQUIVALENT: f"equivalent within {MARGIN:.0%}",
            Verdict.DIFFERENT: f"XOR is {'slower' if judgement.sign > 0 else 'faster'}",
            Verdict.UNDECIDED: "not enough data to tell",
        }[judgement.verdict]
        heading = wording.nodelay(pair.subject.cell)
        outcomes.setdefault(heading, Counter())[outcome] += 1
        means = [MS.number(result.estimates[SECURED].mean) for result in pair]
        fields = [wording.algorithms(pair.subject.cell), outcome, *means, *pair.fields(SECURED)]
        groups.setdefault(heading, []).append(Row(fields))
    note = (
        "Verdicts allow for the pairs of this table (Holm), and the intervals do not. The margin "
        "is a share of the whole time, so any stall with TCP_NODELAY off widens it."
    )
    table = Table(
        sessions.title("XOR against concatenation until secured, in ms"),
        ["Algorithms", "Verdict", "XOR", "Concatenation", "Difference (95% CI)", "Change"],
        groups,
        text_columns=2,
        note=f"{note} {one_boot_remark(sessions.hybrid)}".strip(),
    )
    finding = "XOR against concatenation:"
    for heading, counts in outcomes.items():
        whole = counted(counts.total(), "pair")
        tally = ", ".join(f"{outcome} in {n} of {whole}" for outcome, n in counts.most_common())
        finding += f" {tally} ({heading});"
    finding = finding.removesuffix(";") + "."
    return Exhibit("combiners", sessions.board, TRIAL, table, None, (sessions.sentence(finding),))
