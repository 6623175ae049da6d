"""The fixtures and settings of the project's own tests. conftest.py loads them."""

import contextlib
import gc
import os
import signal
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from qrig.core.workload import workloads
from qrig.runner import turns
from qrig.services import pki as pki_folder
from qrig.workloads.entropy.firmware import server_image
from qrig.workloads.entropy.server.process import running_server
from support import forking, service
from support.board import PROFILES, TARGETS, booted
from support.lab import Lab

# Every native program that a test starts, directly or through qrig, runs under ASan and UBSan.
os.environ["QRIG_SANITIZE"] = "1"
# No test feeds this machine's pool, whatever options it gives the server.
os.environ["QRIG_RANDOM_DEVICE"] = os.devnull
# Generous, because the first test to need an image builds it.
os.environ.setdefault("PYTEST_TIMEOUT", "1200")
# A background job ignores Ctrl-C, and so would the commands that we send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs_workload(name, ...): skip if one has been removed")
    config.addinivalue_line("markers", "draws_plots: even with the fixture blank_plots")


def pytest_collection_finish():
    # The modules and tests last to the end, so the garbage collector need not keep visiting them.
    gc.freeze()


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs_workload"):
        if missing := set(marker.args) - workloads().keys():
            pytest.skip(f"the workload {missing.pop()} is not installed")


@pytest.fixture(scope="session", autouse=True)
def turns_folder(tmp_path_factory):
    """Tests run side by side, and take no turns with each other or with this machine's users."""
    folder = tmp_path_factory.mktemp("turns")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(turns.FOLDER_VARIABLE, str(folder))
        yield folder


@pytest.fixture(autouse=True)
def own_turns(turns_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(turns.FOLDER_VARIABLE, tempfile.mkdtemp(dir=turns_folder))
        yield


@pytest.fixture(scope="session")
def server_program():
    return server_image().build()


@pytest.fixture(scope="session")
def pki(tmp_path_factory):
    return pki_folder.open_or_create(tmp_path_factory.mktemp("pki"))


@pytest.fixture
def server(server_program, pki):
    """Fails the test if the server does not stop cleanly, as it does not after a leak."""
    with running_server(server_program, pki) as running:
        yield running


@pytest.fixture
def boot(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(booted(tmp_path, *args, **options))


@pytest.fixture(params=[(t, p) for t in TARGETS for p in PROFILES], ids="-".join)
def board(request, boot):
    """Each board in each profile."""
    return boot(*request.param)


@pytest.fixture
def blank_plots(request, monkeypatch):
    """Drawing takes nine tenths of a report's time. The page keeps all of its text and tables."""
    if request.node.get_closest_marker("draws_plots"):
        return
    drawing = "qrig.report.plots.canvas._drawn"
    monkeypatch.setattr(drawing, forking.blank_figure)
    monkeypatch.setitem(forking.patches, drawing, forking.blank_figure)


@pytest.fixture
def lab(tmp_path, monkeypatch, blank_plots):
    with contextlib.ExitStack() as stack:
        yield Lab(tmp_path, monkeypatch, stack)


@pytest.fixture
def state_folder(tmp_path, monkeypatch):
    """Where a source records how much of a file it has used."""
    monkeypatch.setenv("XDG_STATE_HOME", str(folder := tmp_path / "state"))
    return folder


@pytest.fixture
def serve(server_program, pki, tmp_path, state_folder):
    with contextlib.ExitStack() as stack:
        yield service.Service(server_program, pki, tmp_path, stack)


@pytest.fixture(scope="session")
def quantis_library(tmp_path_factory):
    return service.build_quantis(tmp_path_factory.mktemp("quantis") / "libQuantis.so")


@pytest.fixture
def quantis(quantis_library, tmp_path, monkeypatch):
    device = service.Quantis(tmp_path)
    monkeypatch.setenv("QRIG_QUANTIS_LIBRARY", str(quantis_library))
    monkeypatch.setenv("QUANTIS_MODE_FILE", str(device.mode_file))
    return device
