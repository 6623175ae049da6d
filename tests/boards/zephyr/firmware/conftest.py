import contextlib
import os

import filelock
import pytest

from support.zephyr_workspace import Workspace, started


@pytest.fixture
def workspace(tmp_path):
    return Workspace.create(tmp_path)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """The same folder for every worker of this run."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def agent(shared_folder):
    """The workspace in which the agent has been built, once."""
    built = Workspace(shared_folder / "zephyr-agent")
    log = built.folder / "build.log"
    with filelock.FileLock(f"{built.folder}.lock", timeout=580):
        if not built.folder.exists():
            done = Workspace.create(built.folder).build(
                "app",
                QRIG_BUILD_ID="test",
                CONFIG_QRIG_PROFILE_FAST="y",
                CONFIG_QRIG_HEAP_SIZE=107_520,
                CMAKE_EXPORT_COMPILE_COMMANDS="ON",
            )
            log.write_text(done.stdout)
    assert (built.out / "zephyr.bin").exists(), log.read_text()
    return built


@pytest.fixture
def start(agent):
    with contextlib.ExitStack() as stack:
        yield lambda **faults: stack.enter_context(started(agent.out / "zephyr.bin", **faults))
