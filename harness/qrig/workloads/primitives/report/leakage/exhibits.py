"""What the report, the terminal and leakage.csv say about leakage."""

from collections.abc import Iterator, Sequence
from typing import Any

from qrig.report.exhibit import Exhibit
from qrig.report.results import Results
from qrig.report.summary import ends
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, counted
from qrig.workloads.primitives.report.leakage import dudect, sentences
from qrig.workloads.primitives.report.leakage.plot import LeakagePlot
from qrig.workloads.primitives.report.leakage.published import published_table, studies
from qrig.workloads.primitives.report.leakage.verdicts import (
    Assessment,
    Verdict,
    assessments,
    is_public,
)

LEAKAGE_COLUMNS = (
    *("metric", "n_valid", "n_corrupted", "mean_valid", "mean_corrupted"),
    *("difference", "difference_low", "difference_high", "median_difference"),
    *("max_t", "test", "verdict", "public_data", "detectable", "samples_needed", "origin"),
)


def _row(each: Assessment) -> Row:
    inputs, unit = each.inputs, sentences.smallest_unit(each)
    fields = [sentences.name(each), sentences.verdict(each), f"{inputs.n:,}"]
    fields.append(unit.number(inputs.means[0] if inputs.means else None))
    fields.append(sentences.difference(each))
    fields.append(sentences.size_of_t(each.largest.t) if each.largest else MISSING)
    fields.append(sentences.plain_number(unit, each.detectable))
    is_bad = each.is_failed_control if each.is_control else each.verdict is Verdict.LEAK
    return Row(fields, flagged=is_bad)


def _board_remarks(found: Sequence[Assessment]) -> list[str]:
    """These go wherever the board's verdicts go."""
    remarks = [sentences.failed_control(each) for each in found if each.is_failed_control]
    remarks += sentences.unchecked(found)
    blind = [sentences.COUNTS_ARE_BLIND] if found[0].is_counted else []
    return [*(remark[0].upper() + remark[1:] for remark in remarks), *blind]


def _table(origin: str, found: Sequence[Assessment]) -> Table:
    groups: dict[str, list[Row]] = {}
    for each in found:
        groups.setdefault(f"{each.cell.profile} profile", []).append(_row(each))
    note = (
        "The difference is of the means, corrupted less valid. Slow outliers widen its interval, "
        f"and |t| sees past them. |t| above {dudect.THRESHOLD} is flagged. "
        "Detectable is the steady difference that would have been. Finding no leak does not prove "
        "constant time. Verification handles only public data."
    )
    return Table(
        f"{origin}: valid against corrupted input, in {sentences.smallest_unit(found[0]).name}",
        [
            *("Operation", "Verdict", "Samples", "Valid, mean"),
            *("Difference (95% CI)", "Largest |t|", "Detectable"),
        ],
        groups,
        text_columns=2,
        note=" ".join([note, *_board_remarks(found)]),
    )


def _findings(found: Sequence[Assessment]) -> tuple[str, ...]:
    return (*map(sentences.finding, found), *_board_remarks(found))


def leakage_exhibits(results: Results) -> list[Exhibit]:
    shown = []
    for board, found in assessments(results).items():
        origin, tested = results.origin(board), [each for each in found if each.largest]
        plot = LeakagePlot(f"{origin}: valid against corrupted input", tested) if tested else None
        shown.append(Exhibit("leakage", board, "", _table(origin, found), plot, _findings(found)))
        for name, study in studies().items():
            if table := published_table(origin, found, study):
                shown.append(Exhibit("leakage-published", board, name, table))
    return shown


def leakage_lines(results: Results) -> dict[str, tuple[str, ...]]:
    """For the terminal: each board's verdicts, under a heading."""
    return {
        f"{results.origin(board)}: timing leakage": _findings(found)
        for board, found in assessments(results).items()
    }


def leakage_rows(results: Results) -> Iterator[dict[str, Any]]:
    for board, found in assessments(results).items():
        for each in found:
            inputs, difference = each.inputs, each.inputs.difference
            yield {
                **each.cell.columns(),
                "metric": each.result.cost_metric,
                "n_valid": len(inputs.valid),
                "n_corrupted": len(inputs.corrupted),
                "mean_valid": inputs.means and inputs.means[0],
                "mean_corrupted": inputs.means and inputs.means[1],
                "difference": difference and difference.value,
                **ends("difference", difference.interval() if difference else None),
                "median_difference": inputs.median_difference,
                "max_t": each.largest and each.largest.t,
                "test": each.largest and each.largest.test,
                "verdict": each.verdict.value,
                "public_data": is_public(each.cell),
                "detectable": each.detectable,
                "samples_needed": each.samples_needed if each.verdict is Verdict.TOO_FEW else None,
                "origin": results.origin(board),
            }


def leakage_caveats(results: Results) -> list[str]:
    notes = []
    for board, found in assessments(results).items():
        notes += [f"On {board}, {remark}" for remark in sentences.unchecked(found)]
        if needs := [e.samples_needed or 0 for e in found if e.verdict is Verdict.TOO_FEW]:
            notes.append(
                f"On {board}, there are too few samples for a leakage verdict in "
                f"{counted(len(needs), 'cell')}. Run about {max(needs):,} iterations."
            )
    return notes


def leakage_problems(results: Results) -> list[str]:
    return [
        f"On {board}, {sentences.failed_control(each)}"
        for board, found in assessments(results).items()
        for each in found
        if each.is_failed_control
    ]
