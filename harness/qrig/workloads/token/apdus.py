"""ISO 7816-4 over the agent's console: chaining, status words, and what each command cost."""

import enum
from collections import Counter
from dataclasses import dataclass, field

from qrig.core.errors import QrigError
from qrig.device import seal
from qrig.device.agent import Agent
from qrig.device.faults import BoardUnusableError

OK, WRONG_CODE, BLOCKED, NO_ROOM, NO_ENTROPY = 0x9000, 0x63C0, 0x6983, 0x6A84, 0x6400
NOT_NOW, NOT_FOUND, STORAGE_FAILED = 0x6985, 0x6A88, 0x6581
_MORE, _CHAINING, _GET_RESPONSE = 0x61, 0x10, 0xC0
_MOST_DATA, _MOST_PIECES = 255, 64
# Room for an APDU with two of the longest codes.
_SEALED_BYTES = 160
# Falcon's key generation can take minutes on a microcontroller.
_SECONDS = 900
_MEANINGS = {
    NO_ENTROPY: "the board's pool has too little entropy to make a key",
    STORAGE_FAILED: "the token's storage is damaged, or cannot be written",
    0x6982: "the token is locked",
    NOT_NOW: "the token is not initialised. Run `qrig token init`",
    NO_ROOM: "the board has too little memory for that. Raise its `heap` in the rig file",
    NOT_FOUND: "the token has no key or no certificate. Run `qrig token issue`",
}
_TOTALS, _PEAKS = ("time_ns", "instructions"), ("heap_peak", "heap_needed", "stack_peak")


class Sealing(enum.Enum):
    """Of the APDUs that carry a code."""

    NEVER = enum.auto()
    IF_ABLE = enum.auto()
    ALWAYS = enum.auto()


class CardError(QrigError):
    def __init__(self, word: int, message: str | None = None) -> None:
        super().__init__(message or _MEANINGS.get(word, f"the token answered {word:04X}"))
        self.word = word


@dataclass
class Cost:
    """Of some APDUs, as the board measured them."""

    totals: Counter[str] = field(default_factory=Counter)
    peaks: Counter[str] = field(default_factory=Counter)

    def __or__(self, other: "Cost") -> "Cost":
        return Cost(
            self.totals + other.totals, Counter({**self.peaks, **(self.peaks | other.peaks)})
        )


class ApduLink:
    def __init__(self, agent: Agent, sealing: Sealing) -> None:
        self._agent, self._sealing = agent, sealing
        self._cost = Cost()
        self._waiting: int | None = None  # the low byte of a 61xx

    def take_cost(self) -> Cost:
        """Since the last call."""
        cost, self._cost = self._cost, Cost()
        return cost

    def _arguments(self, apdu: bytes, *, secret: bool) -> dict[str, str]:
        __tracebackhide__ = True
        if not secret or self._sealing is Sealing.NEVER:
            return {"hex": apdu.hex()}
        try:
            key = seal.fresh_key(self._agent, "code")
        except BoardUnusableError as error:
            if self._sealing is Sealing.IF_ABLE:
                return {"hex": apdu.hex()}
            raise QrigError(
                f"the board's port is remote, and {error}. On a local port a code needs no seal."
            ) from None
        padded = (bytes([len(apdu)]) + apdu).ljust(_SEALED_BYTES, b"\0")
        return {"sealed": seal.seal(key, seal.Purpose.TOKEN_COMMAND, padded).hex()}

    def exchange(self, apdu: bytes, *, secret: bool = False) -> tuple[bytes, int]:
        """One APDU's data and status word."""
        __tracebackhide__ = True  # pytest would print the arguments, and one may be a PIN
        arguments = self._arguments(apdu, secret=secret)
        reply = self._agent.ask("apdu", arguments, _SECONDS, secret=secret)
        if reply["status"] != "ok":
            raise QrigError(f"the board did not take the command: {reply['status']}")
        response = bytes.fromhex(reply["hex"])
        self._cost.totals.update({key: int(reply[key]) for key in _TOTALS if key in reply})
        self._cost.totals.update(apdus=1, tx_bytes=len(apdu), rx_bytes=len(response))
        for key in filter(reply.__contains__, _PEAKS):
            self._cost.peaks[key] = max(self._cost.peaks[key], int(reply[key]))
        return response[:-2], int.from_bytes(response[-2:])

    def _checked(self, apdu: bytes, *, secret: bool = False) -> bytes:
        __tracebackhide__ = True
        data, word = self.exchange(apdu, secret=secret)
        self._waiting = word & 0xFF if word >> 8 == _MORE else None
        if word != OK and self._waiting is None:
            raise CardError(word)
        return data

    def begin(
        self, instruction: int, parameters: int, data: bytes = b"", *, secret: bool = False
    ) -> bytes:
        """Sends a command, chained if it must be, and gives the first piece of its answer."""
        __tracebackhide__ = True
        header = bytes([instruction]) + parameters.to_bytes(2)
        *earlier, last = [data[at:][:_MOST_DATA] for at in range(0, len(data), _MOST_DATA)] or [b""]
        for piece in earlier:
            self._checked(bytes([_CHAINING]) + header + bytes([len(piece)]) + piece, secret=secret)
        body = bytes([len(last)]) + last if last else b""
        return self._checked(b"\0" + header + body + b"\0", secret=secret)

    def rest(self) -> bytes:
        """Of the answer that `begin` started."""
        data = b""
        for _ in range(_MOST_PIECES):
            if self._waiting is None:
                return data
            data += self._checked(bytes([0, _GET_RESPONSE, 0, 0, self._waiting]))
        raise QrigError("the token's answer has no end")

    def command(
        self, instruction: int, parameters: int, data: bytes = b"", *, secret: bool = False
    ) -> bytes:
        __tracebackhide__ = True
        return self.begin(instruction, parameters, data, secret=secret) + self.rest()
