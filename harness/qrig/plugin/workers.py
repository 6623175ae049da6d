"""Under pytest-xdist, all of a board's tests go to one worker."""

from typing import Any

import pytest
from xdist.scheduler import LoadScopeScheduling

from qrig.campaign.rig_file import Rig
from qrig.plugin.cells import PREFIX
from qrig.plugin.setup import test_id


class _ByBoard(LoadScopeScheduling):  # type: ignore[misc]
    def __init__(self, config: pytest.Config, log: Any, rig: Rig) -> None:
        super().__init__(config, log)
        # Longest first, for names that start alike. pytest escapes what is not ASCII.
        self._boards = {
            test_id(name).encode("unicode_escape").decode(): name
            for name in sorted(rig.boards, key=len, reverse=True)
        }

    def _split_scope(self, nodeid: str) -> str:
        if nodeid.startswith(PREFIX):
            return test_id(nodeid.partition("::")[2].partition("/")[0])
        for shown, name in self._boards.items():
            if any(shown + end in nodeid for end in "-]"):
                return test_id(name)
        return str(super()._split_scope(nodeid))


class WorkerPerBoard:
    def __init__(self, config: pytest.Config, rig: Rig) -> None:
        if config.getoption("dist") == "each":
            raise pytest.UsageError("--dist each would give every worker every board.")
        if rig.server.fixes_ports:
            raise pytest.UsageError(
                "each xdist worker starts a server, so [server] cannot fix their ports. Leave out "
                "-n (the boards still run at once), or start one server and give its `url`."
            )
        self._rig = rig

    @pytest.hookimpl(tryfirst=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> _ByBoard:
        return _ByBoard(config, log, self._rig)
