"""Telling the terminal of a build, which takes minutes while pytest captures all output."""

import contextlib
import logging
import os
from collections.abc import Iterator

import pytest

TERMINAL = pytest.StashKey[int]()  # a copy of standard error, from before any test was captured


class _Builds(logging.Handler):
    def __init__(self, terminal: int) -> None:
        super().__init__()
        self._terminal = terminal

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()).startswith(("Building ", "Fetching ")):
            os.write(self._terminal, f"\nqrig: {message} ".encode())


@contextlib.contextmanager
def announcing_builds(config: pytest.Config) -> Iterator[None]:
    logger, handler = logging.getLogger("qrig"), _Builds(config.stash[TERMINAL])
    level = logger.level
    logger.setLevel(min(logging.INFO, logger.getEffectiveLevel()))
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
