"""What the report, the terminal and leakage.csv say about leakage."""

from collections.abc import Iterator, Sequence
from typing import Any

from qrig.report import published, wording
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import Csv, Exhibit, Finding, Section
from qrig.report.summary import ends
from qrig.report.table import TextTable
from qrig.stats.quantity import weighted_sum
from qrig.workloads.primitives import report
from qrig.workloads.primitives.report.description import name
from qrig.workloads.primitives.report.leakage import dudect, sentences
from qrig.workloads.primitives.report.leakage.plot import LeakagePlot
from qrig.workloads.primitives.report.leakage.verdicts import (
    Assessment,
    LeakVerdict,
    assess,
    is_public,
)
from qrig.workloads.primitives.trials import LEAKAGE

_COLUMNS = (
    *("metric", "n_valid", "n_corrupted", "mean_valid", "mean_corrupted"),
    *("difference", "difference_low", "difference_high", "median_difference"),
    *("max_t", "test", "verdict", "public_data", "detectable", "samples_needed", "origin"),
)
_INTRO = (
    f"{LEAKAGE.span} Welch's t-test compares the two kinds as dudect does: whole, without the "
    "slowest samples, and by their spread. The leaky control must be flagged, and the "
    "constant-time one must not."
)
_NOTE = (
    "The difference is of the means, corrupted less valid. Slow outliers widen its interval, and "
    f"|t| sees past them. |t| above {dudect.THRESHOLD} is flagged. Detectable is the steady "
    "difference that would have been. Finding no leak does not prove constant time. Verification "
    "handles only public data."
)
_COUNTS_ARE_BLIND = (
    "Instruction counts cannot show cache effects, or instructions whose time depends on their "
    "operands, such as division."
)


def _exhibit(origin: str, found: Sequence[Assessment], doubts: list[Finding]) -> Exhibit:
    """The doubts about the board go wherever its verdicts go."""
    remarks = [Finding(each.kind, wording.capitalized(each.text), **each.data) for each in doubts]
    remarks += [Finding("counts-are-blind", _COUNTS_ARE_BLIND)] * found[0].is_counted
    title, unit = f"{origin}: valid against corrupted input", found[0].unit
    columns = ["Operation", "Verdict", "Samples", "Valid, mean", "Difference (95% CI)"]
    columns += ["Largest |t|", "Detectable"]
    table = TextTable(f"{title}, in {unit.name}", columns, {}, 2, [_NOTE, *map(str, remarks)])
    for each in found:
        table.add(
            f"{each.cell.profile} profile",
            *(each.name, sentences.verdict(each), f"{each.inputs.n:,}"),
            unit.number(each.inputs.means[0] if each.inputs.means else None),
            sentences.difference(each),
            sentences.size_of_t(each.largest.t) if each.largest else wording.MISSING,
            sentences.plain_number(unit, each.detectable),
            flagged=each.is_failed_control if each.is_control else each.verdict is LeakVerdict.LEAK,
        )
    tested = [each for each in found if each.largest]
    plot = LeakagePlot(title, tested) if tested else None
    findings = [*map(sentences.finding, found), *remarks]
    return Exhibit("leakage", found[0].cell.board, "", table, plot, findings)


def _beside_published(results: Results, found: Sequence[Assessment]) -> Iterator[Exhibit]:
    by_result = {each.result: each for each in found}

    def ours(figure: published.Figure, cells: Sequence[CellResult]) -> published.Ours | None:
        for each in map(by_result.__getitem__, figure.chosen(cells)):
            valid, corrupted = each.inputs.means or (0, 0)
            if valid and (difference := each.inputs.difference):
                share = weighted_sum([(1 / valid, difference)])
                unit = wording.Unit.suiting(each.result.cost_metric, (valid, corrupted))
                means = [f"{unit.number(mean)} {unit.name}" for mean in (valid, corrupted)]
                change = wording.percent_within(share.value, share.interval(), "+")
                return published.Ours([*means, change, each.verdict.value])
        return None

    settings = grouped(by_result, lambda cell: f"{name(cell)}, {cell.profile}")
    return published.beside(
        *(report.__name__, "leakage-published", results, settings),
        columns=["This run, valid", "Invalid", "Difference (95% CI)", "Verdict"],
        measure=ours,
        notes=["This run's figures are not times.", _COUNTS_ARE_BLIND] * found[0].is_counted,
    )


def _csv_row(origin: str, each: Assessment) -> dict[str, Any]:
    inputs, difference = each.inputs, each.inputs.difference
    return {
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
        "samples_needed": each.samples_needed if each.verdict is LeakVerdict.TOO_FEW else None,
        "origin": origin,
    }


def leakage_section(results: Results) -> Section:
    exhibits, caveats, problems, rows = [], list[Finding](), list[Finding](), []
    for board, cells in results.by_board(LEAKAGE.name).items():
        found, origin = assess(cells), results.origin(board)
        failed = [sentences.failed_control(each) for each in found if each.is_failed_control]
        unchecked = list(sentences.unchecked(found))
        exhibits += [
            _exhibit(origin, found, failed + unchecked),
            *_beside_published(results, found),
        ]
        rows += [_csv_row(origin, each) for each in found]
        for kept, said in ((problems, failed), (caveats, [*unchecked, *sentences.too_few(found)])):
            kept += [Finding(f.kind, f"On {board}, {f}", board=board, **f.data) for f in said]
    csv = Csv("leakage.csv", _COLUMNS, rows)
    return Section(LEAKAGE.name, LEAKAGE.title, exhibits, _INTRO, {}, caveats, problems, csv)
