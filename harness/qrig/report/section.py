"""What a report is made of. The page, the terminal and the files for a paper all draw these."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from qrig.report.table import TextTable

if TYPE_CHECKING:
    # The plotting libraries take a second to load, and a test's complaints need none.
    from qrig.report.plots.canvas import Plot

# The `fold` of an exhibit whose plot stays in view.
AS_A_TABLE = "table"
# A name, valid, failed, the mean and its interval: as many columns as fit a terminal.
BRIEFLY = 5


class Finding:
    """A result, a caveat or a problem. People read its text, and programs its kind and data."""

    is_headline = False

    def __init__(self, kind: str, text: str, /, **data: Any) -> None:
        self.kind, self.text, self.data = kind, text, data

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<{self.kind} {self.data}>"


class Headline(Finding):
    """The findings that follow it are its details. It is tagged with any `profile` in its data."""

    is_headline = True

    def __str__(self) -> str:
        return f"{self.data['profile']}: {self.text}" if "profile" in self.data else self.text


@dataclass(frozen=True)
class Exhibit:
    """A table, with the plot and the findings that go with it. Its files are named
    BOARD-TOPIC-KIND."""

    kind: str
    board: str  # empty if it is about the whole run
    topic: str  # a trial or a study, where a board has several of the kind
    table: TextTable
    plot: "Plot | None" = None
    findings: Sequence[Finding] = ()
    fold: str = ""  # the page hides it behind these words
    terminal_columns: int | None = 0  # how many the terminal shows. None is all


class Csv(NamedTuple):
    """A file beside the report. The columns that tell cells apart come before its own."""

    name: str
    columns: Sequence[str]
    rows: Iterable[Mapping[str, Any]]


@dataclass
class Section:
    """One with nothing to show has no heading, but its caveats and the rest still count."""

    name: str  # its anchor on the page
    title: str
    exhibits: Sequence[Exhibit] = ()
    intro: str = ""
    findings: Mapping[str, Sequence[Finding]] = field(default_factory=dict)  # by board
    caveats: Sequence[Finding] = ()
    problems: Sequence[Finding] = ()  # any of these fails the run
    csv: Csv | None = None
    leads: bool = False  # it answers the run's question, and so comes first
    is_abreast: bool = False  # its tables are narrow, and go side by side
    if_empty: str = ""  # is said in place of the exhibits
    header_notes: Sequence[str] = ()  # for the line under the page's title
    provenance: str = ""  # <dt> and <dd> elements from a template, on how it was measured

    def __post_init__(self) -> None:
        self.exhibits = [each for each in self.exhibits if each.table]

    @property
    def is_shown(self) -> bool:
        return bool(self.exhibits or self.findings or self.if_empty)

    @property
    def folds(self) -> list[tuple[str, list[Exhibit]]]:
        """The exhibits of each kind and fold together, in the order of their first."""
        groups: dict[tuple[str, str], list[Exhibit]] = {}
        for each in self.exhibits:
            groups.setdefault((each.kind, each.fold), []).append(each)
        return [(fold, exhibits) for (_, fold), exhibits in groups.items()]
