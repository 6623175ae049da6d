"""The simulated chip: held in reset, in its ROM loader, or running what its flash holds."""

import contextlib
import enum
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from qrig.common.processes import Child
from qrig.simulator.rom import Rom

_PAUSE_SECONDS = 0.05


class State(enum.Enum):
    RUNNING = enum.auto()
    DOWNLOADING = enum.auto()
    HELD = enum.auto()
    GONE = enum.auto()


class Chip:
    """Any thread may call `receive` and `reset`. A wire sets `send`."""

    def __init__(self, family: str, number: int) -> None:
        self.send: Callable[[bytes], None] = lambda data: None
        self.environment: dict[str, str] = {}  # for the firmware, from its next boot on
        # A locally administered address, which no real chip has.
        self.rom = Rom(family, b"\x02\0\0\0" + number.to_bytes(2))
        self.state = State.RUNNING
        self.firmware: Child | None = None
        self._reason = "0x1 (POWERON_RESET)"
        self._events: queue.SimpleQueue[bytes | State | Child] = queue.SimpleQueue()
        self._next: State | None = None
        self._thread = threading.Thread(target=self._live, name=f"simulated {family}")
        self._thread.start()

    def receive(self, data: bytes) -> None:
        self._events.put(data)

    def reset(self, into: State = State.RUNNING) -> None:
        self.state = into
        self._events.put(into)

    def close(self) -> None:
        self.reset(State.GONE)
        self._thread.join(30)

    def _input(self) -> bytes:
        """Nothing once there has been a reset."""
        while self._next is None:
            event = self._events.get()
            if isinstance(event, State):
                self._next, self._reason = event, "0x1 (POWERON_RESET)"
            elif event is self.firmware:
                self._next, self._reason = State.RUNNING, "0xc (SW_CPU_RESET)"
            elif isinstance(event, bytes) and event:
                return event
        return b""

    def _send(self, data: bytes) -> None:
        self.send(data)  # whichever wire it is by now

    def _say(self, *lines: str) -> None:
        self.send("".join(f"{line}\r\n" for line in lines).encode())

    def _live(self) -> None:
        state: State | None = State.RUNNING
        with tempfile.TemporaryDirectory(prefix="qrig-simulated-") as folder:
            while state is not State.GONE:
                self._next = None
                if state is State.DOWNLOADING:
                    self._say(
                        f"rst:{self._reason},boot:0x3 (DOWNLOAD_BOOT)", "waiting for download"
                    )
                    while self._next is None:
                        self.rom.serve(self._input, self._send)
                elif state is State.RUNNING:
                    self._say(f"rst:{self._reason},boot:0x13 (SPI_FAST_FLASH_BOOT)")
                    self._run(Path(folder))
                while self._input():
                    pass
                state = self._next

    def _run(self, folder: Path) -> None:
        if not (image := self.rom.image).startswith(b"\x7fELF"):
            self._say("invalid header: 0xffffffff")
            return
        program = folder / "firmware"
        program.unlink(missing_ok=True)
        program.write_bytes(image)
        program.chmod(0o700)
        # The storage partition, which outlasts resets and new images.
        environment = {"QRIG_STANDIN_FLASH": str(folder / "storage"), **self.environment}
        firmware = self.firmware = Child([program], subprocess.DEVNULL, environment)
        is_over = threading.Event()
        speaker = threading.Thread(target=self._speak, args=(firmware, is_over))
        speaker.start()
        while data := self._input():
            firmware.write(data)
        is_over.set()
        speaker.join()
        firmware.stop()
        self.firmware = None

    def _speak(self, firmware: Child, is_over: threading.Event) -> None:
        with contextlib.suppress(EOFError):
            while not is_over.is_set():
                if (
                    data := firmware.read(time.monotonic() + _PAUSE_SECONDS)
                ) and not is_over.is_set():
                    self.send(data)
            return
        # The pause keeps an image that cannot start from spinning.
        is_over.wait(_PAUSE_SECONDS / 5)
        self._events.put(firmware)
