"""The firmware as a process on this machine."""

import contextlib
import os
import platform
import re
from pathlib import Path
from typing import IO, Any

from qrig.boards.host.gauges import Gauges
from qrig.boards.host.settings import HostSettings
from qrig.boards.host.shell import BASH
from qrig.boards.host.ssh import target as over_ssh
from qrig.build.images import NATIVE
from qrig.core.capabilities import Capabilities
from qrig.core.paths import TARGETS
from qrig.core.processes import Child
from qrig.device.local import LocalTarget
from qrig.device.target import Target


class HostConsole(Child):
    def __init__(self, program: Path, heap: int | None, log: IO[bytes]) -> None:
        super().__init__([program] if heap is None else [program, str(heap)], log)

    def close(self) -> None:
        self.stop(patience=1)


def _machine() -> str:
    model = re.search(r"^(?:model name|Model)\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M)
    processor = model[1] if model else "unknown processor"
    with contextlib.suppress(OSError):
        processor = Path("/sys/firmware/devicetree/base/model").read_text().strip("\0\n")
    return f"{processor}, {platform.machine()}, {os.cpu_count()} cores"


class LinuxBoard(HostSettings):
    @property
    def kind(self) -> Target[Any]:
        return over_ssh.TARGET if self.ssh else super().kind


class HostTarget(LocalTarget[HostSettings]):
    def gauges(self, settings: HostSettings) -> Gauges:
        return Gauges(BASH)


TARGET = HostTarget(
    name="host",
    settings=LinuxBoard,
    capabilities=Capabilities(runs_linux=True),
    in_default_rig=True,
    cost="time_us",
    meaning=(
        "A Linux process. Times are those of the machine that ran it, not a microcontroller's, and "
        "where there is a server they include its work and the round trips."
    ),
    port=TARGETS / "ports/host",
    toolchain=NATIVE,
    boot=HostConsole,
    describe_machine=_machine,
)
