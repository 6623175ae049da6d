"""Tables with a row for each algorithm and a column for each operation, so that they stay short."""

from collections.abc import Callable, Iterable, Sequence

from qrig.report import wording
from qrig.report.results import CellResult, grouped
from qrig.report.table import Row
from qrig.report.wording import MISSING, Unit

MILLIJOULES = Unit(1e3, "mJ")  # from microjoules
COLUMNS = ["Algorithm", "Keygen", "Encaps or sign", "Decaps or verify"]
_PLACES = {"keygen": 0, "encaps": 1, "sign": 1, "decaps": 2, "verify": 2}

Algorithm = Sequence[CellResult]  # its operations, in one implementation and profile


def span(values: Iterable[float]) -> str:
    ends = sorted(values)
    shown = (MILLIJOULES.number(end, 3) for end in ends[:1] + ends[-1:])
    return " to ".join(dict.fromkeys(shown)) or MISSING


def by_op(algorithm: Algorithm, field: Callable[[CellResult], str]) -> list[str]:
    """The fields under `COLUMNS`."""
    fields = [MISSING] * 3
    for result in algorithm:
        if (place := _PLACES.get(result.cell.op or "")) is not None:
            fields[place] = field(result)
    return [wording.primitive(algorithm[0].cell), *fields]


def by_algorithm(
    cells: Iterable[CellResult], row: Callable[[Algorithm], Row]
) -> dict[str, list[Row]]:
    return {
        heading: [*map(row, grouped(group, lambda cell: cell.but(op=None)).values())]
        for heading, group in grouped(cells, wording.setting).items()
    }


def mean_within(result: CellResult, metric: str, to_microjoules: float = 1) -> str:
    if not (found := result.estimates.get(metric)):
        return MISSING
    unit = Unit(MILLIJOULES.scale / to_microjoules, MILLIJOULES.name)
    interval = unit.interval(found)
    return f"{unit.number(found.mean)} {interval if '±' in interval else f'({interval})'}"


def one_boot_note(groups: dict[str, list[Row]]) -> list[str]:
    fields = (field for rows in groups.values() for row in rows for field in row.fields)
    return [wording.ONE_BOOT_NOTE] if any(wording.ONE_BOOT in field for field in fields) else []
