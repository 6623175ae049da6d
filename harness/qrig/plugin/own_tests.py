"""Gathering what users' own tests measured into one run folder, with a report."""

from pathlib import Path

import pytest

FOLDER = "qrig_run"  # a property of a test, whose value is the folder of one measurement


class OwnTests:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._folders: dict[str, Path] = {}
        self._summary = ""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            folders = [Path(str(value)) for key, value in report.user_properties if key == FOLDER]
            for number, folder in enumerate(folders, 1):
                self._folders[report.nodeid + f" #{number}" * (len(folders) > 1)] = folder

    def _write(self) -> Path:
        from qrig.api.merging import write_merged
        from qrig.api.runs import reported
        from qrig.store.run_folder import check_is_free, new_folder, open_run

        runs = {name: open_run(folder) for name, folder in self._folders.items()}
        campaign = self._config.pluginmanager.get_plugin("qrig-campaign")
        given = self._config.getoption("qrig_out")
        if campaign and campaign.has_measured:
            out = open_run(campaign.folder).own_tests
        elif given:
            out = self._config.invocation_params.dir / given
        else:
            out = new_folder("tests", self._config.invocation_params.dir / "results")
        check_is_free(out)
        return reported(write_merged(runs, out).path).report

    # First, so that a campaign's report can show these too.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if self._folders and not hasattr(self._config, "workerinput"):
            from qrig.core.errors import QrigError

            try:
                self._summary = f"Report of your own tests: {self._write()}"
            except QrigError as error:
                self._summary = f"Your own tests have no report: {error}"

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._summary:
            terminalreporter.line(self._summary)
