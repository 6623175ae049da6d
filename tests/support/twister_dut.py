"""A pytest plugin that gives `dut` as twister's does, for a board on a serial port.

It has the part of twister_harness.DeviceAdapter that a scenario can reach: a reader thread queues
stripped lines, and the waiting calls are left out.
"""

import os
import queue
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial


class DeviceAdapter:
    def __init__(self, port, build_dir, platform):
        self.device_config = SimpleNamespace(build_dir=Path(build_dir), platform=platform)
        self._serial = serial.Serial(port, timeout=0.1)
        self._lines = queue.Queue()
        self._closed = threading.Event()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        while not self._closed.is_set():
            if line := self._serial.readline().decode(errors="replace").strip():
                self._lines.put(line)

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


@pytest.fixture(scope="session")
def dut():
    device = DeviceAdapter(*(os.environ[f"DUT_{key}"] for key in ("PORT", "BUILD", "PLATFORM")))
    yield device
    device.close()
