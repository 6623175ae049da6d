"""A table, with the figure and the sentences that go with it."""

from dataclasses import dataclass

from qrig.report.plots.canvas import Plot
from qrig.report.table import Table


@dataclass(frozen=True)
class Exhibit:
    kind: str
    board: str  # empty if it is about the whole run
    topic: str  # a trial or a study, where a board has several of the kind
    table: Table
    plot: Plot | None = None
    findings: tuple[str, ...] = ()  # what it shows, in sentences
