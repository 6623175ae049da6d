"""Starting a relay, and steering it."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from qrig.core.errors import QrigError
from qrig.core.networks import Network
from qrig.core.processes import Child
from qrig.services.addresses import LOOPBACK
from qrig.services.relay.messages import Answer, Course, Direction, Order, Tally
from qrig.services.relay.pcap import Address

_ANSWER_SECONDS = 30
MOST_CLIENTS = 512


class Relay:
    """It forwards nothing until `lead_to` is called. For one thread at a time."""

    def __init__(self, child: Child, address: str) -> None:
        self._child = child
        self.address, self.port = address, self._hear().port

    def lead_to(
        self,
        server: Address,
        network: Network,
        seed: object = 0,
        *,
        lose: Sequence[tuple[Direction, int]] = (),
        capture: bool = True,
    ) -> None:
        """Starts the draws and the tally anew. `lose` holds pairs such as ("up", 0), for the first
        datagram of each new client."""
        course = Course(
            server=server, network=network, seed=str(seed), lose=list(lose), capture=capture
        )
        self._ask(Order(course=course))

    def rebind(self) -> None:
        """From now on the server sees every client at a new source port."""
        self._ask(Order(rebind=True))

    def tally(self) -> Tally:
        return self._ask(Order()).tally

    def check(self) -> None:
        """Raises if the relay has stopped."""
        if self._child.ending():
            self._hear()

    def _ask(self, order: Order) -> Answer:
        self._child.write(order.model_dump_json().encode() + b"\n")
        return self._hear()

    def _hear(self) -> Answer:
        try:
            answer = Answer.model_validate_json(self._child.read_line(_ANSWER_SECONDS))
        except EOFError as ending:
            raise QrigError(f"the relay {ending}") from None
        if answer.error:
            raise QrigError(f"the relay stopped: {answer.error}")
        return answer


@contextlib.contextmanager
def running_relay(
    bind: str = LOOPBACK,
    port: int = 0,
    *,
    pcap: Path | None = None,
    most_clients: int = MOST_CLIENTS,
) -> Iterator[Relay]:
    """`pcap` must not exist yet. Beyond `most_clients`, the longest silent one is forgotten."""
    child = Child.of_module("qrig.services.relay", [bind, str(port), str(most_clients), pcap or ""])
    try:
        yield Relay(child, bind)
    finally:
        child.stop(patience=1)
