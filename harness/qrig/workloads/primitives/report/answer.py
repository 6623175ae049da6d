"""Which primitives a board can run within the budget, and which cost least."""

from collections import Counter
from collections.abc import Iterator, Sequence

from qrig.core.statuses import DOES_NOT_FIT, NOT_ENABLED
from qrig.report import tables
from qrig.report.description import describe
from qrig.report.pairs import Entry, cheapest_entries
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import Finding, Headline
from qrig.report.wording import Unit, counted
from qrig.stats.verdicts import judge
from qrig.workloads.primitives.report.description import budget_ms, name


def _outcome(cells: Sequence[CellResult], budget: float) -> str:
    """Of one implementation of one algorithm: the worst of its operations."""
    absences = {result.absence[0] for result in cells if result.absence}
    if DOES_NOT_FIT in absences:
        return "too large for the board"
    if NOT_ENABLED in absences:
        return "not enabled"
    if any(r.is_timed and r.cost and r.cost.mean > 1000 * budget for r in cells):
        return "over the budget"
    if absences:
        return "without room for the check"
    return "" if all(result.cost for result in cells) else "lacking a valid sample"


def _headline(cells: Sequence[CellResult], budget: float) -> Headline:
    groups = grouped(cells, name).values()
    rest = Counter(_outcome(group, budget) for group in groups)
    good = rest.pop("", 0)
    text = f"{good:,} of {counted(len(groups), 'implementation')} ran every operation"
    text += f" in a mean of {budget:,.10g} ms or less" * cells[0].is_timed
    others = ", ".join(f"{count:,} {outcome}" for outcome, count in rest.most_common())
    text += f". The rest: {others}." if others else "."
    return Headline("within-reach", text, profile=cells[0].cell.profile, good=good, rest=rest)


def _lowest(entries: Sequence[Entry]) -> str:
    best, *rivals = entries
    unit = Unit.suiting(best.result.cost_metric, [best.cost.mean])
    words = f"{best.name} at {unit.amount(best.cost.mean)}"
    judgements = judge([rival.cost.over(best.cost) for rival in rivals])
    if close := [r.name for r, each in zip(rivals, judgements, strict=True) if not each.sign]:
        others = f" and {counted(len(close) - 1, 'other')}" * (len(close) > 1)
        words += f", which this run cannot tell from {close[0]}{others}"
    return words


def _cheapest(cells: Sequence[CellResult]) -> Iterator[Finding]:
    for group in tables.by_heading(cells).values():
        entries, task = cheapest_entries(group), describe(group[0].cell).task
        sides = {
            word: side
            for word, parts in (("Post-quantum", 2), ("Classical", 0), ("Other", None))
            if (side := [e for e in entries if describe(e.cell).post_quantum_parts == parts])
        }
        if sides:
            text = " ".join(f"{word}: {_lowest(side)}." for word, side in sides.items())
            best = {word: side[0].cell for word, side in sides.items()}
            yield Finding("lowest-means", f"{task}. {text}", task=task, best=best)


def findings(results: Results, cells: Sequence[CellResult]) -> list[Finding]:
    profiles = grouped(cells, lambda cell: cell.profile).values()
    return [f for own in profiles for f in (_headline(own, budget_ms(results)), *_cheapest(own))]
