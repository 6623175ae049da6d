"""How the simulated pair is set up, and whom it serves."""

from typing import Annotated

from pydantic import Field

from qrig.core.files import Count, Number, Table
from qrig.services.addresses import Address, Port

ALICE, BOB = "sae-alice", "sae-bob"
DEFAULT_PORT = 8014
DEFAULT_PKI = "kme-pki"

KeyRate = Annotated[Number, Field(ge=0, le=1e9)]  # bits a second
StoreSize = Annotated[Count, Field(ge=1, le=1_000_000)]  # keys of 256 bits
Delay = Annotated[Number, Field(ge=0, le=60_000)]  # milliseconds


class KmeSettings(Table):
    bind: Address
    port: Port
    key_rate: KeyRate
    store: StoreSize
    delay_ms: Delay
