"""The history of many runs."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from qrig.api.comparing import fraction
from qrig.core.errors import InputError
from qrig.core.names import choose
from qrig.store.collection import find_runs
from qrig.store.run_folder import replace_file

if TYPE_CHECKING:
    import pandas as pd

    from qrig.report.history.lines import Timeline

_FIGURES = ("cost", "heap", "flash")
_SHORT_NAMES = {"time": "cost", "time_us": "cost", "instructions": "cost"}
_SHORT_NAMES |= {"heap_peak": "heap", "flash_bytes": "flash"}
_LONGEST_REASON = 500

# The analysis is imported late throughout, because its libraries take a second to load.


class History:
    """What `history` found. Jupyter shows its page."""

    def __init__(
        self,
        timeline: "Timeline",
        home: Path,
        file: Path,
        limit: float | None,
        figures: Sequence[str],
    ) -> None:
        from qrig.report.history import accepted, gate

        self._timeline, self._home, self._acceptances = timeline, home, accepted.read(file)
        self._bases = accepted.baselines(timeline.lines, self._acceptances)
        self._gate = None if limit is None else gate.check(timeline, self._bases, limit, figures)

    @property
    def regressions(self) -> tuple[str, ...]:
        """A sentence for each figure that fails the gate. Empty without `fail_above`."""
        return tuple(self._gate.regressions if self._gate else ())

    @property
    def unchecked(self) -> tuple[str, ...]:
        return tuple(self._gate.unchecked if self._gate else ())

    @property
    def ok(self) -> bool:
        return not (self.regressions or self.unchecked)

    @property
    def left_out(self) -> tuple[str, ...]:
        """A sentence for each folder that is damaged, unfinished or a repeat."""
        return tuple(map(str, self._timeline.left_out))

    def table(self) -> "pd.DataFrame":
        """The rows of history.csv."""
        import pandas as pd

        from qrig.report.history import files

        table = pd.DataFrame(files.rows(self._timeline), columns=list(files.COLUMNS))
        table["started"] = pd.to_datetime(table["started"], utc=True, format="ISO8601")
        return table.astype(dict.fromkeys(("mean", "ci_low", "ci_high", "step"), float))

    @cached_property
    def _page(self) -> str:
        from qrig.report.history.page import page

        return page(self._timeline, self._bases, self._acceptances, self._gate)

    def html(self) -> str:
        return self._page

    def write(self, out: str | Path | None = None) -> Path:
        """Writes history.html, history.csv and bencher.json, and returns the first one's path."""
        from qrig.report.history import files

        folder = self._home if out is None else Path(out)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"--out: cannot make the folder {folder}: {error.strerror}") from error
        if not os.access(folder, os.W_OK):
            raise InputError(f"cannot write in {folder}. Give --out another folder.")
        replace_file(folder / "history.csv", files.csv_text(self._timeline))
        replace_file(folder / "bencher.json", files.bencher_text(self._timeline))
        replace_file(folder / "history.html", self._page)
        return folder / "history.html"

    def _repr_html_(self) -> str:
        # In a frame, so that its style and the notebook's leave each other alone.
        size = 'style="width: 100%; height: 40rem; border: 0"'
        return f'<iframe sandbox {size} srcdoc="{escape(str(self._page))}"></iframe>'


def _home(given: Sequence[Path], runs: Iterable[Path]) -> Path:
    """The folder of runs that was given, or else the one that holds those that were."""
    folders = list(runs)
    if len(given) == 1 and given != folders:
        return given[0]
    return Path(os.path.commonpath([Path(os.path.abspath(run)).parent for run in folders]))


def _accept(timeline: "Timeline", file: Path, reason: str, only: str | None) -> None:
    from qrig.report.history import accepted

    newest = timeline.nights[-1]
    if later := [each for each in timeline.left_out if each.may_be_newest]:
        raise InputError(
            f"--accept: the newest run cannot be used. {later[0]} Finish or remove it."
        )
    points = [line.points[-1] for line in timeline.lines if line.nights[-1] is newest]
    if not points:
        raise InputError(f"--accept: {newest.name} has no cell that matches {only!r}.")
    if wrong := next((point for point in points if point.wrong_results), None):
        raise InputError(f"--accept: {wrong.line.cell} gave {wrong.wrong_results}.")
    accepted.accept(file, newest, points, reason, only)


def history(
    runs: str | Path | Iterable[str | Path],
    *,
    fail_above: float | None = None,
    metric: str | Sequence[str] = (),
    only: str | None = None,
    accept: str | None = None,
    accepted: str | Path | None = None,
) -> History:
    """The arguments are the options of `qrig history`. The limit is in percent."""
    limit = fraction(fail_above, "--fail-above")
    try:
        typed = [metric] if isinstance(metric, str) else metric
        figures = [choose(each, _FIGURES, "figure", _SHORT_NAMES) for each in typed] or _FIGURES
    except ValueError as error:
        raise InputError(f"--metric: {error}") from None
    reason = None if accept is None else " ".join(accept.split())
    if reason is not None and not (0 < len(reason) <= _LONGEST_REASON and reason.isprintable()):
        raise InputError(f"--accept: give the reason, in up to {_LONGEST_REASON} characters.")
    given = [Path(each) for each in ([runs] if isinstance(runs, str | Path) else runs)]
    found = find_runs(given)
    home = _home(given, found.values())
    file = home / "accepted.json" if accepted is None else Path(accepted)
    if accepted is not None and not (file.exists() or (reason and file.parent.is_dir())):
        raise InputError(
            f"--accepted: there is no {file}. --accept makes it, in a folder that exists."
        )
    from qrig.report.history.lines import timeline_of

    timeline = timeline_of(found, only)
    if reason:
        _accept(timeline, file, reason, only)
    return History(timeline, home, file, limit, figures)
