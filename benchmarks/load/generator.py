"""Running qrig-load, and reading what it reports."""

from dataclasses import dataclass
from pathlib import Path

import pydantic

from qrig.core.algorithms import KEY_EXCHANGES, SIGNATURES
from qrig.core.errors import QrigError
from qrig.core.processes import ToolError, run_tool
from qrig.services.pki import DOMAIN, Pki

# The firmware's default. AES-GCM would favour the builds that use the processor's AES instructions.
CIPHER = "chacha20-poly1305"
_SECONDS_TO_OPEN_AND_CLOSE = 120


@dataclass(frozen=True)
class Algorithms:
    kex: str
    sig: str

    @property
    def server_name(self) -> str:
        return f"{self.sig}.{DOMAIN}"

    def __str__(self) -> str:
        return f"{KEY_EXCHANGES[self.kex].label} + {SIGNATURES[self.sig].label}"


@dataclass(frozen=True)
class Target:
    """A running server."""

    pid: int
    port: int
    request: tuple[str, ...] = ()  # qrig-load's options, unless it is to ask for entropy


class Tally(pydantic.BaseModel):
    sessions: int
    open_at_end: int
    handshakes: int
    requests: int
    retransmissions: int
    errors: dict[str, int]
    first_error: str | None
    group: str | None
    signature: str | None
    cipher: str | None
    held_from: float
    held_until: float


@dataclass(frozen=True)
class Generator:
    program: Path
    pki: Pki

    def run(
        self,
        target: Target,
        algorithms: Algorithms,
        sessions: int,
        seconds: float,
        *,
        churn: bool = False,
    ) -> Tally:
        """Sessions that fail are in the tally. Other algorithms than those asked for raise."""
        command = [
            *(str(self.program), f"--port={target.port}", *target.request),
            *(f"--group={algorithms.kex}", f"--cipher={CIPHER}"),
            *(f"--name={algorithms.server_name}", f"--ca={self.pki.folder / 'ca.pem'}"),
            *(f"--sessions={sessions}", f"--seconds={seconds}", *(["--churn"] if churn else [])),
        ]
        try:
            output = run_tool(command, seconds=seconds + _SECONDS_TO_OPEN_AND_CLOSE)
        except ToolError as error:
            if not error.output.startswith("{"):
                raise
            output = error.output.partition("\n")[0]
        tally = Tally.model_validate_json(output)
        negotiated = (tally.group, tally.signature, tally.cipher)
        if tally.handshakes and negotiated != (algorithms.kex, algorithms.sig, CIPHER):
            raise QrigError(f"asked for {algorithms} and negotiated {negotiated}")
        return tally
