"""What the relay's process is told, and what it answers. Each is one line of JSON."""

from typing import Literal

from pydantic import BaseModel

from qrig.core.networks import Network
from qrig.services.relay.pcap import Address

Direction = Literal["up", "down"]  # up is towards the server


class Course(BaseModel):
    """How datagrams are treated from now on."""

    server: Address
    network: Network
    seed: str
    lose: list[tuple[Direction, int]] = []  # of each client that comes after this
    capture: bool = True


class Order(BaseModel):
    """With nothing set, it only asks for the tally."""

    course: Course | None = None
    rebind: bool = False


class Tally(BaseModel):
    """Since the course was set."""

    delivered: int = 0
    lost: int = 0
    late_us: int = 0  # the most that the relay itself added to a datagram's delay


class Answer(BaseModel):
    port: int = 0
    tally: Tally = Tally()
    error: str | None = None
