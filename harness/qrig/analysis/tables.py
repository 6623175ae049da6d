"""The report's tables, as text. The page and the terminal both draw them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from qrig.analysis import answer, wording
from qrig.analysis.results import CellResult, Results
from qrig.analysis.wording import MISSING, Unit

# Wi-Fi takes 51,200 of the study's 107,520 bytes of heap on a real board.
HEAP_BESIDE_WIFI = 107_520 - 51_200


@dataclass(frozen=True)
class Row:
    fields: list[str]
    flagged: bool = False


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[str]
    groups: dict[str, list[Row]] = field(default_factory=dict)  # rows under a heading
    text_columns: int = 1  # the rest are numbers


def by_profile(cells: Sequence[CellResult]) -> dict[str, list[CellResult]]:
    """Under headings such as "fast profile"."""
    groups: dict[str, list[CellResult]] = {}
    for result in cells:
        groups.setdefault(f"{result.cell.profile} profile", []).append(result)
    return groups


def _rows(cells: Sequence[CellResult], row: Callable[[CellResult], Row]) -> dict[str, list[Row]]:
    return {heading: [*map(row, group)] for heading, group in by_profile(cells).items()}


def cost_unit(cells: Sequence[CellResult]) -> Unit:
    return Unit.suiting(cells[0].cost_metric, [r.cost.mean for r in cells if r.cost])


def cheapest_first(cells: Sequence[CellResult]) -> list[CellResult]:
    """Within each profile. Pool cells keep their order, which is by operation and size."""
    profiles = list(dict.fromkeys(result.cell.profile for result in cells))

    def position(result: CellResult) -> tuple[int, bool, float]:
        mean = result.cost.mean if result.cost and result.cell.kex else 0
        return profiles.index(result.cell.profile), result.cost is None, mean

    return sorted(cells, key=position)


def cost_table(results: Results, board: str, trial: str) -> Table:
    cells = results.of(board, trial)
    unit = cost_unit(cells)
    first_response = f"first_response_{cells[0].cost_metric}"
    has_second_span = any(first_response in result.estimates for result in cells)

    def row(result: CellResult) -> Row:
        fields = [wording.variant(result.cell), f"{result.valid:,}", f"{result.failed:,}"]
        if cost := result.cost:
            fields += [unit.number(cost.mean), unit.interval(cost), unit.number(cost.sd, 2)]
            fields += [unit.number(cost.median), unit.number(cost.p95)]
            if has_second_span and (second := result.estimates.get(first_response)):
                fields += [unit.number(second.mean), unit.interval(second)]
        return Row(fields + [MISSING] * (len(columns) - len(fields)), result.failed > 0)

    columns = ["Configuration" if cells[0].cell.kex else "Operation", "Valid", "Failed", "Mean"]
    columns += ["95% CI", "SD", "Median", "95th pct."]
    columns += ["To first response", "95% CI"] * has_second_span
    caption = f"{results.origin(board)}: {trial}, in {unit.name}"
    return Table(caption, columns, _rows(cheapest_first(cells), row))


def lead_table(results: Results, board: str) -> Table | None:
    """Each verified configuration's saving over the classical baseline, profile by profile."""
    handshakes = results.of(board, "handshake")
    savings: dict[str, dict[str, str]] = {}
    profiles, base_name = [], ""
    for profile in results.manifest.boards[board].profiles:
        entries = answer.ranking(handshakes, profile, verify=True)
        if base := answer.baseline(entries):
            profiles.append(profile)
            base_name = base.algorithms
            for entry in entries:
                if entry is not base:
                    savings.setdefault(entry.algorithms, {})[profile] = str(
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


def _peak(result: CellResult, metric: str) -> str:
    found = result.estimates.get(metric)
    return f"{found.maximum:,.0f}" if found else MISSING


def _fit(result: CellResult, heap: int | None) -> str:
    if any(status == "out-of-memory" for status, _ in result.failures):
        return "no" if heap is not None and heap >= HEAP_BESIDE_WIFI else "unknown"
    needed = result.estimates.get("heap_needed")
    if needed is None:
        return "unknown"
    if needed.maximum <= HEAP_BESIDE_WIFI:
        return "yes"
    return (
        "no, once fragmented" if result.estimates["heap_peak"].maximum <= HEAP_BESIDE_WIFI else "no"
    )


def memory_table(results: Results, board: str) -> Table | None:
    cells = results.of(board, "handshake")
    record = results.manifest.boards[board]
    # Only a 32-bit image says anything about a microcontroller's heap.
    judges_fit = record.target == "rv32"

    def row(result: CellResult) -> Row:
        fields = [
            wording.variant(result.cell),
            _peak(result, "stack_peak"),
            _peak(result, "heap_peak"),
        ]
        if not judges_fit:
            return Row(fields)
        fit = _fit(result, record.heap)
        return Row([*fields, _peak(result, "heap_needed"), fit], fit != "yes")

    columns = ["Configuration", "Stack", "Heap in use"]
    columns += ["Heap needed", f"Fits in {HEAP_BESIDE_WIFI:,}"] * judges_fit
    caption = f"{results.origin(board)}: the highest peak of any valid handshake, in bytes"
    return Table(caption, columns, _rows(cells, row)) if cells else None


def _typical(mean: float) -> str:
    return f"{mean:,.0f}" if mean >= 100 else f"{mean:.3g}"


def wire_table(results: Results, board: str, trial: str) -> Table | None:
    cells = [result for result in results.of(board, trial) if result.cell.kex]
    metrics = {"Bytes sent": "tx_bytes", "Bytes received": "rx_bytes"}
    metrics |= {"Datagrams sent": "tx_datagrams", "Datagrams received": "rx_datagrams"}

    def row(result: CellResult) -> Row:
        found = [result.estimates.get(metric) for metric in metrics.values()]
        fields = [_typical(each.mean) if each else MISSING for each in found]
        resent = sum(result.values.get("retransmissions", []))
        total = f"{resent:,.0f}" if result.valid else MISSING
        return Row([wording.variant(result.cell), *fields, total], resent > 0)

    caption = f"{results.origin(board)}: mean traffic of a valid {trial}"
    columns = ["Configuration", *metrics, "Retransmissions in all"]
    return Table(caption, columns, _rows(cells, row)) if cells else None


def failure_table(results: Results, board: str) -> Table | None:
    groups: dict[str, list[Row]] = {}
    for result in results.of(board):
        for (status, error), count in result.failures.most_common():
            heading = f"{result.cell.trial}, {result.cell.profile} profile"
            fields = [wording.variant(result.cell), status, error, f"{count:,}"]
            groups.setdefault(heading, []).append(Row(fields))
    columns = ["Cell", "Status", "Cause", "Samples"]
    return Table(f"{results.origin(board)}: failures", columns, groups, 3) if groups else None


def overview_table(results: Results) -> Table:
    groups: dict[str, list[Row]] = {}
    for board in results.manifest.boards:
        for trial in results.trials:
            if cells := results.of(board, trial):
                unit, means = cost_unit(cells), [r.cost.mean for r in cells if r.cost]
                span = (
                    f"{unit.number(min(means), 3)} to {unit.amount(max(means))}"
                    if means
                    else MISSING
                )
                valid, failed = sum(r.valid for r in cells), sum(r.failed for r in cells)
                fields = [trial, f"{len(cells):,}", f"{valid:,}", f"{failed:,}", span]
                groups.setdefault(results.origin(board), []).append(Row(fields, failed > 0))
    return Table("All trials", ["Trial", "Cells", "Valid", "Failed", "Means"], groups)
