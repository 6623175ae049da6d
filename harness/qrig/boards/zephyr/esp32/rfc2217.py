"""An RFC 2217 port that can reset an ESP32 into its ROM loader. As a script, esptool with it.

A devkit holds its chip in reset while RTS alone is asserted. For the loader, DTR must be asserted
and RTS released within the few milliseconds that EN takes to rise. pyserial pauses for 50 or
100 ms between the two, and the chip starts its application instead.
"""

import runpy
import sys
import time

from serial import rfc2217
from serial.urlhandler import protocol_rfc2217

_CONTROL = rfc2217.IAC + rfc2217.SB + rfc2217.COM_PORT_OPTION + rfc2217.SET_CONTROL
_END = rfc2217.IAC + rfc2217.SE
_LINE_CHANGES = (
    *(rfc2217.SET_CONTROL_DTR_ON, rfc2217.SET_CONTROL_DTR_OFF),
    *(rfc2217.SET_CONTROL_RTS_ON, rfc2217.SET_CONTROL_RTS_OFF),
)
# esp_rfc2217_server answers a change with a reset of its own, which needs this long.
_SETTLE_SECONDS = 0.1


class Serial(rfc2217.Serial):
    _held_back = b""

    def rfc2217_set_control(self, value: bytes) -> None:
        """Awaits no confirmation, since not every server gives one."""
        # pyserial's reader compares any that does come with this.
        self._rfc2217_options["control"].value = value  # type: ignore[attr-defined]
        self._held_back += _CONTROL + value + _END
        # It goes in one TCP segment with the change of RTS that follows it.
        if value == rfc2217.SET_CONTROL_DTR_ON and self.rts:
            return
        commands, self._held_back = self._held_back, b""
        self._internal_raw_write(commands)  # type: ignore[attr-defined]
        if value in _LINE_CHANGES:
            time.sleep(_SETTLE_SECONDS)


def is_url(port: str) -> bool:
    return port.lower().startswith("rfc2217://")


def esptool_command(port: str) -> list[str]:
    # -P keeps the esptool.py beside this file from being imported in place of Espressif's.
    return [sys.executable, *(("-P", __file__) if is_url(port) else ("-m", "esptool"))]


if __name__ == "__main__":
    protocol_rfc2217.Serial = Serial  # type: ignore[misc]
    runpy.run_module("esptool", run_name="__main__", alter_sys=True)
