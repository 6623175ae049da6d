"""The commands of the hybrid image."""

import socket
from dataclasses import asdict

from qrig.core.cell import Cell
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError
from qrig.workloads.qkd.sampler.access import Access

_BYTES_PER_LINE = 256
_SLACK_SECONDS = 20


class Alice:
    def __init__(self, agent: Agent, timeout_s: float) -> None:
        self._agent, self._timeout_s = agent, timeout_s
        self._timeout_ms = round(timeout_s * 1000)

    def _load(self, name: str, text: str) -> None:
        __tracebackhide__ = True  # pytest would print the arguments, and one is a private key
        data = text.encode()
        for offset in range(0, len(data), _BYTES_PER_LINE):
            fields = {"text": name, "offset": offset, "hex": data[offset:][:_BYTES_PER_LINE].hex()}
            reply = self._agent.ask("load", fields, _SLACK_SECONDS, repeat_every=2, secret=True)
            if reply["status"] != "ok":
                raise BoardFaultError(reply["status"], f"the board has no room for {name!r}")

    def use_key_manager(self, access: Access, *, reconnects: bool) -> None:
        for name, text in asdict(access).items():
            self._load(f"kme_{name}", text)
        self._agent.tell("kme", reconnect=int(reconnects), timeout_ms=self._timeout_ms)

    def key_manager_status(self) -> dict[str, str]:
        return self._agent.ask("status", {}, self._timeout_s + _SLACK_SECONDS)

    def point(
        self, cell: Cell, address: str, port: int, name: str, ca: str, *, may_fall_back: bool
    ) -> None:
        self._load("ca", ca)
        self._agent.tell(
            "configure",
            address=socket.inet_aton(address).hex(),
            port=port,
            name=name,
            **{key: getattr(cell, key) for key in ("tls", "kex", "sig", "combiner")},
            nodelay=int(bool(cell.nodelay)),
            fallback=int(may_fall_back),
            timeout_ms=self._timeout_ms,
        )

    def connect(self) -> dict[str, str]:
        # The session has one timeout, and each of two calls to the key manager has another.
        return self._agent.ask("hybrid", {}, 3 * self._timeout_s + _SLACK_SECONDS)
