"""A board that is a program on this machine, and uses little more than standard C."""

import platform
from pathlib import Path
from typing import IO

from qrig.ext import NATIVE, BoardSettings, Child, LocalTarget


class Console(Child):
    def __init__(self, program: Path, heap: int | None, log: IO[bytes]) -> None:
        super().__init__([program, str(heap)], log)

    def close(self) -> None:
        self.stop(patience=1)


TARGET = LocalTarget[BoardSettings](
    name="stdio",
    cost="time_us",
    meaning="A program on the machine that ran it, built for size. Times are that machine's.",
    default_heap=65_536,
    port=Path(__file__).with_name("stdio_port"),
    toolchain=NATIVE,
    boot=Console,
    describe_machine=platform.platform,
)
