"""A board's serial port, local or remote, which may vanish and come back."""

import contextlib
import errno
import fcntl
import grp
import os
import struct
import threading
import time
import warnings
from typing import cast

import serial

from qrig.boards.zephyr.esp32 import rfc2217, usb
from qrig.boards.zephyr.esp32.holders import holders
from qrig.boards.zephyr.esp32.locks import BusyError
from qrig.core import threads
from qrig.device.faults import BoardUnusableError

DEFAULT_BAUD = 115_200
_RETURN_SECONDS = 15
_WRITE_SECONDS = 5
_RESET_SECONDS = 0.1
_TIOCGEXCL = 0x80045440
_filtering_warnings = threading.Lock()


class PortLostError(EOFError):
    """An open port stopped working."""


def _busy(path: str, owners: list[str]) -> BusyError:
    return BusyError(
        f"{path} is held by {', '.join(owners) or 'another program'}. Close that first"
    )


def check_access(path: str) -> None:
    """Explains why a local port cannot be had, without opening it: that can reset a board."""
    if not os.path.exists(path):
        present = ", ".join(port.lasting_name or port.device for port in usb.board_ports())
        hint = (
            f"These look like boards: {present}" if present else "Check the cable: some only charge"
        )
        raise BoardUnusableError(f"there is no port {path}. {hint}")
    if not os.access(path, os.R_OK | os.W_OK):
        number = os.stat(path).st_gid
        group = next((each.gr_name for each in grp.getgrall() if each.gr_gid == number), number)
        raise BoardUnusableError(
            f"no permission to use {path}. Join the group {group} "
            f"(sudo usermod -aG {group} $USER), then log in again"
        )
    if owners := holders(path):
        raise _busy(path, owners)


class Port:
    """A console. It is opened once and stays open, except while esptool needs it."""

    def __init__(self, name: str, baud: int | None) -> None:
        self.name = name
        self._baud = baud or DEFAULT_BAUD
        self._serial: serial.Serial | None = None
        self.is_local = "://" not in name
        self._usb = usb.behind(name) if self.is_local else None
        self._was_unique = bool(self._usb and self._usb.is_unique_among(usb.usb_ports()))

    @property
    def identity(self) -> str:
        """The same under every name that the port has or will have."""
        if self._usb and self._usb.location:
            return f"usb {self._usb.location}"
        return os.path.realpath(self.name) if self.is_local else self.name.partition("?")[0]

    @property
    def is_on_the_chip(self) -> bool:
        return bool(self._usb and self._usb.adapter == usb.ON_THE_CHIP)

    @property
    def is_open(self) -> bool:
        return self._serial is not None

    def _present_name(self) -> str | None:
        if self._usb:
            found = usb.find_again(self._usb, was_unique=self._was_unique)
            return found.device if found else None
        return self.name if not self.is_local or os.path.exists(self.name) else None

    def await_name(self) -> str:
        """What the port is called now. Waits for one that is away."""
        deadline = time.monotonic() + _RETURN_SECONDS
        while (name := self._present_name()) is None:
            if time.monotonic() > deadline:
                raise BoardUnusableError(
                    f"{self.name} vanished, and had not come back after {_RETURN_SECONDS} s"
                )
            threads.sleep(threads.NAP_SECONDS)
        return name

    def _connect(self, name: str) -> serial.Serial:
        # The lines start asserted, as the kernel leaves them. Releasing RTS and then DTR is the one
        # order that resets no board.
        if rfc2217.is_url(name):
            # The stubs know only the local class, whose interface this one shares.
            link = cast(serial.Serial, rfc2217.Serial())
            link.port = name
        else:
            link = serial.serial_for_url(name, do_not_open=True)
        link.baudrate, link.timeout = self._baud, threads.NAP_SECONDS
        if self.is_local:
            link.exclusive, link.write_timeout = True, _WRITE_SECONDS
            link.open()
        else:
            # pyserial 3.5 starts its reader in a deprecated way. Filters are shared by all threads.
            with _filtering_warnings, warnings.catch_warnings():
                warnings.filterwarnings("ignore", category=DeprecationWarning, module="serial")
                link.open()
        try:
            # Root may open a port that screen or minicom has made exclusive.
            if self.is_local and struct.unpack("i", fcntl.ioctl(link, _TIOCGEXCL, bytes(4)))[0]:
                raise OSError(errno.EBUSY, "in exclusive use")
            self._set_lines(link, rts=False, dtr=False)
        except BaseException:
            link.close()
            raise
        return link

    def open(self, *, patience: float = 3) -> None:
        """A port that has just appeared may refuse at first, while udev sets its permissions."""
        self.close()
        name = self.await_name()
        deadline = time.monotonic() + patience
        while self._serial is None:
            try:
                self._serial = self._connect(name)
            except (OSError, ValueError) as error:
                if getattr(error, "errno", None) in (errno.EAGAIN, errno.EBUSY):
                    raise _busy(name, holders(name, with_servers=True)) from error
                if time.monotonic() >= deadline:
                    if self.is_local:
                        check_access(name)
                    raise BoardUnusableError(f"cannot open {name}: {error}") from error
                threads.sleep(3 * threads.NAP_SECONDS)
                name = self.await_name()

    def close(self) -> None:
        link, self._serial = self._serial, None
        if link is not None:
            with contextlib.suppress(OSError):
                link.close()

    @staticmethod
    def _set_lines(link: serial.Serial, **levels: bool) -> bool:
        """False if the port has no such lines."""
        try:
            for line, level in levels.items():
                setattr(link, line, level)
        except OSError as error:
            if error.errno in (errno.ENOTTY, errno.EINVAL):
                return False
            raise
        return not str(link.port).startswith("socket://")

    def _lost(self, error: Exception) -> PortLostError:
        self.close()
        return PortLostError(f"lost its port {self.name} ({error})")

    def _link(self) -> serial.Serial:
        if self._serial is None:
            raise PortLostError(f"lost its port {self.name}")
        return self._serial

    def pulse_reset(self) -> bytes | None:
        """Resets into the application: EN low through RTS, with the boot pin left high by DTR.

        Returns the output left over from the boot before, or None if the port has no such lines.
        """
        try:
            if not self._set_lines(self._link(), dtr=False, rts=True):
                return None
            try:
                time.sleep(_RESET_SECONDS)
                return self.drain()
            finally:
                self._set_lines(self._link(), rts=False)
        except (OSError, ValueError) as error:
            raise self._lost(error) from error

    def drain(self) -> bytes:
        try:
            link = self._link()
            return link.read(link.in_waiting)
        except OSError as error:
            raise self._lost(error) from error

    def write(self, data: bytes) -> None:
        try:
            self._link().write(data)
        except OSError as error:
            raise self._lost(error) from error

    def read(self, deadline: float) -> bytes:
        # Changing the port's timeout would renegotiate a remote port, so it stays short instead.
        try:
            while time.monotonic() < deadline:
                threads.check()
                if first := self._link().read(1):
                    return first + self.drain()
        except OSError as error:
            raise self._lost(error) from error
        return b""
