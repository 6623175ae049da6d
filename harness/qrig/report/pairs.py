"""Every pair of rivals: cells that were measured in the same setting, and can be ranked."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from qrig.core.cell import Cell
from qrig.report import wording
from qrig.report.description import describe, origin
from qrig.report.results import CellResult, Results, grouped, one_boot_remark
from qrig.report.section import Csv, Exhibit
from qrig.report.summary import ends
from qrig.report.table import TextTable
from qrig.stats.estimates import Estimate
from qrig.stats.verdicts import MARGIN, Judgement, Verdict, judge

# Programs may count on these, which a release had. Other dimensions' columns come after them.
_RELEASED_COLUMNS = (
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


def judgement_columns(judgement: Judgement, *sides: Estimate) -> dict[str, Any]:
    ratio = judgement.ratio
    return {
        "ratio": ratio and ratio.value,
        **ends("ratio", ratio.interval() if ratio else None),
        "p_corrected": judgement.p_value,
        "verdict": judgement.verdict.value,
        "more_samples": more_samples(judgement, *sides),
    }


class Entry(NamedTuple):
    cell: Cell
    cost: Estimate
    result: CellResult

    @property
    def name(self) -> str:
        return describe(self.cell).contender


class Ranking(NamedTuple):
    entries: list[Entry]  # cheapest first
    # By the places of the cheaper and the dearer. The ratio is the dearer over the cheaper.
    judgements: dict[tuple[int, int], Judgement]


def cheapest_entries(cells: Sequence[CellResult]) -> list[Entry]:
    return sorted((Entry(r.cell, r.cost, r) for r in cells if r.cost), key=lambda e: e.cost.mean)


def ranking(cells: Sequence[CellResult]) -> Ranking:
    entries = cheapest_entries(cells)
    places = list(itertools.combinations(range(len(entries)), 2))
    ratios = [entries[dearer].cost.over(entries[cheaper].cost) for cheaper, dearer in places]
    return Ranking(entries, dict(zip(places, judge(ratios), strict=True)))


def _shared_by_rivals(cell: Cell) -> tuple[Cell, str]:
    said = describe(cell)
    return cell.but(**dict.fromkeys(said.rival_dimensions)), said.task


def rankings(cells: Sequence[CellResult]) -> list[Ranking]:
    rivals = (result for result in cells if describe(result.cell).rival_dimensions)
    return [ranking(group) for group in grouped(rivals, _shared_by_rivals).values()]


def _pair_rows(results: Results) -> Iterator[dict[str, Any]]:
    for entries, judgements in rankings(results.cells):
        for places, judgement in judgements.items():
            cheaper, dearer = (entries[place] for place in places)
            rival = describe(cheaper.cell).rival_dimensions
            yield {
                **dearer.cell.columns(),
                **{f"against_{name}": cheaper.cell.get(name) for name in rival},
                **judgement_columns(judgement, cheaper.cost, dearer.cost),
                "metric": dearer.result.cost_metric,
                "origin": origin(results, [dearer.result, cheaper.result]),
            }


def pair_csv(results: Results) -> Csv:
    own = (f"against_{name}" for r in results.cells for name in describe(r.cell).rival_dimensions)
    return Csv("pairs.csv", list(dict.fromkeys([*_RELEASED_COLUMNS, *own])), _pair_rows(results))


def neighbour_exhibit(results: Results, cells: Sequence[CellResult], what: str = "") -> Exhibit:
    first = cells[0].cell
    table = TextTable(
        f"{origin(results, cells)}: each {what or cells[0].span} against the next cheaper",
        ["Configuration", "Against", "Difference (95% CI)", "Verdict", "Further samples of each"],
        text_columns=2,
    )
    table.notes += [
        f"Equivalent means surely within {MARGIN:.0%}. Verdicts allow for every pair under a "
        "heading (Holm), and the intervals do not.",
        one_boot_remark(cells),
    ]
    for entries, judgements in rankings(cells):
        for place, (cheaper, dearer) in enumerate(itertools.pairwise(entries)):
            found = judgements[place, place + 1]
            fields = [dearer.name, cheaper.name, wording.change(found.ratio), found.verdict.value]
            fields.append(shortfall(found, cheaper.cost, dearer.cost) or wording.MISSING)
            table.add(describe(dearer.cell).ranking_name, *fields)
    fold = f"Which {describe(first).subject.lower()}s differ"
    return Exhibit("pairs", first.board, first.trial, table, fold=fold)
