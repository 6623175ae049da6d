"""The conversation with the agent during one boot."""

import time
from collections.abc import Mapping
from typing import IO

from qrig.boards import lines
from qrig.boards.target import Console
from qrig.common.errors import QrigError

_PROTOCOL = "1"
_SETUP_SECONDS = 20
_ATTEMPTS = 4
_CA_BYTES_PER_LINE = 256
_LONGEST_LINE = 4096


class BoardFaultError(QrigError):
    """This boot is over. `status` is what the sample in progress is recorded as."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


class Agent:
    def __init__(self, console: Console, log: IO[bytes]) -> None:
        self._console = console
        self._log = log
        self._received = b""
        self._sequence = 0
        self._ca = b""
        self.greeting: dict[str, str] = {}

    def start(self, build_id: str) -> None:
        """Makes sure that the board runs the expected image, and tells it the date."""
        greeting = self.ask("hello", {}, _SETUP_SECONDS)
        if (greeting.get("protocol"), greeting.get("build")) != (_PROTOCOL, build_id):
            raise BoardFaultError(
                "wrong-image", f"the board runs build {greeting.get('build')}, not {build_id}"
            )
        self.greeting = greeting
        self.tell("time", unix=int(time.time()))

    def load_ca(self, certificate: bytes) -> None:
        if certificate != self._ca:
            for offset in range(0, len(certificate), _CA_BYTES_PER_LINE):
                piece = certificate[offset : offset + _CA_BYTES_PER_LINE]
                self.tell("ca", offset=offset, hex=piece.hex())
            self._ca = certificate

    def tell(self, verb: str, **arguments: object) -> None:
        """A set-up command, which must succeed."""
        status = self.ask(verb, arguments, _SETUP_SECONDS)["status"]
        if status != "ok":
            raise BoardFaultError(status, f"the board refused the command {verb!r}: {status}")

    def ask(self, verb: str, arguments: Mapping[str, object], seconds: float) -> dict[str, str]:
        """Sends a command and returns the reply's fields.

        A damaged line is asked for again under the same number, which the agent answers without
        running the command twice. Silence is not: that would be traffic inside a timed span.
        """
        self._sequence += 1
        command = lines.encode(self._sequence, verb, arguments)
        deadline = time.monotonic() + seconds
        for _ in range(_ATTEMPTS):
            self._log.write(b"> " + command)
            self._console.write(command)
            if (fields := self._await_reply(verb, seconds, deadline)) is not None:
                return fields
        raise BoardFaultError("garbled", f"{verb!r} was garbled {_ATTEMPTS} times on the console")

    def _await_reply(self, verb: str, seconds: float, deadline: float) -> dict[str, str] | None:
        while (raw := self._read_line(deadline)) is not None:
            line = lines.decode(raw)
            if line is None:
                if raw.startswith(b"@"):
                    return None
            elif line.word == "garbled":
                return None
            elif line.word == "hello" and self.greeting:
                raise BoardFaultError("crash", f"the board rebooted during {verb!r}")
            elif line.sequence == self._sequence:
                return line.fields
        raise BoardFaultError("no-answer", f"the board did not answer {verb!r} in {seconds:g} s")

    def _read_line(self, deadline: float) -> bytes | None:
        while b"\n" not in self._received:
            if time.monotonic() >= deadline:
                return None
            try:
                self._received = self._received[-_LONGEST_LINE:] + self._console.read(deadline)
            except EOFError as ending:
                raise BoardFaultError("crash", f"the board {ending}; see its log") from None
        raw, _, self._received = self._received.partition(b"\n")
        self._log.write(b"< " + raw + b"\n")
        return raw
