"""The firmware as a process on this machine."""

import os
import platform
import re
from pathlib import Path
from typing import IO

from qrig.boards.local import LocalTarget
from qrig.build.images import NATIVE
from qrig.common.processes import Child


class HostConsole(Child):
    def __init__(self, program: Path, heap: int | None, log: IO[bytes]) -> None:
        super().__init__([program] if heap is None else [program, str(heap)], log)

    def close(self) -> None:
        self.stop(patience=1)


def _machine() -> str:
    model = re.search(r"^(?:model name|Model)\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M)
    processor = model[1] if model else "unknown processor"
    return f"{processor}, {platform.machine()}, {os.cpu_count()} cores"


TARGET = LocalTarget(
    name="host",
    cost="time_us",
    meaning=(
        "A Linux process. Times are this machine's, not a microcontroller's, and include the "
        "server's work and the round trips."
    ),
    toolchain=NATIVE,
    boot=HostConsole,
    describe_machine=_machine,
)
