"""Every pair of configurations that were measured in the same setting."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from qrig.core.algorithms import PLAIN
from qrig.core.cell import Cell
from qrig.report import wording
from qrig.report.results import CellResult, Results, grouped, one_boot_remark
from qrig.report.summary import ends
from qrig.report.table import Row, Table
from qrig.stats.estimates import Estimate
from qrig.stats.verdicts import MARGIN, Judgement, Verdict, judge
from qrig.workloads.qkd.report import key_managers

PAIR_COLUMNS = (
    *("against_kex", "against_sig", "metric", "ratio", "ratio_low", "ratio_high"),
    *("p_corrected", "verdict", "more_samples", "origin"),
    *("against_algorithm", "against_implementation", "against_tls", "against_combiner"),
)
# What to ask for when there is too little even to tell how noisy a cell is.
_FIRST_LOOK = 10


def more_samples(judgement: Judgement, *sides: Estimate) -> int | None:
    """For each side of an undecided comparison."""
    if judgement.verdict is not Verdict.UNDECIDED or judgement.ratio is None:
        return None
    if judgement.p_value is None:
        return _FIRST_LOOK - min(side.n for side in sides)
    if judgement.growth is None:
        return None
    return math.ceil(round((judgement.growth - 1) * max(side.n for side in sides), 6))


def shortfall(judgement: Judgement, *sides: Estimate) -> str:
    samples = more_samples(judgement, *sides)
    if samples is None:
        return ""
    if judgement.growth is None:
        return f"at least {samples:,}"
    if all(side.boots == 1 for side in sides):
        return f"about {samples:,}"
    # More iterations in the same boots would not average out the boots' own differences.
    boots = math.ceil(round((judgement.growth - 1) * max(side.boots for side in sides), 6))
    return f"about {samples:,}, in {wording.counted(boots, 'new boot')}"


@dataclass(frozen=True)
class Entry:
    cell: Cell
    cost: Estimate
    result: CellResult

    @property
    def algorithms(self) -> str:
        return wording.primitive(self.cell) or wording.algorithms(self.cell)


@dataclass(frozen=True)
class Ranking:
    """Configurations that differ only in their algorithms, TLS version and combiner."""

    entries: list[Entry]  # cheapest first
    # By the places of the cheaper and the dearer. The ratio is the dearer over the cheaper.
    judgements: dict[tuple[int, int], Judgement]


def _ranking(cells: Sequence[CellResult]) -> Ranking:
    entries = sorted((Entry(r.cell, r.cost, r) for r in cells if r.cost), key=lambda e: e.cost.mean)
    places = list(itertools.combinations(range(len(entries)), 2))
    ratios = [entries[dearer].cost.over(entries[cheaper].cost) for cheaper, dearer in places]
    return Ranking(entries, dict(zip(places, judge(ratios), strict=True)))


def _contest(cell: Cell) -> tuple[Cell, str]:
    rest = cell.but(kex=None, sig=None, algorithm=None, implementation=None)
    rest = rest.but(tls=None, combiner=None)
    return rest, wording.operation(cell) if cell.algorithm else ""


def rankings(cells: Sequence[CellResult]) -> list[Ranking]:
    """Plain CoAP secures nothing, so it is no contender."""
    contenders = (
        r
        for r in cells
        if r.cell.kex not in (None, PLAIN) or r.cell.trial in ("primitive", "token")
    )
    groups = grouped(contenders, _contest)
    return [found for group in groups.values() if (found := _ranking(group)).entries]


def pair_rows(results: Results) -> Iterator[dict[str, Any]]:
    for ranking in rankings(results.cells):
        for places, judgement in ranking.judgements.items():
            cheaper, dearer = (ranking.entries[place] for place in places)
            ratio = judgement.ratio
            yield {
                **dearer.cell.columns(),
                "against_kex": cheaper.cell.kex,
                "against_sig": cheaper.cell.sig,
                "against_algorithm": cheaper.cell.algorithm,
                "against_implementation": cheaper.cell.implementation,
                "against_tls": cheaper.cell.tls,
                "against_combiner": cheaper.cell.combiner,
                "metric": dearer.result.cost_metric,
                "ratio": ratio and ratio.value,
                **ends("ratio", ratio.interval() if ratio else None),
                "p_corrected": judgement.p_value,
                "verdict": judgement.verdict.value,
                "more_samples": more_samples(judgement, cheaper.cost, dearer.cost),
                "origin": key_managers.origin(
                    results, dearer.cell.board, [dearer.result, cheaper.result]
                ),
            }


def neighbour_table(results: Results, board: str, trial: str) -> Table | None:
    cells = results.of(board, trial)
    groups: dict[str, list[Row]] = {}
    for ranking in rankings(cells):
        for place, (cheaper, dearer) in enumerate(itertools.pairwise(ranking.entries)):
            judgement = ranking.judgements[place, place + 1]
            fields = [dearer.algorithms, cheaper.algorithms, wording.change(judgement.ratio)]
            fields.append(judgement.verdict.value)
            fields.append(shortfall(judgement, cheaper.cost, dearer.cost) or wording.MISSING)
            heading = [wording.setting(dearer.cell), wording.verification(dearer.cell)]
            if dearer.cell.algorithm:
                heading.insert(0, wording.operation(dearer.cell))
            groups.setdefault(", ".join(filter(None, heading)), []).append(Row(fields))
    if not groups:
        return None
    return Table(
        f"{results.origin(board)}: each {trial}{wording.span(cells[0].cost_metric)} against the "
        "next cheaper",
        ["Configuration", "Against", "Difference (95% CI)", "Verdict", "Further samples of each"],
        groups,
        text_columns=2,
        note=(
            f"Equivalent means surely within {MARGIN:.0%}. Verdicts allow for every pair under a "
            f"heading (Holm), and the intervals do not. {one_boot_remark(cells)}"
        ).strip(),
    )
