"""One direction of one client's path: when each datagram arrives, if it does."""

import random
from collections.abc import Collection

from qrig.core.networks import Network


class Channel:
    """`lose` numbers datagrams, from 0, that are lost whatever the seed."""

    def __init__(
        self, network: Network, seed: str, lose: Collection[int] = (), ip_version: int = 4
    ) -> None:
        self._network, self._lose, self._ip_version = network, lose, ip_version
        # Only random() is used: Python keeps its sequence the same from version to version.
        self._draw = random.Random(seed).random
        self._offered = 0
        self._busy_until = self._last_arrival = 0.0

    def carry(self, now: float, payload: int) -> float | None:
        """The time of arrival, in seconds, of a datagram that is offered now."""
        network = self._network
        # The same draws whatever becomes of it, so that its fate does not shift the next one's.
        swing, overtaken = 2 * self._draw() - 1, self._draw()
        packets = network.packets(payload, self._ip_version)
        losses = [100 * self._draw() < network.loss_percent for _ in packets]
        is_lost = any(losses) or self._offered in self._lose
        self._offered += 1
        # One that is lost has still had its time on the air.
        sending = network.seconds_to_send(payload, self._ip_version)
        self._busy_until = max(now, self._busy_until) + sending
        if is_lost:
            return None
        delay = (network.delay_ms + swing * network.jitter_ms) / 1000
        self._last_arrival = max(self._busy_until + delay, self._last_arrival)
        is_held_back = 100 * overtaken < network.reorder_percent
        return self._last_arrival + is_held_back * network.reorder_ms / 1000
