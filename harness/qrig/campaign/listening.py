"""A rig file's [server], as far as every workload's servers share it: where boards find them."""

import ipaddress
import socket
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field

from qrig.core import files
from qrig.core.errors import InputError
from qrig.core.files import Table
from qrig.core.names import normalize
from qrig.device.target import BoardSettings
from qrig.services import addresses
from qrig.services.addresses import LOOPBACK


def _ipv4(text: str) -> str:
    try:
        is_local = normalize(text) == "localhost"
        return LOOPBACK if is_local else str(ipaddress.IPv4Address(text.strip()))
    except ValueError:
        raise ValueError(f"give an IPv4 address, such as {LOOPBACK} or 0.0.0.0.") from None


IPv4 = Annotated[str, AfterValidator(_ipv4)]


def _resolve(key: str, host: str) -> str:
    try:
        return socket.gethostbyname(host)
    except (OSError, UnicodeError) as error:
        raise InputError(f"server.{key}: cannot resolve {host!r} to IPv4: {error}") from error


class Listening(Table):
    bind: IPv4 = LOOPBACK
    address: Annotated[str, Field(max_length=253), AfterValidator(files.printable)] | None = None

    @property
    def elsewhere(self) -> str | None:
        """The host of a server that is running already, if `url` names one."""
        return None

    @property
    def fixes_ports(self) -> bool:
        """Whether only one run at a time can start its servers."""
        return False

    def stored(self) -> dict[str, object]:
        return self.model_dump(exclude_none=True)

    def resolve(self) -> str:
        """The IPv4 address that the boards connect to."""
        if self.elsewhere:
            return _resolve("url", self.elsewhere)
        listens_everywhere = ipaddress.ip_address(self.bind).is_unspecified
        if not addresses.is_own(self.bind):
            mine = ", ".join([*addresses.own_addresses(), LOOPBACK])
            raise InputError(f"server.bind: {self.bind} is not this machine's. It has {mine}.")
        if self.address is None:
            return LOOPBACK if listens_everywhere else self.bind
        address = _resolve("address", self.address)
        if not listens_everywhere and address != self.bind:
            raise InputError(
                f"server.address is {address}, but the server listens only on {self.bind}. "
                f'Set server.bind to "{address}" or "0.0.0.0".'
            )
        return address

    def check_reachable(self, boards: Mapping[str, BoardSettings]) -> None:
        """Refuses an address that a real board would take for its own."""
        address = self.resolve()
        for board in boards.values():
            board.kind.address_to_reach(address)
        real = [name for name, board in boards.items() if board.kind.is_elsewhere(board)]
        if real and ipaddress.ip_address(address).is_loopback:
            key = "url" if self.elsewhere else "address" if self.bind == "0.0.0.0" else "bind"
            mine = " or ".join(addresses.own_addresses())
            way = "from another machine" if boards[real[0]].kind.is_remote else "over Wi-Fi"
            raise InputError(
                f"the server's address is loopback, which {real[0]} cannot reach {way}. Under "
                f"[server], set `{key}` to an address on the boards' network"
                + (f", such as this machine's {mine}." if mine else ".")
            )
