"""How the simulated pair is set up, and whom it serves."""

from typing import Annotated

from pydantic import Field

from qrig.core.files import Count, Number, Table
from qrig.services.addresses import LOOPBACK, Address, Port
from qrig.workloads.qkd.dimensions import DEFAULT_KEY_RATE, DEFAULT_STORE

ALICE, BOB = "sae-alice", "sae-bob"
DEFAULT_PORT = 8014
DEFAULT_PKI = "kme-pki"

KeyRate = Annotated[Number, Field(ge=0, le=1e9)]  # bits a second
StoreSize = Annotated[Count, Field(ge=1, le=1_000_000)]  # keys of 256 bits
Delay = Annotated[Number, Field(ge=0, le=60_000)]  # milliseconds


class KmeSettings(Table):
    bind: Address = LOOPBACK
    port: Port = 0
    key_rate: KeyRate = DEFAULT_KEY_RATE
    store: StoreSize = DEFAULT_STORE
    delay_ms: Delay = 0
