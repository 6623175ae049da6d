"""Papers' energy figures beside a run's. They are in configs/published/energy."""

from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict

from qrig.core import files
from qrig.core.paths import CONFIGS
from qrig.core.saved_text import read_toml
from qrig.report import wording
from qrig.report.energy.estimated import misfit, supply_of
from qrig.report.energy.layout import span
from qrig.report.results import Results, grouped
from qrig.report.table import Row, Table

_ROUNDING = 0.02


class _Figure(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    algorithm: str
    ops: list[str]
    joules: list[float]  # one figure, or the lowest and the highest
    ms: float  # of all of `ops` together


class Study(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1]
    name: str
    source: str
    platform: str
    voltage_v: float
    current_ma: float
    figures: list[_Figure]

    def by_formula(self, figure: _Figure) -> float:
        """What the study's own time gives for the mean of the operations, in microjoules."""
        return figure.ms * self.voltage_v * self.current_ma / len(figure.ops)

    def follows(self, figure: _Figure) -> bool:
        low, high = min(figure.joules) * (1 - _ROUNDING), max(figure.joules) * (1 + _ROUNDING)
        return low <= self.by_formula(figure) / 1e6 <= high


@cache
def energy_studies() -> dict[str, Study]:
    paths = sorted((CONFIGS / "published" / "energy").glob("*.toml"))
    return {path.stem: files.validate(Study, read_toml(path), path) for path in paths}


def _note(study: Study) -> str:
    astray = sum(not study.follows(figure) for figure in study.figures)
    return (
        f"The published figures are estimates too: time × {study.voltage_v:g} V × "
        f"{study.current_ma:g} mA. Of the {len(study.figures)} that its text states, {astray} do "
        "not follow from its own times and that formula; the third column has what does, as the "
        "mean of the row's operations. A range runs from the cheapest operation to the dearest. "
        f"Source: {study.source}"
    )


def published_table(results: Results, board: str, study: Study) -> Table | None:
    """None unless the board has an estimate for one of the study's figures."""
    if not (supply := supply_of(results, board)):
        return None
    timed = [result for result in results.of(board, "primitive") if result.cost]
    has_meter = any("energy_uj" in result.estimates for result in timed)
    groups: dict[str, list[Row]] = {}
    for figure in study.figures:
        cells = [
            r for r in timed if r.cell.algorithm == figure.algorithm and r.cell.op in figure.ops
        ]
        for ours in grouped(cells, lambda cell: (cell.implementation, cell.profile)).values():
            if len(ours) < len(figure.ops):
                continue
            fields = [
                f"{wording.primitive(ours[0].cell)}: {', '.join(figure.ops)}",
                span(1e6 * joules for joules in figure.joules),
                span([study.by_formula(figure)]),
                span(result.estimates["time_us"].mean * supply.watts for result in ours),
            ]
            if has_meter:
                # A mean that leaves out the shortest samples needs its warning, so is not here.
                whole = [r.estimates.get("energy_uj") for r in ours if not r.too_short]
                means = [found.mean for found in whole if found]
                fields.append(span(means if len(means) == len(ours) else []))
            groups.setdefault(wording.setting(ours[0].cell), []).append(Row(fields))
    if not groups:
        return None
    columns = ["Operation, as run here", "Published", "From the published time"]
    columns += [f"This run, estimated at {supply}", *["This run, by the meter"] * has_meter]
    return Table(
        f"{results.origin(board)} beside {study.name} (published, {study.platform}): energy in mJ",
        columns,
        groups,
        note=" ".join(filter(None, [misfit(results, board), _note(study)])),
    )
