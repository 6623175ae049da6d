"""The pytest plugin. pytest loads it everywhere, so the rig is imported only once it is needed."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from qrig.plugin import messages
from qrig.plugin.own_tests import OwnTests

if TYPE_CHECKING:
    from qrig.workloads.entropy.bench import Board
    from qrig.workloads.entropy.sampler.service import Service


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("qrig", "measuring boards with qrig").addoption
    add("--rig", type=Path, metavar="FILE", help="a rig file (default: the boards host and rv32)")
    add("--campaign", metavar="NAME", help="add a test for each cell of this campaign or file")
    add("--qrig-out", type=Path, metavar="DIR", help="the run folder (default: under results/)")
    add("--qrig-iterations", type=int, metavar="N", help="iterations of each cell")
    add("--qrig-seed", type=int, metavar="N", help="seed for the blocks' order")
    add("--qrig-label", action="append", metavar="KEY=VALUE", help="record this with the run")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "qrig_hardware: skip unless --rig has a real board")
    config.stash[messages.TERMINAL] = terminal = os.dup(2)
    config.add_cleanup(lambda: os.close(terminal))
    config.pluginmanager.register(OwnTests(config), "qrig-own-tests")
    if config.getoption("rig") or config.getoption("campaign"):
        from qrig.plugin import setup

        setup.configure(config)


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    """`-n auto` means a worker for each board."""
    if not (config.getoption("rig") or config.getoption("campaign")):
        return None
    from qrig.plugin import setup

    return len(setup.rig_of(config).boards)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "qrig_board_name" in metafunc.fixturenames:
        from qrig.plugin import setup

        names = list(setup.rig_of(metafunc.config).boards)
        metafunc.parametrize("qrig_board_name", names, ids=setup.test_id, indirect=True)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("qrig_hardware"):
        from qrig.plugin import fixtures

        fixtures.skip_unless_hardware(item)


@pytest.fixture
def qrig_board_name(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def qrig_server(request: pytest.FixtureRequest) -> Iterator["Service"]:
    """`server`, for projects that have a fixture of that name themselves."""
    from qrig.plugin import fixtures

    with messages.announcing_builds(request.config), fixtures.server(request.config) as running:
        yield running


@pytest.fixture
def server(qrig_server: "Service") -> "Service":
    """The rig's entropy server: its `address`, `coap_port` and `coaps_port`."""
    return qrig_server


@pytest.fixture
def board(
    request: pytest.FixtureRequest, qrig_board_name: str, qrig_server: "Service", tmp_path: Path
) -> "Board":
    """Each board of the rig in turn. `board.measure(...)` runs one cell on it."""
    from qrig.plugin import fixtures

    return fixtures.board(request.node, qrig_board_name, qrig_server, tmp_path)


@pytest.fixture
def twister_board(
    request: pytest.FixtureRequest, dut: Any, qrig_server: "Service", tmp_path: Path
) -> "Board":
    """Like `board`, for the one that twister has flashed."""
    from qrig.plugin import fixtures

    return fixtures.twister_board(request.node, dut, qrig_server, tmp_path)
