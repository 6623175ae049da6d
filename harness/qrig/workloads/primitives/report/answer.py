"""Which primitives a board can run within the budget, and which cost least."""

from collections import Counter
from collections.abc import Iterator, Sequence

from qrig.core.statuses import DOES_NOT_FIT, NOT_ENABLED
from qrig.report import tables, wording
from qrig.report.pairs import Entry
from qrig.report.results import CellResult, Results, grouped
from qrig.stats.verdicts import judge
from qrig.workloads.entropy.report.answer import Answer, Finding
from qrig.workloads.primitives.report import figures


def _outcome(cells: Sequence[CellResult], budget_us: float | None) -> str:
    """Of one implementation of one algorithm: the worst of its operations."""
    absences = {result.absence[0] for result in cells if result.absence}
    if DOES_NOT_FIT in absences:
        return "too large for the board"
    if NOT_ENABLED in absences:
        return "not enabled"
    if budget_us and any(result.cost and result.cost.mean > budget_us for result in cells):
        return "over the budget"
    if absences:
        return "without room for the check"
    return "" if all(result.cost for result in cells) else "lacking a valid sample"


def _headline(results: Results, cells: Sequence[CellResult]) -> str:
    is_timed = figures.is_timed(results, cells[0].cell.board)
    budget = figures.budget_us(results) if is_timed else None
    groups = grouped(cells, wording.primitive).values()
    counts = Counter(_outcome(group, budget) for group in groups)
    good = counts.pop("", 0)
    sentence = f"{good:,} of {wording.counted(len(groups), 'implementation')} ran every operation"
    if is_timed:
        sentence += f" in a mean of {figures.budget_words(results)} or less"
    others = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.most_common())
    return sentence + (f". The rest: {others}." if others else ".")


def _lowest(entries: Sequence[Entry]) -> str:
    best, *rivals = sorted(entries, key=lambda entry: entry.cost.mean)
    unit = wording.Unit.suiting(best.result.cost_metric, [best.cost.mean])
    words = f"{best.algorithms} at {unit.amount(best.cost.mean)}"
    judgements = judge([rival.cost.over(best.cost) for rival in rivals])
    if close := [r.algorithms for r, each in zip(rivals, judgements, strict=True) if not each.sign]:
        others = f" and {wording.counted(len(close) - 1, 'other')}" * (len(close) > 1)
        words += f", which this run cannot tell from {close[0]}{others}"
    return words


def _cheapest(cells: Sequence[CellResult]) -> Iterator[str]:
    for group in tables.by_heading(cells).values():
        entries = [Entry(result.cell, result.cost, result) for result in group if result.cost]
        sides = [
            f"{word}: {_lowest(side)}."
            for word, parts in (("Post-quantum", 2), ("Classical", 0), ("Other", None))
            if (side := [e for e in entries if wording.post_quantum_parts(e.cell) == parts])
        ]
        if sides:
            yield " ".join([f"{wording.operation(group[0].cell)}.", *sides])


def primitive_answers(results: Results) -> list[Answer]:
    """Each finding's details are the lowest means, an operation at a time."""
    found = []
    for board in figures.boards(results):
        profiles = grouped(results.of(board, figures.TRIAL), lambda cell: cell.profile)
        findings = [
            Finding(profile, _headline(results, cells), list(_cheapest(cells)))
            for profile, cells in profiles.items()
        ]
        found.append(Answer(board, findings, None))
    return found
