"""A pseudo-terminal in front of a simulated chip.

It has no DTR or RTS. So esptool's first packet stands for the reset into the ROM loader, and
closing the port for the reset out of it.
"""

import contextlib
import os
import select
import threading
import tty

from qrig.boards.zephyr.simulator.chip import Chip, State

_SYNC = b"\xc0\x00\x08\x24\x00"
_PAUSE_MS = 10


class Terminal:
    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self._near, far = os.openpty()
        self.port = os.ttyname(far)
        tty.setraw(far)
        # Whoever can write to the port can run a program as us.
        os.fchmod(far, 0o600)
        os.close(far)
        os.set_blocking(self._near, False)
        self._is_closed = threading.Event()
        self._sending = threading.Lock()
        chip.send = self.send
        self._thread = threading.Thread(target=self._listen, name=f"terminal {self.port}")
        self._thread.start()

    def _poll(self, events: int, milliseconds: int) -> int:
        watcher = select.poll()
        watcher.register(self._near, events)
        return sum(found for _, found in watcher.poll(milliseconds))

    def send(self, data: bytes) -> None:
        """Like a UART's, what nobody reads is lost."""
        with self._sending, contextlib.suppress(OSError):
            while data and not self._is_closed.is_set():
                if self._poll(select.POLLOUT, 100 * _PAUSE_MS) != select.POLLOUT:
                    return
                data = data[os.write(self._near, data) :]

    def _pass_on(self, data: bytes) -> None:
        if self.chip.state is State.RUNNING and _SYNC in data:
            self.chip.reset(State.DOWNLOADING)
        elif self.chip.state is State.DOWNLOADING and data.startswith(b"@1 hello "):
            # The port was closed and opened again before we looked.
            self.chip.reset()
        self.chip.receive(data)

    def _listen(self) -> None:
        while not self._is_closed.is_set():
            events = self._poll(select.POLLIN, 5 * _PAUSE_MS)
            if events & select.POLLIN:
                with contextlib.suppress(OSError):
                    self._pass_on(os.read(self._near, 65536))
            elif events & select.POLLHUP:
                if self.chip.state is State.DOWNLOADING:
                    self.chip.reset()
                self._is_closed.wait(_PAUSE_MS / 1000)

    def close(self) -> None:
        if not self._is_closed.is_set():
            self._is_closed.set()
            self._thread.join()
            with self._sending:
                os.close(self._near)
