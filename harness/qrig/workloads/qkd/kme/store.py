"""The key material that both sides share, and the keys that wait for their slave."""

import os
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import NamedTuple

from qrig.services.json_server.messages import RefusedError

KEY_BITS = 256
NOT_FOUND = "one or more keys specified are not found on KME"  # the standard's words
_LEAST_ROOM_TO_WAIT = 10_000


class _Waiting(NamedTuple):
    master: str
    slave: str
    key: bytes


class KeyStore:
    """Only counts the bits in store: a key is drawn when its master asks for it."""

    def __init__(
        self,
        capacity: int,
        key_rate: float,
        *,
        most_waiting: int | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.capacity, self.key_rate = capacity, key_rate
        self._most_waiting = most_waiting or max(capacity, _LEAST_ROOM_TO_WAIT)
        self._clock = clock
        self._bits, self._counted_at = float(capacity * KEY_BITS), clock()
        self._waiting: OrderedDict[uuid.UUID, _Waiting] = OrderedDict()

    def _refill(self) -> None:
        now = self._clock()
        made = (now - self._counted_at) * self.key_rate
        self._bits, self._counted_at = min(self._bits + made, self.capacity * KEY_BITS), now

    def stored(self) -> int:
        self._refill()
        return int(self._bits // KEY_BITS)

    def issue(self, master: str, slave: str, number: int, size: int) -> dict[uuid.UUID, bytes]:
        self._refill()
        if number * size > self._bits:
            raise RefusedError(
                HTTPStatus.SERVICE_UNAVAILABLE,
                f"not enough key material: {number * size} bits requested, "
                f"{int(self._bits)} of at most {self.capacity * KEY_BITS} stored",
            )
        self._bits -= number * size
        keys = {uuid.uuid4(): os.urandom(size // 8) for _ in range(number)}
        for key_id, key in keys.items():
            self._waiting[key_id] = _Waiting(master, slave, key)
        while len(self._waiting) > self._most_waiting:
            self._waiting.popitem(last=False)
        return keys

    def collect(self, master: str, slave: str, ids: Sequence[uuid.UUID]) -> dict[uuid.UUID, bytes]:
        """All of the keys, or none."""
        if len(set(ids)) < len(ids):
            raise RefusedError(HTTPStatus.BAD_REQUEST, "a key_ID is given twice")
        found = [self._waiting[key_id] for key_id in ids if key_id in self._waiting]
        if any(each.slave != slave for each in found):
            raise RefusedError(
                HTTPStatus.UNAUTHORIZED, "one or more keys specified are not for this SAE"
            )
        if len(found) < len(ids) or any(each.master != master for each in found):
            raise RefusedError(HTTPStatus.BAD_REQUEST, NOT_FOUND)
        return {key_id: self._waiting.pop(key_id).key for key_id in ids}
