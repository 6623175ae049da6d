"""A pytest plugin that gives `dut` as twister's does, for a board on a serial port.

It behaves as the HardwareAdapter of Zephyr 4.3, and takes the same options. It flashes nothing,
and the waiting calls are left out.
"""

import contextlib
import queue
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial

_POLL_SECONDS = 0.05


class DeviceAdapter:
    def __init__(self, port, build_dir="", platform=""):
        self.device_config = SimpleNamespace(build_dir=Path(build_dir), platform=platform)
        self._serial = serial.Serial(port, 115_200)
        self._serial.reset_input_buffer()
        self._lines = queue.Queue()
        self._closed = threading.Event()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        """Only whole lines are passed on. A port that has vanished just falls silent."""
        unfinished = b""
        while not self._closed.is_set():
            data = b""
            with contextlib.suppress(OSError):
                data = self._serial.read(min(2048, self._serial.in_waiting))
            *lines, unfinished = (unfinished + data).split(b"\n")
            for line in lines:
                if text := line.decode(errors="replace").rstrip("\r"):
                    self._lines.put(text)
            if not data:
                self._closed.wait(_POLL_SECONDS)

    def readlines(self, print_output=True):
        return [self._lines.get() for _ in range(self._lines.qsize())]

    def write(self, data):
        self._serial.write(data)

    def is_device_connected(self):
        return self._serial.is_open

    def close(self):
        self._closed.set()
        self._reader.join()
        self._serial.close()


_OPTIONS = ("--device-serial", "--build-dir", "--platform")


def pytest_addoption(parser):
    for option in (*_OPTIONS, "--dut-scope"):
        parser.addoption(option)


@pytest.fixture(scope=lambda fixture_name, config: config.getoption("--dut-scope") or "function")
def dut(pytestconfig):
    with contextlib.closing(DeviceAdapter(*map(pytestconfig.getoption, _OPTIONS))) as device:
        yield device
