"""A board that twister has built for, flashed and opened, reached through its `dut` fixture."""

import contextlib
import io
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Protocol

from qrig.build.firmware import Firmware
from qrig.device.agent import Agent
from qrig.device.restart import GREETING_SECONDS, reboot_by_command

_POLL_SECONDS = 0.002


class _DeviceConfig(Protocol):
    build_dir: Path
    platform: str


class Dut(Protocol):
    """The part of twister_harness.DeviceAdapter that we use."""

    device_config: _DeviceConfig

    def write(self, data: bytes) -> None: ...

    def readlines(self, *, print_output: bool) -> list[str]: ...

    def is_device_connected(self) -> bool: ...


class _DutConsole:
    def __init__(self, dut: Dut) -> None:
        self._dut = dut

    def _check(self) -> None:
        if not self._dut.is_device_connected():
            raise EOFError("was disconnected from twister")

    def write(self, data: bytes) -> None:
        self._check()
        try:
            self._dut.write(data)
        except OSError as error:  # twister counts a port that has vanished as connected
            raise EOFError(f"lost its port ({error})") from error

    def read(self, deadline: float) -> bytes:
        # Its waiting calls raise at the timeout, and not the same exception in every release.
        while not (lines := self._dut.readlines(print_output=False)):
            self._check()
            if time.monotonic() >= deadline:
                break
            time.sleep(_POLL_SECONDS)
        return "".join(f"{line}\n" for line in lines).encode()


class TwisterDevice:
    chip = None
    flashes = 0

    def __init__(self, dut: Dut) -> None:
        self._console = _DutConsole(dut)
        self._log: IO[bytes] = io.BytesIO()

    @contextlib.contextmanager
    def attach(self, log: IO[bytes]) -> Iterator["TwisterDevice"]:
        self._log = log
        yield self

    @contextlib.contextmanager
    def boot(self, image: Firmware) -> Iterator[Agent]:
        def greet() -> Agent:
            agent = Agent(self._console, self._log, image.path)
            agent.await_boot(GREETING_SECONDS)
            agent.greet(GREETING_SECONDS, repeat_every=0.5)
            return agent

        # What is waiting may be from the flasher, or from the image before.
        self._console.read(0)
        agent = reboot_by_command(greet(), greet)
        agent.start(image.build_id)
        yield agent
