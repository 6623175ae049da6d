"""`pytest` runs the project's tests. With --rig or --campaign it measures boards instead."""

from pathlib import Path

import pytest

from qrig.core.workload import workloads

_TESTS = Path(__file__).parent / "tests"


def _measures(config: pytest.Config) -> bool:
    return bool(config.getoption("rig") or config.getoption("campaign"))


def pytest_configure(config: pytest.Config) -> None:
    # These turn the sanitizers on, which would spoil every figure.
    if not _measures(config):
        config.pluginmanager.import_plugin("support.fixtures")
        config.pluginmanager.import_plugin("support.build_guard")


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    folder, name = collection_path.parent, collection_path.name
    if folder == _TESTS / "workloads" and collection_path.is_dir() and name not in workloads():
        return True
    return True if folder == _TESTS and name != "lab" and _measures(config) else None
