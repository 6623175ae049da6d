"""A loopback RFC 2217 server in front of a simulated chip, with a devkit's auto-reset circuit."""

import contextlib
import select
import socket
import threading
import time

from serial.rfc2217 import SERVER_SET_CONTROL, SET_CONTROL_USE_NO_FLOW_CONTROL, PortManager

from qrig.boards.zephyr.simulator.chip import State

# The time constant of the 10 kΩ and 1 µF that Espressif advises for EN.
RISE_SECONDS = 0.01


class AutoReset:
    """The serial port as the server sees it. RTS alone pulls EN low, and DTR alone the boot pin.
    The chip reads the boot pin once EN has risen."""

    baudrate, bytesize, parity, stopbits = 115200, 8, "N", 1
    cts = dsr = ri = cd = xonxoff = rtscts = break_condition = False

    def __init__(self, chip):
        self.chip = chip
        self.boot_pin_stuck_for = 0  # resets
        self._levels = {"dtr": False, "rts": False}
        self._is_held = False
        self.starts_at = None  # while EN rises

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
        if self.rts and not self.dtr:
            if not self._is_held:
                self.chip.reset(State.HELD)
            self._is_held, self.starts_at = True, None
        elif self._is_held and self.starts_at is None:
            self.starts_at = time.monotonic() + RISE_SECONDS
        return None

    def start_if_risen(self):
        if self.starts_at is None or time.monotonic() < self.starts_at:
            return
        self._is_held, self.starts_at = False, None
        is_pulled_low = self.dtr and not self.rts
        is_stuck = not is_pulled_low and self.boot_pin_stuck_for > 0
        self.boot_pin_stuck_for -= is_stuck
        self.chip.reset(State.DOWNLOADING if is_pulled_low or is_stuck else State.RUNNING)


class Unconfirming(PortManager):
    """Like esp_rfc2217_server, it confirms the flow control but no change of DTR or RTS."""

    def rfc2217_send_subnegotiation(self, option, value=b""):
        if option != SERVER_SET_CONTROL or value == SET_CONTROL_USE_NO_FLOW_CONTROL:
            super().rfc2217_send_subnegotiation(option, value)


class Rfc2217Server:
    def __init__(self, chip):
        self.chip, self.lines = chip, AutoReset(chip)
        self.connections = 0
        self.traffic = {"in": bytearray(), "out": bytearray()}  # as on the network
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
                self.traffic["out"] += data
                self._client.sendall(data)

    def send(self, data):
        self.write(data.replace(b"\xff", b"\xff\xff"))

    def _is_readable(self, connection):
        while not self._stop.is_set():
            self.lines.start_if_risen()
            seconds = RISE_SECONDS / 5 if self.lines.starts_at else 0.05
            if select.select([connection], [], [], seconds)[0]:
                self.lines.start_if_risen()
                return True
        return False

    def _serve(self):
        while self._is_readable(self._listener):
            with self._listener.accept()[0] as client, contextlib.suppress(OSError):
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._client = client
                self.connections += 1
                manager = Unconfirming(self.lines, self)
                if self.resets_on_open:
                    self.chip.reset()
                while self._is_readable(client) and (data := client.recv(65536)):
                    self.traffic["in"] += data
                    self.chip.receive(b"".join(manager.filter(data)))
            self._client = None

    def close(self):
        self._stop.set()
        self._thread.join()
        self._listener.close()
