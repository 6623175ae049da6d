"""Running the selected cells of `--campaign` into one run folder.

A board's cells are measured together, when its first test starts. That keeps the blocks shuffled
across boots as in `qrig run`, and flashing as rare.
"""

import contextlib
import os
import time
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from qrig.api.runs import choose_seed
from qrig.campaign import cells
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.rig_file import Rig
from qrig.core.cell import Cell
from qrig.core.errors import QrigError
from qrig.core.labels import typed_labels
from qrig.plugin.cells import CampaignTests, CellTest
from qrig.plugin.messages import announcing_builds
from qrig.report.results import Results, load_results
from qrig.runner.execute import Share, execute
from qrig.runner.progress import Progress
from qrig.runner.provenance import new_manifest
from qrig.runner.setup import PreparedRun
from qrig.store.run_folder import check_is_free, new_folder, open_run, share_run

_SECONDS_BETWEEN_LINES = 30


class CampaignPlugin:
    def __init__(self, config: pytest.Config, rig: Rig) -> None:
        self._config, self._rig = config, rig
        self._campaign = load_campaign(
            config.getoption("campaign"), config.getoption("qrig_iterations")
        )
        cells.check_budgets(self._campaign, rig)
        self._cells = cells.expand(self._campaign, rig)
        self._labels = typed_labels(config.getoption("qrig_label"))
        self._selected: list[Cell] = []
        self._outcomes: dict[str, Results | Exception] = {}
        self._summary: list[str] = []

        given = getattr(config, "workerinput", {}).get("qrig")
        self._is_worker = given is not None
        out = Path(given["folder"]) if given else config.getoption("qrig_out")
        self._folder: Path | None = out and out.absolute()
        self._seed = choose_seed(given["seed"] if given else config.getoption("qrig_seed"))
        if self._folder and not self._is_worker:
            check_is_free(self._folder)
        # pytest captures standard output while a test runs, and this test can take hours.
        self._terminal = os.dup(1)
        config.add_cleanup(lambda: os.close(self._terminal))
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    @property
    def has_measured(self) -> bool:
        return self._folder is not None and (self._folder / "manifest.json").exists()

    @property
    def folder(self) -> Path:
        if self._folder is None:
            self._folder = new_folder(
                self._campaign.name, self._config.invocation_params.dir / "results"
            )
        return self._folder

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["qrig"] = {"folder": str(self.folder), "seed": self._seed}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        tests = CampaignTests.from_parent(
            session, name=self._campaign.name, cells=self._cells, measure=self._results_of
        )
        items[:0] = session.genitems(tests)
        yield
        chosen = {item.cell for item in items if isinstance(item, CellTest)}
        self._selected = [cell for cell in self._cells if cell in chosen]

    def _show(self, progress: Progress) -> None:
        if time.monotonic() >= self._next_line and not self._is_worker:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            os.write(self._terminal, f"\nqrig: {progress} ".encode())

    def _measure(self, boards: set[str]) -> Results:
        setup = PreparedRun(self._campaign, self._rig, self._selected)
        only = None if self._selected == self._cells else "the tests that pytest selected"
        everyone = setup.rig.boards.values()
        takes_turns = len(everyone) == 1 or not any(
            b.kind.standalone or b.kind.is_remote for b in everyone
        )
        share = Share(boards=boards, beside_others=self._is_worker and not takes_turns)
        with share_run(
            self.folder, partial(new_manifest, setup, self._seed, only, self._labels)
        ) as run:
            execute(run, setup, self._show, share)
            return load_results(open_run(run.path))

    def _results_of(self, board: str) -> Results:
        if board not in self._outcomes:
            boards = {board} if self._is_worker else {cell.board for cell in self._selected}
            try:
                with announcing_builds(self._config):
                    self._outcomes |= dict.fromkeys(boards, self._measure(boards))
            except Exception as error:
                self._outcomes |= dict.fromkeys(boards, error)
        outcome = self._outcomes[board]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def pytest_sessionfinish(self) -> None:
        if self._is_worker or self._folder is None:
            return
        if not self.has_measured:
            if not self._config.getoption("qrig_out"):
                with contextlib.suppress(OSError):
                    self._folder.rmdir()
            return
        # Late, because the plotting libraries take a second to load.
        from qrig.report.report import write_report
        from qrig.report.sections import caveats

        try:
            run = open_run(self._folder)
            self._summary = [*map(str, caveats(write_report(run))), f"Report: {run.report}"]
        except QrigError as error:
            self._summary = [f"No report was written: {error}"]

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._summary:
            terminalreporter.section("qrig")
            for line in self._summary:
                terminalreporter.line(line)
