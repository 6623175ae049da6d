"""What stands behind the fixtures."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from qrig.boards.zephyr.prebuilt import PrebuiltImage
from qrig.boards.zephyr.twister import Dut, TwisterDevice
from qrig.build import tools
from qrig.core.algorithms import SIGNATURES
from qrig.core.cell import Cell
from qrig.device.target import targets
from qrig.plugin.setup import rig_of
from qrig.workloads.entropy.bench import Board
from qrig.workloads.entropy.credentials.server_files import ServerFiles, read_server_files
from qrig.workloads.entropy.deployments import Deployment
from qrig.workloads.entropy.planner import DEFAULT_MTU
from qrig.workloads.entropy.rig_settings import ServerSettings
from qrig.workloads.entropy.sampler import service
from qrig.workloads.entropy.sessions import FULL, PINNED


def skip_unless_hardware(item: pytest.Item) -> None:
    boards = rig_of(item.config).boards
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    names = [parameters["qrig_board_name"]] if "qrig_board_name" in parameters else list(boards)
    if not any(boards[name].kind.is_hardware for name in names):
        kinds = ", ".join(f"{name} has target {boards[name].target}" for name in names)
        pytest.skip(f"needs a real board, and {kinds}. Give --rig a file that has one")


def _usual_cells(files: ServerFiles) -> Iterator[Cell]:
    """Those that the shared server has certificates for. A test with another starts its own."""
    held = [Deployment(sig, c.intermediates, c.ca_sig) for sig, c in files.chains.items()]
    for each, session in itertools.product(
        held or map(Deployment.usual, SIGNATURES), (FULL, PINNED)
    ):
        anywhere = {"board": "", "target": "", "trial": "handshake", "profile": "fast"}
        values: dict[str, Any] = anywhere | each._asdict()
        yield Cell(**values, verify=True, session=session)


@contextlib.contextmanager
def server(config: pytest.Config) -> Iterator[service.Service]:
    files = read_server_files(rig_of(config).table("server", ServerSettings))
    if files.settings.url:
        yield service.running_elsewhere(files, [], DEFAULT_MTU)
        return
    tools.require(tools.ALWAYS_NEEDED)
    with service.own_service(files, list(_usual_cells(files)), 1, DEFAULT_MTU, None) as running:
        yield running


def _folders(parent: Path) -> Callable[[], Path]:
    return (parent / f"measurement-{number}" for number in itertools.count(1)).__next__


def board(config: pytest.Config, name: str, running: service.Service, scratch: Path) -> Board:
    return Board(rig_of(config).select([name]), running, _folders(scratch))


def twister_board(
    config: pytest.Config, dut: Dut, running: service.Service, scratch: Path
) -> Board:
    image = PrebuiltImage.open(dut.device_config.build_dir)
    on_a_port = {"platform": dut.device_config.platform, "port": "twister://dut"}
    described = targets()[image.label.target].settings(
        target=image.label.target,
        prebuilt=str(image.path),
        **({} if image.label.emulated else on_a_port),
    )
    rig = rig_of(config).model_copy(update={"boards": {"dut": described}})
    return Board(rig, running, _folders(scratch), (TwisterDevice(dut).attach, image.label.contents))
