"""Energy estimated as time × voltage × current, and never from instruction counts."""

from dataclasses import dataclass

from qrig.report.energy import layout
from qrig.report.results import Results
from qrig.report.table import Row, Table

_DEFAULTS = {"voltage_v": 3.3, "current_ma": 240}  # the ESP32 study's


@dataclass(frozen=True)
class Supply:
    voltage_v: float
    current_ma: float
    defaults: tuple[str, ...]  # the keys that the rig does not give

    @property
    def watts(self) -> float:
        return self.voltage_v * self.current_ma / 1e3

    def __str__(self) -> str:
        return f"{self.voltage_v:g} V × {self.current_ma:g} mA"


def why_no_estimate(results: Results, board: str) -> str | None:
    record = results.manifest.boards[board]
    if record.cost == "instructions":
        return "it counts instructions, which say neither how long they take nor what they draw"
    if record.emulated or record.simulated:
        return "its times are no hardware's"
    return None


def supply_of(results: Results, board: str) -> Supply | None:
    """None if the board gets no estimate."""
    if why_no_estimate(results, board):
        return None
    settings = results.manifest.rig.get("boards", {}).get(board, {})
    voltage_v, current_ma = (settings.get(key) or value for key, value in _DEFAULTS.items())
    return Supply(voltage_v, current_ma, tuple(key for key in _DEFAULTS if not settings.get(key)))


def misfit(results: Results, board: str) -> str | None:
    """A warning, if an ESP32's draw is assumed of something else."""
    supply, target = supply_of(results, board), results.manifest.boards[board].target
    if not supply or not supply.defaults or target == "zephyr":
        return None
    what = "a Linux machine" if target == "host" else "not known to be one"
    return (
        f"The estimate for board {board} is not that board's energy: it takes an ESP32's "
        f"{' and '.join(supply.defaults)}, and the board is {what}. Set "
        f"{'them' if len(supply.defaults) > 1 else 'it'} in the rig file, or use a power meter."
    )


def _basis(supply: Supply) -> str:
    if len(supply.defaults) == 1:
        return f"with the ESP32 study's {supply.defaults[0]} and the rest from the rig file"
    return "the ESP32 study's figures" if supply.defaults else "from the rig file"


def assumption_table(results: Results, boards: list[str]) -> Table:
    def row(board: str) -> Row:
        supply = supply_of(results, board)
        text = (
            f"{supply} = {supply.watts:.4g} W, {_basis(supply)}"
            if supply
            else f"No estimate: {why_no_estimate(results, board)}"
        )
        return Row([results.origin(board), text], bool(misfit(results, board)))

    rows = {"": [*map(row, boards)]}
    return Table("What the energy estimates assume", ["Board", "Draw"], rows, text_columns=2)


def estimate_table(results: Results, board: str) -> Table | None:
    supply = supply_of(results, board)
    cells = [result for result in results.of(board, "primitive") if result.cost]
    if not supply or not cells:
        return None

    def row(algorithm: layout.Algorithm) -> Row:
        return Row(
            layout.by_op(algorithm, lambda r: layout.mean_within(r, "time_us", supply.watts))
        )

    groups = layout.by_algorithm(cells, row)
    notes = [
        f"An estimate, not a measurement: the mean time × {supply}, {_basis(supply)}. It takes "
        "the draw to be the same for every operation, so it ranks them as their times do. "
        "± is the time's 95% interval alone.",
        *filter(None, [misfit(results, board)]),
        *layout.one_boot_note(groups),
    ]
    origin = results.origin(board).removeprefix("Board ")
    caption = f"Energy of one operation in mJ, estimated at {supply} from the times of {origin}"
    if misfit(results, board):
        caption += ", as if it drew what an ESP32 does"
    return Table(caption, layout.COLUMNS, groups, note=" ".join(notes))
