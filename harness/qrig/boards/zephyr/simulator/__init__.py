"""A simulated ESP32: a mock ROM loader, then whatever was flashed, as a Linux process."""

import contextlib
from collections.abc import Iterator

from qrig.boards.zephyr.simulator.chip import Chip
from qrig.boards.zephyr.simulator.terminal import Terminal


@contextlib.contextmanager
def simulated_board(family: str, number: int) -> Iterator[Terminal]:
    with (
        contextlib.closing(Chip(family, number)) as chip,
        contextlib.closing(Terminal(chip)) as terminal,
    ):
        yield terminal
