"""What stands behind the fixtures."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from qrig.boards.zephyr.prebuilt import PrebuiltImage
from qrig.boards.zephyr.twister import Dut, TwisterDevice
from qrig.build import tools
from qrig.core.algorithms import SIGNATURES
from qrig.core.cell import Cell
from qrig.core.labels import typed_labels
from qrig.device.target import targets
from qrig.plugin.cells import figures
from qrig.plugin.own_tests import FOLDER
from qrig.plugin.setup import rig_of
from qrig.report.results import load_results
from qrig.store.run_folder import RunFolder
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


class _Measurements:
    """Those of one test. Their figures become its properties, which JUnit files show."""

    def __init__(self, test: pytest.Item, parent: Path) -> None:
        self._test, self._parent, self._count = test, parent, 0
        self.labels = typed_labels(test.config.getoption("qrig_label"))

    def new_folder(self) -> Path:
        self._count += 1
        return self._parent / f"measurement-{self._count}"

    def record(self, run: RunFolder) -> None:
        results = load_results(run)
        start = f"{self._count}." * (self._count > 1)
        found = figures(results, *results.cells)
        self._test.user_properties += [(start + key, value) for key, value in found]
        self._test.user_properties.append((FOLDER, str(run.path)))


def board(test: pytest.Item, name: str, running: service.Service, scratch: Path) -> Board:
    return Board(rig_of(test.config).select([name]), running, _Measurements(test, scratch))


def twister_board(test: pytest.Item, dut: Dut, running: service.Service, scratch: Path) -> Board:
    image = PrebuiltImage.open(dut.device_config.build_dir)
    on_a_port = {"platform": dut.device_config.platform, "port": "twister://dut"}
    described = targets()[image.label.target].settings(
        target=image.label.target,
        prebuilt=str(image.path),
        **({} if image.label.emulated else on_a_port),
    )
    rig = rig_of(test.config).model_copy(update={"boards": {"dut": described}})
    lent = TwisterDevice(dut).attach, image.label.contents
    return Board(rig, running, _Measurements(test, scratch), lent)
