"""The report's tables about cells."""

from collections.abc import Callable, Sequence

from qrig.core.operations import EVERY_OP
from qrig.report import wording
from qrig.report.results import CellResult, Results, grouped
from qrig.report.shapes import shapes_of
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, Unit
from qrig.workloads.entropy.report import answer
from qrig.workloads.primitives.report import absences
from qrig.workloads.qkd.report import key_managers
from qrig.workloads.token import algorithms as tokens


def by_profile(cells: Sequence[CellResult]) -> dict[str, list[CellResult]]:
    return grouped(cells, lambda cell: f"{cell.profile} profile")


def by_heading(cells: Sequence[CellResult]) -> dict[str, list[CellResult]]:
    """By profile, and primitives by operation too."""
    if not any(result.cell.algorithm for result in cells):
        return by_profile(cells)
    ops = tokens.OPS if cells[0].cell.trial == tokens.TRIAL else EVERY_OP
    places = {op: place for place, op in enumerate(ops)}
    ordered = sorted(cells, key=lambda r: (wording.kind(r.cell), places.get(r.cell.op or "", 0)))
    return grouped(ordered, lambda cell: f"{wording.operation(cell)}, {cell.profile} profile")


def _one_boot_note(cells: Sequence[CellResult]) -> str:
    costs = (result.cost for result in cells if result.cost)
    if any(cost.boots == 1 and cost.interval and not cost.all_equal for cost in costs):
        return wording.ONE_BOOT_NOTE
    return ""


def rows_by_heading(
    cells: Sequence[CellResult], row: Callable[[CellResult], Row]
) -> dict[str, list[Row]]:
    return {heading: [*map(row, group)] for heading, group in by_heading(cells).items()}


def cost_unit(cells: Sequence[CellResult]) -> Unit:
    return Unit.suiting(cells[0].cost_metric, [r.cost.mean for r in cells if r.cost])


def _is_pool(result: CellResult) -> bool:
    return not (result.cell.kex or result.cell.algorithm)


def cheapest_first(cells: Sequence[CellResult]) -> list[CellResult]:
    """Within each profile. Pool cells keep their order, which is by operation and size."""
    profiles = list(dict.fromkeys(result.cell.profile for result in cells))

    def position(result: CellResult) -> tuple[int, bool, float]:
        mean = result.cost.mean if result.cost and not _is_pool(result) else 0
        return profiles.index(result.cell.profile), result.cost is None, mean

    return sorted(cells, key=position)


def _in_units(
    cells: Sequence[CellResult],
    title: str,
    columns: list[str],
    row: Callable[[CellResult, Unit], Row],
    note: str,
) -> Table:
    """Names the rows. Primitives span so many orders of magnitude that each has its own unit."""
    is_primitive = any(result.cell.algorithm for result in cells)
    shared = None if is_primitive else cost_unit(cells)

    def named(result: CellResult) -> Row:
        unit = shared or cost_unit([result])
        names = [wording.row_name(result.cell)]
        if is_primitive:
            names.append(unit.name if result.cost else MISSING)
        made = row(result, unit)
        return Row(names + made.fields, made.flagged)

    groups = rows_by_heading(
        cheapest_first([result for result in cells if not result.absence]), named
    )
    if shared is None:
        return Table(title, ["Algorithm", "Unit", *columns], groups, 2, note)
    subject = "Operation" if cells[0].cell.op else "Configuration"
    return Table(f"{title}, in {shared.name}", [subject, *columns], groups, note=note)


def cost_table(results: Results, board: str, trial: str) -> Table:
    cells = results.of(board, trial)
    return costs_of(cells, f"{results.origin(board)}: {trial}{wording.span(cells[0].cost_metric)}")


def costs_of(cells: Sequence[CellResult], title: str) -> Table:
    first_response = f"first_response_{cells[0].cost_metric}"
    has_second_span = any(first_response in result.estimates for result in cells)

    def row(result: CellResult, unit: Unit) -> Row:
        fields = [f"{result.valid:,}", f"{result.failed:,}"]
        if cost := result.cost:
            fields += [unit.number(cost.mean), unit.interval(cost), unit.number(cost.sd, 2)]
            fields += [unit.number(cost.median), unit.number(cost.p95)]
            if has_second_span and (second := result.estimates.get(first_response)):
                fields += [unit.number(second.mean), unit.interval(second)]
        return Row(fields + [MISSING] * (len(columns) - len(fields)), result.failed > 0)

    columns = ["Valid", "Failed", "Mean", "95% CI", "SD", "Median", "95th pct."]
    columns += ["To first response", "95% CI"] * has_second_span
    return _in_units(cells, title, columns, row, _one_boot_note(cells))


def spread_table(results: Results, board: str, trial: str) -> Table:
    cells = results.of(board, trial)

    def row(result: CellResult, unit: Unit) -> Row:
        fields = [wording.success(result.attempts)]
        if not (cost := result.cost):
            return Row(fields + [MISSING] * 5, flagged=True)
        for percent in (50, 95):
            if cost.n > 1 and cost.all_equal:
                fields.append("all equal")
            else:
                ends = cost.percentile_interval(percent)
                fields.append(
                    unit.between(ends) + wording.ONE_BOOT * bool(ends and cost.boots == 1)
                )
        shapes = ", ".join(shapes_of(result))
        fields += [unit.number(cost.maximum), f"{cost.outliers:,}", shapes or MISSING]
        return Row(fields, bool(shapes))

    columns = ["Success (95% CI)", "Median's 95% CI", "95th pct.'s 95% CI"]
    return _in_units(
        cells,
        f"{key_managers.origin(results, board, cells)}: the spread of "
        f"{trial}{wording.span(cells[0].cost_metric)}",
        [*columns, "Largest", "Outliers", "Shape"],
        row,
        f"Every statistic includes the outliers. {_one_boot_note(cells)}".strip(),
    )


def lead_table(results: Results, board: str) -> Table | None:
    """Each verified configuration's saving over the classical baseline, profile by profile."""
    handshakes = results.of(board, "handshake")
    savings: dict[str, dict[str, str]] = {}
    profiles, base_name = [], ""
    for profile in results.profiles(board):
        entries = answer.ranking(handshakes, profile, verify=True).entries
        if base := answer.baseline(entries):
            profiles.append(", ".join([profile, *wording.conditions(base.cell)]))
            base_name = base.algorithms
            for entry in entries:
                if entry is not base:
                    savings.setdefault(entry.algorithms, {})[profiles[-1]] = str(
                        answer.saving(entry, base)
                    )
    if not savings:
        return None
    rows = [
        Row([name, *(each.get(p, MISSING) for p in profiles)]) for name, each in savings.items()
    ]
    return Table(
        f"{results.origin(board)}: saving over {base_name} in the same profile, all verified",
        ["Configuration", *(f"Under {profile}" for profile in profiles)],
        {"": rows},
    )


def _typical(mean: float) -> str:
    return f"{mean:,.0f}" if mean >= 100 else f"{mean:.3g}"


def wire_table(results: Results, board: str, trial: str) -> Table | None:
    cells = [result for result in results.of(board, trial) if result.cell.kex]
    metrics = {"Bytes sent": "tx_bytes", "Bytes received": "rx_bytes"}
    metrics |= {"Datagrams sent": "tx_datagrams", "Datagrams received": "rx_datagrams"}

    def row(result: CellResult) -> Row:
        found = [result.estimates.get(metric) for metric in metrics.values()]
        fields = [_typical(each.mean) if each else MISSING for each in found]
        resent = result.estimates.get("retransmissions")
        total = f"{resent.values.sum():,.0f}" if resent else MISSING
        return Row([wording.variant(result.cell), *fields, total], bool(resent and resent.maximum))

    if not any(metric in result.estimates for result in cells for metric in metrics.values()):
        return None

    caption = f"{results.origin(board)}: mean traffic of a valid {trial}"
    columns = ["Configuration", *metrics, "Retransmissions in all"]
    return Table(caption, columns, rows_by_heading(cells, row))


def failure_table(results: Results, board: str) -> Table | None:
    groups: dict[str, list[Row]] = {}
    for result in results.of(board):
        for (status, error), count in absences.failures(result).most_common():
            heading = f"{result.cell.trial}, {result.cell.profile} profile"
            fields = [wording.variant(result.cell), status, error, f"{count:,}"]
            groups.setdefault(heading, []).append(Row(fields))
    columns = ["Cell", "Status", "Cause", "Samples"]
    origin = key_managers.origin(results, board, (r for r in results.of(board) if r.failed))
    return Table(f"{origin}: failures", columns, groups, 3) if groups else None


def _range(cells: Sequence[CellResult]) -> str:
    if not (means := [result.cost.mean for result in cells if result.cost]):
        return MISSING
    unit, least = cost_unit(cells), min(means)
    own = Unit.suiting(cells[0].cost_metric, [least]) if cells[0].cell.algorithm else unit
    start = unit.number(least, 3) if own == unit else own.amount(least)
    return f"{start} to {unit.amount(max(means))}"


def overview_table(results: Results) -> Table:
    groups: dict[str, list[Row]] = {}
    for board in results.manifest.boards:
        for trial in results.trials:
            if cells := results.of(board, trial):
                valid, failed = sum(r.valid for r in cells), absences.failed(cells)
                name = trial + wording.span(cells[0].cost_metric)
                fields = [name, f"{len(cells):,}", f"{valid:,}", f"{failed:,}", _range(cells)]
                groups.setdefault(results.origin(board), []).append(Row(fields, failed > 0))
    caption = "All trials"
    if kind := key_managers.kind(results, results.cells):
        caption += f" (hybrid with {kind})"
    return Table(caption, ["Trial", "Cells", "Valid", "Failed", "Means"], groups)
