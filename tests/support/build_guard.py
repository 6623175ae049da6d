"""Only a test with the marker `builds` can reach qrig's cache, and so build or run an image.

`make check` runs the others. They get a cache that is empty and can fetch nothing, so one that
needs an image fails even if that image has been built before.
"""

import contextlib
import tempfile
from pathlib import Path

import pytest

# A test that has one of these, however indirectly, needs no marker of its own.
_FIXTURES_THAT_BUILD = {"server_program", "boot", "lab", "sshd", "agent"}
_CACHE = pytest.StashKey[Path]()


def pytest_configure(config):
    config.addinivalue_line("markers", "builds: needs an image, a library's source or a fuzzer")


def pytest_itemcollected(item):
    if _FIXTURES_THAT_BUILD & set(getattr(item, "fixturenames", ())):
        item.add_marker("builds")


@contextlib.contextmanager
def _useless_cache():
    with tempfile.TemporaryDirectory(prefix="needs-the-marker-builds-") as folder:
        Path(folder, "sources").touch()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("QRIG_CACHE", folder)
            yield Path(folder)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with _useless_cache():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A fixture would be too late for those of a wider scope."""
    if item.get_closest_marker("builds"):
        return (yield)
    with _useless_cache() as item.stash[_CACHE]:
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """The test may have expected an error, and have taken the cache's for it."""
    yield
    if _CACHE in item.stash and (locks := list(item.stash[_CACHE].glob("*/*.lock"))):
        pytest.fail(f"it asked for {locks[0].stem}, so it needs @pytest.mark.builds", pytrace=False)
