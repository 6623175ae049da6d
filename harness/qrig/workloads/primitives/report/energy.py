"""Energy: measured by a power meter, or estimated as time × voltage × current."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from qrig.report import published
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import Exhibit, Finding, Section
from qrig.report.table import TextTable
from qrig.report.traces import MILLIWATTS, trace_finding
from qrig.report.wording import MISSING, Unit, counted, from_to
from qrig.store.energy import FEWEST_READINGS
from qrig.store.manifest import BoardRecord
from qrig.workloads.primitives.report.description import name

_DEFAULTS = {"voltage_v": 3.3, "current_ma": 240}  # the ESP32 study's
_MILLIJOULES = Unit(1e3, "mJ")  # from microjoules
# A row for each algorithm and a column for each operation keep the tables short.
_COLUMNS = ["Algorithm", "Keygen", "Encaps or sign", "Decaps or verify"]
_PLACES = {"keygen": 0, "encaps": 1, "sign": 1, "decaps": 2, "verify": 2}
_LEANS_HIGH = "‡"
_MOST_ROWS_IN_VIEW = 30


class Supply(NamedTuple):
    voltage_v: float
    current_ma: float
    defaults: list[str]  # the keys that the rig does not give

    @classmethod
    def of(cls, results: Results, board: str) -> "Supply":
        given = results.manifest.rig.get("boards", {}).get(board, {})
        voltage_v, current_ma = (given.get(key) or value for key, value in _DEFAULTS.items())
        return cls(voltage_v, current_ma, [key for key in _DEFAULTS if not given.get(key)])

    @property
    def watts(self) -> float:
        return self.voltage_v * self.current_ma / 1e3

    @property
    def basis(self) -> str:
        if len(self.defaults) == 1:
            return f"with the ESP32 study's {self.defaults[0]} and the rest from the rig file"
        return "the ESP32 study's figures" if self.defaults else "from the rig file"

    def __str__(self) -> str:
        return f"{self.voltage_v:g} V × {self.current_ma:g} mA"


def _reason_for_no_estimate(record: BoardRecord) -> str:
    if record.cost == "instructions":
        return "it counts instructions, which say neither how long they take nor what they draw"
    return "its times are no hardware's" if record.emulated or record.simulated else ""


def _misfits(board: str, record: BoardRecord, supply: Supply) -> Iterator[Finding]:
    """A warning, if an ESP32's draw is assumed of something else."""
    if supply.defaults and not record.is_microcontroller:
        what = "a Linux machine" if record.runs_linux else "not known to be one"
        text = (
            f"The estimate for board {board} is not that board's energy: it takes an ESP32's "
            f"{' and '.join(supply.defaults)}, and the board is {what}. Set "
            f"{'them' if len(supply.defaults) > 1 else 'it'} in the rig file, or use a power meter."
        )
        yield Finding("borrowed-draw", text, board=board, keys=supply.defaults)


def _by_algorithm(
    cells: Sequence[CellResult], field: Callable[[CellResult], str]
) -> Iterator[tuple[list[CellResult], list[str]]]:
    """Each algorithm's operations, with its heading and its fields under `_COLUMNS`."""
    for group in grouped(cells, lambda cell: cell.but(op=None)).values():
        fields = {_PLACES.get(result.cell.op): field(result) for result in group}
        start = [f"{group[0].cell.profile} profile", name(group[0].cell)]
        yield group, [*start, *(fields.get(place, MISSING) for place in range(3))]


def _metered(cells: Sequence[CellResult]) -> int:
    return sum(found.n for result in cells if (found := result.estimates.get("energy_uj")))


def _metered_field(result: CellResult) -> str:
    if not (found := result.estimates.get("energy_uj")):
        return "too short" if result.too_short else MISSING
    return _MILLIJOULES.mean(found) + _LEANS_HIGH * bool(result.too_short)


def _measured_table(origin: str, cells: Sequence[CellResult]) -> TextTable:
    caption = f"{origin}: energy of one operation by a power meter, in mJ"
    table = TextTable(caption, [*_COLUMNS, "Mean power, mW", "Samples", "Too short"])
    valid, measured = sum(result.valid for result in cells), _metered(cells)
    if not (short := sum(result.too_short for result in cells)) and not measured:
        return table
    for group, fields in _by_algorithm([r for r in cells if r.valid], _metered_field):
        energies = [found for result in group if (found := result.estimates.get("energy_uj"))]
        microjoules = sum(found.mean * found.n for found in energies)
        metered_us = sum(result.metered_us for result in group)
        fields.append(MILLIWATTS.number(1e3 * microjoules / metered_us if metered_us else None))
        fields.append(f"{_metered(group):,} of {sum(result.valid for result in group):,}")
        fields.append(f"{sum(result.too_short for result in group):,}")
        table.add(*fields, flagged=any(_metered([result]) and result.too_short for result in group))
    table.notes += [
        "Means with 95% intervals, which leave out the meter's own error. This is the whole "
        "board's draw, with nothing taken off for idling.",
        f"Of {counted(valid, 'valid sample')}, {measured:,} have a figure, {short:,} were too "
        f"short (under {FEWEST_READINGS} of the meter's readings), and "
        f"{valid - measured - short:,} were not found whole in a trace.",
    ]
    if any(row.flagged for row in table.rows):
        table.notes.append(f"{_LEANS_HIGH} Too high: the shortest samples are left out.")
    return table


def _estimates(
    results: Results, board: str, cells: list[CellResult], supply: Supply, warnings: list[str]
) -> Iterator[Exhibit]:
    origin = results.origin(board).removeprefix("Board ")
    caption = f"Energy of one operation in mJ, estimated at {supply} from the times of {origin}"
    table = TextTable(caption + ", as if it drew what an ESP32 does" * bool(warnings), _COLUMNS)
    table.notes += [
        f"An estimate, not a measurement: the mean time × {supply}, {supply.basis}. It takes the "
        "draw to be the same for every operation, so it ranks them as their times do. ± is the "
        "time's 95% interval alone.",
        *warnings,
    ]
    unit = Unit(_MILLIJOULES.scale / supply.watts, _MILLIJOULES.name)  # from microseconds
    for _, fields in _by_algorithm(cells, lambda result: unit.mean(result.cost)):
        table.add(*fields)
    fold = table.caption if len(table.rows) > _MOST_ROWS_IN_VIEW else ""
    yield Exhibit("energy", board, "estimated", table, fold=fold)

    def ranges(figure: published.Figure, own: Sequence[CellResult]) -> published.Ours | None:
        if len(chosen := figure.chosen(own)) < figure.parts:
            return None
        # A mean that leaves out the shortest samples needs its warning, so is not here.
        metered = [
            e.mean for r in chosen if not r.too_short and (e := r.estimates.get("energy_uj"))
        ]
        both = [r.cost.mean * supply.watts for r in chosen if r.cost], metered
        whole = (each if len(each) == len(chosen) else [] for each in both)
        return published.Ours(
            [from_to(each, lambda uj: _MILLIJOULES.number(uj, 3)) for each in whole]
        )

    settings = grouped(cells, lambda cell: f"{name(cell)}, {cell.profile} profile")
    yield from published.beside(
        *(__package__, "published-energy", results, settings),
        columns=[f"This run, estimated at {supply}", "This run, by the meter"],
        measure=ranges,
        notes=warnings,
    )


def energy_section(results: Results, boards: dict[str, list[CellResult]]) -> Section:
    assumed = TextTable("What the energy estimates assume", ["Board", "Draw"], text_columns=2)
    measured, estimated, warnings = [], list[Exhibit](), []
    for board, cells in boards.items():
        record, origin = results.manifest.boards[board], results.origin(board)
        traces = [trace_finding(trace) for trace in results.traces if trace.board == board]
        table = _measured_table(origin, cells)
        measured.append(Exhibit("energy", board, "measured", table, findings=traces))
        if reason := _reason_for_no_estimate(record):
            assumed.add("", origin, f"No estimate: {reason}")
            continue
        supply = Supply.of(results, board)
        warnings += (misfits := list(_misfits(board, record, supply)))
        draw = f"{supply} = {supply.watts:.4g} W, {supply.basis}"
        assumed.add("", origin, draw, flagged=bool(misfits))
        timed = [result for result in cells if result.cost]
        estimated += _estimates(results, board, timed, supply, [*map(str, misfits)])
    intro = "No energy was measured. `qrig energy` adds a power meter's trace to a run."
    exhibits = [*measured, Exhibit("energy", "", "assumed", assumed, findings=warnings), *estimated]
    return Section("energy", "Energy", exhibits, "" if any(e.table for e in measured) else intro)
