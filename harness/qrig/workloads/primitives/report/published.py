"""Papers' figures for primitives, set beside a run's. They are in configs/published/primitives."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from qrig.core import files
from qrig.core.operations import EVERY_OP
from qrig.core.paths import CONFIGS
from qrig.core.saved_text import read_toml
from qrig.report import wording
from qrig.report.results import CellResult, Results
from qrig.report.table import Row, Table
from qrig.workloads.primitives.algorithms import PRIMITIVES
from qrig.workloads.primitives.report import figures
from qrig.workloads.primitives.report.sizes import OUTPUTS, overhead, sizes_of

_TOTAL = "total"
# Text, so that the paper's rounding and its bounds stay as they were printed.
_Time = Annotated[str, Field(pattern=r"^<?[0-9]+(\.[0-9]+)? (µs|ms|s|min)$")]


class _Algorithm(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    called: str
    times: dict[str, list[_Time]]  # by operation, for each platform
    remarks: dict[str, str] = {}  # by operation
    overhead_percent: int | None = None
    overhead_remark: str = ""


class Study(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1]
    name: str
    source: str
    implementation: str
    note: str
    platforms: dict[str, str]
    family_notes: dict[str, str] = {}
    overhead_payload: Annotated[int, Field(gt=0)] | None = None
    algorithms: dict[str, _Algorithm]

    @model_validator(mode="after")
    def _fits_the_catalogue(self) -> Self:
        for name, each in self.algorithms.items():
            if name not in PRIMITIVES:
                raise ValueError(f"algorithms.{name}: name it as a campaign would.")
            for op, times in each.times.items():
                if op not in (ops := (*PRIMITIVES[name].ops, _TOTAL)):
                    raise ValueError(f"algorithms.{name}: {op} is not one of {', '.join(ops)}.")
                if len(times) != len(self.platforms):
                    raise ValueError(f"algorithms.{name}: give {op} a time for each platform.")
        return self


@cache
def studies() -> dict[str, Study]:
    paths = sorted((CONFIGS / "published/primitives").glob("*.toml"))
    return {path.stem: files.validate(Study, read_toml(path), path) for path in paths}


def _mean(result: CellResult | None) -> float | None:
    """Over every operation that was run, as the studies take it."""
    if result is None or result.cost is None:
        return None
    burst = figures.bursts(result) if result.cost_metric == "time_us" else None
    return burst[1] if burst else result.cost.mean


def _ours(cells: Sequence[CellResult], board: str, ops: Sequence[str]) -> str:
    of_op = {result.cell.op: result for result in cells if result.cell.board == board}
    total = 0.0
    for op in ops:
        if (mean := _mean(of_op.get(op))) is None:
            return figures.why_blank(of_op.get(op))
        total += mean
    return figures.short(of_op[ops[0]].cost_metric, total)


def _time_rows(
    study: Study, boards: Sequence[str], cells: Sequence[CellResult], op: str
) -> Iterator[Row]:
    for name, found in figures.by_contender(cells).items():
        algorithm = str(found[0].cell.algorithm)
        theirs, ops = study.algorithms[algorithm], [op]
        if op == _TOTAL:
            ops = list(PRIMITIVES[algorithm].ops)
        if op in theirs.times and {result.cell.op for result in found}.issuperset(ops):
            remark = f" ({theirs.remarks[op]})" if op in theirs.remarks else ""
            ours = [_ours(found, board, ops) for board in boards]
            yield Row([name, *ours, *(time + remark for time in theirs.times[op])])


def published_times(results: Results, study: Study) -> Table | None:
    """Only the very same algorithm: Kyber is not ML-KEM."""
    cells = [
        result
        for result in results.cells
        if result.cell.trial == figures.TRIAL and result.cell.algorithm in study.algorithms
    ]
    boards = list(dict.fromkeys(result.cell.board for result in cells))
    groups = {
        wording.OPERATIONS.get(op, "All three operations"): rows
        for op in (*EVERY_OP, _TOTAL)
        if (rows := list(_time_rows(study, boards, cells, op)))
    }
    if not groups:
        return None
    hardware = "; ".join(f"{name} ({what})" for name, what in study.platforms.items())
    families = dict.fromkeys(figures.family(result.cell) for result in cells)
    notes = [
        f"The published figures were not measured here. They are of {study.implementation}.",
        f"Hardware: {hardware}.",
        study.note,
        *(study.family_notes[each] for each in families if each in study.family_notes),
        "This run's are means over every operation that it ran.",
    ]
    if not all(figures.is_timed(results, board) for board in boards):
        notes.append("Instruction counts cannot be compared with times.")
    return Table(
        f"This run beside {study.name} (published)",
        [
            "This run's algorithm, profile",
            *(figures.board_column(results, board) for board in boards),
            *(f"Published: {platform}" for platform in study.platforms),
        ],
        groups,
        note=" ".join([*notes, f"Source: {study.source}"]),
    )


def published_overhead(results: Results, board: str, study: Study) -> Table | None:
    if not (payload := study.overhead_payload):
        return None
    rows, remarks = [], []
    for name, sizes in sizes_of(results, board).items():
        theirs = study.algorithms.get(str(sizes.cell.algorithm))
        if not theirs or not (stated := theirs.overhead_percent) or not sizes.sent:
            continue
        ways = zip(
            (f"{OUTPUTS[wording.kind(sizes.cell)]} alone", "with key"), sizes.sent, strict=True
        )
        way = next((way for way, added in ways if round(100 * added / payload) == stated), None)
        fields = [name, f"{stated:,}%", f"{stated * payload / 100:,.0f}"]
        fields += [f"{overhead(added, payload)} ({added:,.0f} B)" for added in sizes.sent]
        rows.append(Row([*fields, f"yes, {way}" if way else "no"], flagged=not way))
        remarks.append("" if way else theirs.overhead_remark)
    if not rows:
        return None
    columns = ["Algorithm", "Published", "Bytes that implies (derived)", "This run, alone"]
    return Table(
        f"{results.origin(board)}: overhead on {payload:,} bytes, beside {study.name} (published)",
        [*columns, "This run, with key", "Follows from the sizes"],
        {"": rows},
        note=" ".join(filter(None, [*dict.fromkeys(remarks), f"Source: {study.source}"])),
    )
