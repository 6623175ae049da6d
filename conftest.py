"""`pytest` runs the project's tests. With --rig or --campaign it measures boards instead."""

from pathlib import Path

import pytest

_TESTS = Path(__file__).parent / "tests"


def _measures(config: pytest.Config) -> bool:
    return bool(config.getoption("rig") or config.getoption("campaign"))


def pytest_configure(config: pytest.Config) -> None:
    # These turn the sanitizers on, which would spoil every figure.
    if not _measures(config):
        config.pluginmanager.import_plugin("support.fixtures")


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    is_ours = collection_path.parent == _TESTS and collection_path.name != "lab"
    return True if is_ours and _measures(config) else None
