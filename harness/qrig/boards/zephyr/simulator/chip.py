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

from qrig.boards.zephyr.simulator.rom import Rom
from qrig.core.processes import Child

_PAUSE_SECONDS = 0.05
_ROM_SECONDS = 0.3
_POWER_ON = "0x1 (POWERON_RESET)"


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
        self.on_own_usb = False  # whether the wire is the chip's USB-JTAG port
        # A locally administered address, which no real chip has.
        self.rom = Rom(family, b"\x02\0\0\0" + number.to_bytes(2))
        self.state = State.RUNNING
        self.firmware: Child | None = None
        self._reason = _POWER_ON
        self._has_heard = False  # since the last reset
        self._events: queue.SimpleQueue[bytes | State | Child] = queue.SimpleQueue()
        self._next: State | None = None
        self._thread = threading.Thread(target=self._live, name=f"simulated {family}")
        self._thread.start()

    def receive(self, data: bytes) -> None:
        if data:
            self._has_heard = True
            self._events.put(data)

    def reset(self, into: State = State.RUNNING) -> None:
        self.state, self._has_heard = into, False
        self._events.put(into)

    def close(self) -> None:
        self.reset(State.GONE)
        self._thread.join(30)

    def _input(self, watchdog_at: float | None = None) -> bytes:
        """Nothing once there has been a reset."""
        while self._next is None:
            seconds = None if watchdog_at is None else max(0, watchdog_at - time.monotonic())
            try:
                event = self._events.get(timeout=seconds)
            except queue.Empty:
                self._restart("0x10 (RTCWDT_RTC_RESET)")
                break
            if isinstance(event, State):
                self._next, self._reason = event, _POWER_ON
            elif event is self.firmware:
                self._restart("0xc (SW_CPU_RESET)")
            elif isinstance(event, bytes):
                return event
        return b""

    def _restart(self, reason: str) -> None:
        self._next, self._reason, self._has_heard = State.RUNNING, reason, False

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

    def _fail_to_boot(self) -> None:
        """The ROM keeps looking for an image until its watchdog resets the chip."""
        self._say(*["invalid header: 0xffffffff"] * 8)
        watchdog_at = time.monotonic() + _ROM_SECONDS
        while self._input(watchdog_at):
            pass

    def _boots_deaf(self) -> bool:
        """The USB port takes no packet while one is unread, and Zephyr's driver forgets one that
        came before it started. We assume an image that does not empty the FIFO itself."""
        if self.on_own_usb:
            time.sleep(_ROM_SECONDS)
        return self.on_own_usb and self._has_heard

    def _run(self, folder: Path) -> None:
        if not (image := self.rom.image).startswith(b"\x7fELF"):
            self._fail_to_boot()
            return
        self._say("entry 0x40080000")
        is_deaf = self._boots_deaf()
        program = folder / "firmware"
        program.unlink(missing_ok=True)
        program.write_bytes(image)
        program.chmod(0o700)
        environment = {
            # The storage partition, which outlasts resets and new images.
            "QRIG_STANDIN_FLASH": str(folder / "storage"),
            "QRIG_STANDIN_CHIP_REVISION": str(self.rom.revision),
            **self.environment,
        }
        firmware = self.firmware = Child([program], subprocess.DEVNULL, environment)
        is_over = threading.Event()
        speaker = threading.Thread(target=self._speak, args=(firmware, is_over))
        speaker.start()
        while data := self._input():
            if not is_deaf:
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
