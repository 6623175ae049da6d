"""A test for each cell. To pass, it must be complete, have valid samples and keep its budgets."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from qrig.core.cell import Cell
from qrig.core.errors import QrigError
from qrig.core.names import file_name
from qrig.report.budgets import complaints
from qrig.report.results import CellResult, Results

PREFIX = "qrig-campaign-"
# Gives the results of a board, and measures it first if that has not been done.
Measure = Callable[[str], Results]


def figures(results: Results, result: CellResult) -> Iterator[tuple[str, object]]:
    yield "origin", results.origin(result.cell.board)
    yield from result.cell.columns().items()
    yield from (("n", result.valid), ("failed", result.true_failures.total()))
    for metric, found in result.estimates.items():
        yield from ((f"{metric}.{key}", getattr(found, key)) for key in ("mean", "median", "p95"))
        yield f"{metric}.max", found.maximum
        if found.interval and found.boots > 1:
            yield from zip((f"{metric}.ci_low", f"{metric}.ci_high"), found.interval, strict=True)
    for contents, image in results.manifest.boards[result.cell.board].images_by_contents.items():
        if contents.serves(result.cell):
            yield from image.model_dump(include={"build_id", "flash_bytes", "ram_bytes"}).items()


def _complaints(results: Results, result: CellResult) -> Iterator[str]:
    planned, taken = results.manifest.iterations - result.skipped, result.taken
    if taken < planned:
        why = results.manifest.boards[result.cell.board].given_up or "the run stopped"
        yield f"only {taken} of {planned} samples were taken: {why}"
    yield from map(str, complaints(results, result))


class CellTest(pytest.Item):
    def __init__(self, *, cell: Cell, measure: Measure, **options: Any) -> None:
        super().__init__(**options)
        self.cell, self._measure = cell, measure
        # The first test of a board measures all its cells. Every wait in that has its own limit.
        if self.config.pluginmanager.hasplugin("timeout"):
            self.add_marker(pytest.mark.timeout(0))

    def runtest(self) -> None:
        results = self._measure(self.cell.board)
        (result,) = (each for each in results.cells if each.cell == self.cell)
        self.user_properties += figures(results, result)
        if faults := list(_complaints(results, result)):
            raise QrigError("\n".join(faults))
        if result.absence:
            pytest.skip(": ".join(result.absence))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, QrigError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CampaignTests(pytest.Collector):
    def __init__(self, *, cells: Sequence[Cell], measure: Measure, **options: Any) -> None:
        nodeid = PREFIX + file_name(options["name"])
        super().__init__(nodeid=nodeid, path=options["parent"].path / nodeid, **options)
        self._cells, self._measure = cells, measure

    def collect(self) -> Iterator[CellTest]:
        for cell in self._cells:
            yield CellTest.from_parent(self, name=cell.name, cell=cell, measure=self._measure)
