"""Wi-Fi credentials from the environment, and a board's link."""

import os
import string
from dataclasses import dataclass, field

from qrig.core import threads
from qrig.core.errors import InputError
from qrig.core.processes import PASSWORD_VARIABLE
from qrig.device import seal
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError

SSID_VARIABLE = "QRIG_WIFI_SSID"
_JOIN_SECONDS = 30
_JOINS = 4
_LONGEST_PASSWORD = 64
_NO_IPV6 = "it joined, but no router gave it an IPv6 address, which the server's needs"
# By QR_JOIN_* in targets/runtime/include/qrig/network.h.
_CAUSES = {
    "1": (
        f"it was refused, or the network was not found. Check {SSID_VARIABLE} and "
        f"{PASSWORD_VARIABLE}, and that the network is open or WPA2, on 2.4 GHz"
    ),
    "2": f"the password in {PASSWORD_VARIABLE} was refused",
    "3": f"the network in {SSID_VARIABLE} was not found. ESP32 boards use 2.4 GHz only",
    "4": f"it had not joined after {_JOIN_SECONDS} s",
    "5": "it joined, but DHCP gave it no address",
    "6": _NO_IPV6,
}


@dataclass(frozen=True)
class Network:
    ssid: bytes
    password: bytes = field(repr=False)


# A board with a cable has nothing to join, and only waits for an address.
WIRED = Network(b"", b"")


def network_from_environment(default_ssid: str = "") -> Network:
    """With no password, the network is an open one."""
    __tracebackhide__ = True
    # A value read from a file that was saved on Windows ends in a carriage return.
    ssid, password = (
        os.fsencode(os.environ.get(name, "")).rstrip(b"\r\n")
        for name in (SSID_VARIABLE, PASSWORD_VARIABLE)
    )
    ssid = ssid or default_ssid.encode()
    if not ssid:
        raise InputError(
            f"set {SSID_VARIABLE} and {PASSWORD_VARIABLE} to the boards' Wi-Fi network."
        )
    if len(ssid) > 32:
        raise InputError(f"{SSID_VARIABLE} has {len(ssid)} bytes. A network's name has up to 32.")
    is_raw_key = len(password) == 64 and set(password) <= set(string.hexdigits.encode())
    if password and not is_raw_key and not 8 <= len(password) <= 63:
        raise InputError(f"{PASSWORD_VARIABLE} must have 8 to 63 characters, or 64 hex digits.")
    return Network(ssid, password)


@dataclass(frozen=True)
class LinkState:
    """A wired link has no signal, channel or power save."""

    address: str
    rssi_dbm: int | None
    channel: int | None
    power_save: bool | None
    joins: int


def read_link(agent: Agent) -> LinkState | None:
    """None while it is down."""
    reply = agent.query("link")
    if reply["status"] != "ok":
        return None
    if "rssi_dbm" not in reply:
        return LinkState(reply["address"], None, None, None, int(reply["joins"]))
    return LinkState(
        reply["address"],
        int(reply["rssi_dbm"]),
        int(reply["channel"]),
        reply["power_save"] == "1",
        int(reply["joins"]),
    )


def _why_not_joined(network: Network, reply: dict[str, str]) -> str:
    if _CAUSES.get(reply.get("detail", "")) == _NO_IPV6:
        return f"the board has no way to the server: {_NO_IPV6}"
    if network != WIRED:
        cause = _CAUSES.get(reply.get("detail", ""), reply["status"])
        return f"the board could not join Wi-Fi: {cause}"
    if reply["status"] == "bad-argument":
        return "the board's image has no wired interface"
    return f"the board's wired interface got no address from DHCP in {_JOIN_SECONDS} s"


def _credentials(agent: Agent, network: Network) -> dict[str, str]:
    """Good for one command. The padding hides the password's length."""
    __tracebackhide__ = True
    if network == WIRED:
        return {}
    padded = network.password.ljust(_LONGEST_PASSWORD, b"\0")
    sealed = seal.seal(seal.fresh_key(agent), seal.Purpose.WIFI_PASSWORD, padded)
    return {"ssid": network.ssid.hex(), "sealed": sealed.hex()}


def join(agent: Agent, network: Network, *, power_save: bool) -> LinkState:
    __tracebackhide__ = True
    agent.transcript.hide(network.password)
    options = {"power_save": int(power_save), "timeout_ms": _JOIN_SECONDS * 1000}
    # The radio can know of a lost link before the board's own bookkeeping does.
    for _ in range(_JOINS):
        arguments = {**_credentials(agent, network), **options}
        reply = agent.ask("wifi", arguments, _JOIN_SECONDS + 10, secret=True)
        if reply["status"] != "ok":
            raise BoardFaultError("no-wifi", _why_not_joined(network, reply))
        if link := read_link(agent):
            return link
        threads.sleep(0.5)
    raise BoardFaultError("no-wifi", "the board lost its link each time that it had joined")
