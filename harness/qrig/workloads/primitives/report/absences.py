"""Cells with no figure for a reason that is a finding, and so no failure."""

from collections import Counter
from collections.abc import Iterable

from qrig.core.statuses import ABSENCES, CHECK_DOES_NOT_FIT, DOES_NOT_FIT, NOT_ENABLED
from qrig.report import wording
from qrig.report.results import CellResult, Results
from qrig.report.table import Row, Table

WORDS = {
    DOES_NOT_FIT: "does not fit",
    CHECK_DOES_NOT_FIT: "check does not fit",
    NOT_ENABLED: "not enabled",
}
_MEANINGS = {
    DOES_NOT_FIT: "the operation needs more heap or stack than the board has.",
    CHECK_DOES_NOT_FIT: "the operation may fit, but one that prepares or checks it does not.",
    NOT_ENABLED: "the board's build of liboqs lacks the algorithm.",
}


def failures(result: CellResult) -> Counter[tuple[str, str]]:
    """An operation that fits only sometimes has a figure, and has failed the other times."""
    if not result.absence:
        return result.failures
    return Counter({key: n for key, n in result.failures.items() if key[0] not in ABSENCES})


def failed(cells: Iterable[CellResult]) -> int:
    return sum(failures(result).total() for result in cells)


def absent(result: CellResult) -> str:
    """Empty unless it is."""
    return WORDS[result.absence[0]] if result.absence else ""


def absence_table(results: Results, board: str, trial: str) -> Table | None:
    ops: dict[tuple[str, str, str, str], list[str]] = {}
    for result in results.of(board, trial):
        if result.absence:
            key = result.cell.profile, wording.primitive(result.cell), *result.absence
            ops.setdefault(key, []).append(str(result.cell.op))
    groups: dict[str, list[Row]] = {}
    for (profile, name, status, cause), names in ops.items():
        row = Row([name, ", ".join(names), WORDS[status], cause])
        groups.setdefault(f"{profile} profile", []).append(row)
    statuses = dict.fromkeys(status for _, _, status, _ in ops)
    note = " ".join(f"{WORDS[each].capitalize()}: {_MEANINGS[each]}" for each in statuses)
    caption = f"{results.origin(board)}: operations with no figure, and why"
    columns = ["Algorithm", "Operations", "Finding", "Cause"]
    return Table(caption, columns, groups, len(columns), note) if groups else None
