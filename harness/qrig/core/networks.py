"""What the relay does to a path. docs/networks.md defines each setting."""

from typing import Annotated, Self

import pydantic
from pydantic import Field

from qrig.core.files import Count, Number, Table

NO_RELAY = "none"
UDP_HEADER = 8
# By the version of IP.
IP_HEADERS = {4: 20, 6: 40}
_FRAGMENT_HEADERS = {4: 0, 6: 8}
_LEAST_IPV6_MTU = 1280

Milliseconds = Annotated[Number, Field(ge=0, le=60_000)]
Percent = Annotated[Number, Field(ge=0, le=100)]


class Network(Table):
    """Every setting applies to each direction by itself, so a round trip takes the delay twice."""

    delay_ms: Milliseconds = 0
    jitter_ms: Milliseconds = 0
    loss_percent: Percent = 0
    reorder_percent: Percent = 0
    reorder_ms: Annotated[Milliseconds, Field(gt=0)] = 10
    rate_mbit: Annotated[Number, Field(ge=0.001, le=100_000)] | None = None
    mtu: Annotated[Count, Field(ge=68, le=65_535)] = 1500  # of an IP packet

    @pydantic.model_validator(mode="after")
    def _never_early(self) -> Self:
        if self.jitter_ms > self.delay_ms:
            raise ValueError(
                "jitter_ms is added to delay_ms or taken from it, so it cannot be more."
            )
        return self

    def packets(self, payload: int, version: int = 4) -> list[int]:
        """The sizes of the IP packets that carry a UDP payload."""
        left, sizes, header = payload + UDP_HEADER, [], IP_HEADERS[version]
        mtu = max(self.mtu, _LEAST_IPV6_MTU) if version == 6 else self.mtu
        if left + header > mtu:
            header += _FRAGMENT_HEADERS[version]
        while left + header > mtu:
            carried = (mtu - header) // 8 * 8  # fragment offsets count in eights
            sizes.append(carried + header)
            left -= carried
        return [*sizes, left + header]

    def seconds_to_send(self, payload: int, version: int = 4) -> float:
        bits = 8 * sum(self.packets(payload, version))
        return bits / (self.rate_mbit * 1e6) if self.rate_mbit else 0


# The figures of libcoap-pqc-bench's scenarios.
SHIPPED = {
    "smart-home": Network(delay_ms=5, jitter_ms=1, loss_percent=0.1, rate_mbit=10),
    "smart-factory": Network(delay_ms=20, jitter_ms=5, loss_percent=1, rate_mbit=50),
    "public-transport": Network(delay_ms=50, jitter_ms=10, loss_percent=2, rate_mbit=5),
}
