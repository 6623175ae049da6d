"""The commands of a primitives image, for one algorithm."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError
from qrig.runner.bursts import STACK_OVERFLOW
from qrig.workloads.primitives import algorithms as primitives

_BYTES_PER_LINE = 256
_SLACK_SECONDS = 20
# Rejection sampling makes some operations many times slower than the slowest so far.
_PATIENCE = 30


class StoppedError(Exception):
    """A step did not succeed. `op` is the operation at fault, if one is."""

    def __init__(self, status: str, op: str | None = None, cause: str = "") -> None:
        super().__init__(cause or status)
        self.status, self.op, self.cause = status, op, cause


@dataclass
class History:
    """What earlier boots of one image on one board have shown."""

    checks: dict[tuple[str, str], str | StoppedError] = field(default_factory=dict)
    slowest_s: dict[tuple[str, ...], float] = field(default_factory=dict)


class Buffer(NamedTuple):
    """A buffer on the board, from an offset to its end."""

    name: str
    offset: int = 0


class Bench:
    def __init__(
        self, agent: Agent, algorithm: str, implementation: str, seen: History, limit_s: float
    ) -> None:
        self.algorithm, self.implementation = algorithm, implementation
        self.primitive = primitives.PRIMITIVES[algorithm]
        self._agent, self._seen, self._limit_s = agent, seen, limit_s
        self.op_in_progress: str | None = None
        self.busy_since = time.monotonic()
        self.has_overflowed = False

    def choose(self) -> None:
        """Starts afresh: empty buffers, and no seed."""
        name = self.primitive.label if self.implementation == primitives.LIBOQS else self.algorithm
        if (status := self._agent.query("choose", algorithm=name)["status"]) != "ok":
            raise StoppedError(status)

    def compute(
        self, verb: str, op: str, count: int, arguments: Mapping[str, object]
    ) -> dict[str, str]:
        """A command that runs `op` `count` times. Nothing is known of the first one's length."""
        key, seconds = (self.algorithm, verb, op), self._limit_s
        if (slowest := self._seen.slowest_s.get(key)) is not None:
            seconds = min(seconds, _PATIENCE * slowest + _SLACK_SECONDS) + 2 * count * slowest
        self.busy_since, self.op_in_progress = time.monotonic(), op
        reply = self._agent.ask(verb, arguments, seconds)
        self.op_in_progress = None
        self.has_overflowed |= reply["status"] == STACK_OVERFLOW
        if reply["status"] == "ok":
            each = (time.monotonic() - self.busy_since) / count
            self._seen.slowest_s[key] = max(slowest or 0, each)
        return reply

    def succeeds(self, op: str) -> bool:
        status = self.compute("run", op, 1, {"op": op})["status"]
        if status not in ("ok", "operation-failed"):
            raise StoppedError(status, op)
        return status == "ok"

    def run(self, *ops: str) -> None:
        for op in ops:
            if not self.succeeds(op):
                raise StoppedError("operation-failed", op, f"{op} reported an error")

    def seed(self, seed: bytes) -> None:
        self._agent.tell("seed", hex=seed.hex())

    def put(self, **buffers: bytes) -> None:
        for name, data in buffers.items():
            for offset in range(0, len(data), _BYTES_PER_LINE):
                piece = data[offset : offset + _BYTES_PER_LINE]
                self._agent.tell("put", buffer=name, offset=offset, hex=piece.hex())

    def _piece(self, name: str, offset: int) -> tuple[int, bytes]:
        reply = self._agent.query("get", buffer=name, offset=offset)
        if reply["status"] != "ok":
            raise BoardFaultError(reply["status"], f"the board would not show the buffer {name!r}")
        return int(reply["length"]), bytes.fromhex(reply["hex"])

    def length(self, name: str) -> int:
        return self._piece(name, 0)[0]

    def get(self, name: str) -> bytes:
        length, data = self._piece(name, 0)
        while len(data) < length:
            data += self._piece(name, len(data))[1]
        return data

    def digest(self, parts: Iterable[str | Buffer]) -> str:
        """The SHA-256 of this text, with each buffer filled in as capital hex."""
        for part in parts:
            if isinstance(part, Buffer):
                self._agent.tell("absorb", buffer=part.name, offset=part.offset)
            else:
                self._agent.tell("absorb", hex=part.encode().hex())
        return self._agent.query("digest").get("hex", "")
