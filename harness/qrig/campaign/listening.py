"""A rig file's [server], as far as every workload's servers share it: where boards find them."""

import ipaddress
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field

from qrig.core import files
from qrig.core.errors import InputError
from qrig.core.files import Table
from qrig.device.target import BoardSettings
from qrig.services import addresses
from qrig.services.addresses import LOOPBACK, Address


class Listening(Table):
    bind: Address = LOOPBACK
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
        """The address that the boards connect to."""
        if self.elsewhere:
            return addresses.resolve(self.elsewhere, "server.url")
        listens_everywhere = ipaddress.ip_address(self.bind).is_unspecified
        if not addresses.is_own(self.bind):
            mine = ", ".join([*addresses.own_addresses(), LOOPBACK])
            raise InputError(f"server.bind: {self.bind} is not this machine's. It has {mine}.")
        if self.address is None:
            return addresses.loopback_like(self.bind) if listens_everywhere else self.bind
        address = addresses.resolve(self.address, "server.address")
        # Listening on :: covers IPv4 too.
        if address != self.bind and not (
            listens_everywhere and (":" in self.bind or "." in address)
        ):
            raise InputError(
                f"server.address is {address}, but the server listens only on {self.bind}. "
                f'Set server.bind to "{address}" or "{"::" if ":" in address else "0.0.0.0"}".'
            )
        return address

    def check_reachable(self, boards: Mapping[str, BoardSettings]) -> None:
        """Refuses an address that a real board would take for its own."""
        address = self.resolve()
        for board in boards.values():
            board.kind.address_to_reach(address)
        real = [name for name, board in boards.items() if board.kind.is_elsewhere(board)]
        if real and ipaddress.ip_address(address).is_loopback:
            is_everywhere = ipaddress.ip_address(self.bind).is_unspecified
            key = "url" if self.elsewhere else "address" if is_everywhere else "bind"
            mine = " or ".join(addresses.own_addresses())
            way = "from another machine" if boards[real[0]].kind.is_remote else "over Wi-Fi"
            raise InputError(
                f"the server's address is loopback, which {real[0]} cannot reach {way}. Under "
                f"[server], set `{key}` to an address on the boards' network"
                + (f", such as this machine's {mine}." if mine else ".")
            )
