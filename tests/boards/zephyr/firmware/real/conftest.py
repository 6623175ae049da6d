"""These tests build with a real Zephyr: the workspace around ZEPHYR_BASE."""

import os

import pytest

from qrig.boards.zephyr import workspace


@pytest.fixture(scope="session", autouse=True)
def zephyr():
    if not os.environ.get("ZEPHYR_BASE"):
        pytest.skip("needs a Zephyr workspace: set ZEPHYR_BASE")
    return workspace.find(None)
