"""How a timed board's spans divide into computing and waiting for the server."""

from qrig.report import tables, wording
from qrig.report.description import describe
from qrig.report.plots import canvas
from qrig.report.plots.bars import Bar, Palette, StepBars
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import AS_A_TABLE, Exhibit
from qrig.report.table import TextTable

_NOTE = (
    "Waiting is time spent sending or blocked on the socket: the network, the server's work and "
    "any timeout. Computing is all the rest, with any time that the system took for itself."
)
_PARTS = {"computing_us": "computing", "waiting_us": "waiting"}
_PALETTE = Palette(_PARTS, dark={"computing_us": canvas.BLUE}, pale={"waiting_us": "#f0c987"})


def _bar(result: CellResult) -> Bar:
    means = {metric: result.estimates[metric].mean for metric in _PARTS}
    whole = sum(means.values())
    share = wording.percent(means["waiting_us"] / whole) if whole else wording.MISSING
    return Bar(describe(result.cell).variant, means, whole, f"{share} waiting")


def waiting_exhibit(results: Results, cells: list[CellResult]) -> Exhibit:
    """Of means, because only they add up to the whole."""
    board, panels = cells[0].cell.board, {}
    title = f"{results.origin(board)}: mean time computing and waiting"
    columns = ["Configuration", "Valid", "Whole", "Computing", "95% CI", "Waiting", "95% CI"]
    table = TextTable(title, [*columns, "Share waiting"], notes=[_NOTE])
    split = [result for result in cells if _PARTS.keys() <= result.estimates.keys()]
    for trial, of_trial in grouped(split, lambda cell: cell.trial).items():
        for heading, alike in tables.by_heading(tables.cheapest_first(of_trial)).items():
            panels[f"{trial}, {heading}"] = bars = [*map(_bar, alike)]
            unit = wording.Unit.suiting("time_us", (bar.whole for bar in bars))
            for result, bar in zip(alike, bars, strict=True):
                fields = [bar.name, f"{result.estimates['waiting_us'].n:,}", unit.number(bar.whole)]
                for part in map(result.estimates.__getitem__, _PARTS):
                    fields += [unit.number(part.mean), unit.interval(part)]
                share = bar.remark.removesuffix(" waiting")
                table.add(f"{trial}, {heading}, in {unit.name}", *fields, share)
    plot = StepBars(title, panels, None, _PALETTE)
    return Exhibit("waiting", board, "", table, plot, fold=AS_A_TABLE)
