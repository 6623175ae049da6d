"""A loopback RFC 2217 server in front of a simulated chip, with a devkit's auto-reset circuit."""

import contextlib
import select
import socket
import threading

from serial.rfc2217 import PortManager

from qrig.simulator.chip import State


class AutoReset:
    """The serial port as the server sees it. RTS alone holds the chip in reset, and DTR alone at
    its release selects the ROM loader."""

    baudrate, bytesize, parity, stopbits = 115200, 8, "N", 1
    cts = dsr = ri = cd = xonxoff = rtscts = break_condition = False

    def __init__(self, chip):
        self.chip = chip
        self.boot_pin_stuck_for = 0  # resets
        self._levels = {"dtr": False, "rts": False}
        self._is_held = False

    def __getattr__(self, name):
        if name in ("dtr", "rts"):
            return self._levels[name]
        if name.startswith("reset_"):
            return lambda: None
        raise AttributeError(name)

    def __setattr__(self, name, value):
        if name not in ("dtr", "rts"):
            return super().__setattr__(name, value)
        self._levels[name] = value
        # The capacitor on EN keeps the chip in reset while both lines are asserted on the way out.
        if self.rts and not self.dtr and not self._is_held:
            self._is_held = True
            self.chip.reset(State.HELD)
        elif self._is_held and not self.rts:
            self._is_held = False
            is_stuck = not self.dtr and self.boot_pin_stuck_for > 0
            self.boot_pin_stuck_for -= is_stuck
            self.chip.reset(State.DOWNLOADING if self.dtr or is_stuck else State.RUNNING)
        return None


class Rfc2217Server:
    def __init__(self, chip):
        self.chip, self.lines = chip, AutoReset(chip)
        self.connections = 0
        self.resets_on_open = False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.number = self._listener.getsockname()[1]
        self.port = f"rfc2217://127.0.0.1:{self.number}"
        self._client, self._sending, self._stop = None, threading.Lock(), threading.Event()
        chip.send = self.send
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def write(self, data):
        with self._sending, contextlib.suppress(OSError):
            if self._client:
                self._client.sendall(data)

    def send(self, data):
        self.write(data.replace(b"\xff", b"\xff\xff"))

    def _is_readable(self, connection):
        while not self._stop.is_set():
            if select.select([connection], [], [], 0.05)[0]:
                return True
        return False

    def _serve(self):
        while self._is_readable(self._listener):
            with self._listener.accept()[0] as client, contextlib.suppress(OSError):
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._client = client
                self.connections += 1
                manager = PortManager(self.lines, self)
                if self.resets_on_open:
                    self.chip.reset()
                while self._is_readable(client) and (data := client.recv(65536)):
                    self.chip.receive(b"".join(manager.filter(data)))
            self._client = None

    def close(self):
        self._stop.set()
        self._thread.join()
        self._listener.close()
