"""A progress bar on a terminal, and plain lines anywhere else."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich import progress as bars
from rich.table import Column

from qrig.cli.terminal import err
from qrig.runner.progress import Progress

_SECONDS_BETWEEN_LINES = 10


def _plain_lines() -> Callable[[Progress], None]:
    next_line = 0.0

    def show(progress: Progress) -> None:
        nonlocal next_line
        if time.monotonic() >= next_line or progress.done == progress.total:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            err.print(str(progress), soft_wrap=True)

    return show


@contextlib.contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    if not err.is_interactive:
        yield _plain_lines()
        return
    cell_column = Column(no_wrap=True, overflow="ellipsis", ratio=1)
    # Drawn only between samples: a refresh thread would compete with the timed spans.
    with bars.Progress(
        bars.BarColumn(bar_width=20),
        bars.TextColumn("{task.description}", markup=False),
        bars.TextColumn("{task.fields[cell]}", "dim", markup=False, table_column=cell_column),
        console=err,
        auto_refresh=False,
        transient=True,
        expand=True,
    ) as bar:
        task = bar.add_task("", visible=False, cell="")

        def show(progress: Progress) -> None:
            bar.update(
                task,
                completed=progress.done,
                total=progress.total,
                description=str(progress),
                cell=progress.cell,
                visible=True,
                refresh=True,
            )

        yield show
