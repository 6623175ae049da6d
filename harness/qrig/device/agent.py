"""The conversation with the agent during one boot."""

import contextlib
import re
import time
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

from qrig.device import lines, symptoms
from qrig.device.faults import BoardFaultError
from qrig.device.transcript import Console, Transcript

_PROTOCOL = "1"
_SETUP_SECONDS = 20
_MOST_GARBLED = 6
_BYTES_PER_LINE = 256
# A pause this long means that the board has finished what it was printing.
_QUIET_SECONDS = 0.25
_LAST_WORDS_SECONDS = 3
# From the ROM's banner until the agent listens, with room to spare.
_BOOT_SECONDS = 2
_LINES_KEPT = 400
_PIECE_OF_A_REPLY = re.compile(rb"@\d+ |boot=\d| \*[0-9a-f]{8}\r?$")


def _insist(verb: str, reply: Mapping[str, str]) -> None:
    if (status := reply["status"]) != "ok":
        raise BoardFaultError(status, f"the board refused the command {verb!r}: {status}")


class Agent:
    """`image` is the ELF file, for naming the functions in a crash."""

    def __init__(self, console: Console, log: IO[bytes], image: Path | None = None) -> None:
        self.transcript = Transcript(console, log)
        self._image = image
        self._sequence = 0
        self.holds: dict[str, bytes] = {}  # by the verb that loaded it
        self._other_output: deque[bytes] = deque(maxlen=_LINES_KEPT)
        self.greeting: dict[str, str] = {}
        self.boot_id: str | None = None
        self.saw_the_boot = False  # heard the greeting that only a fresh start gives
        self.ran_out_of_memory = False  # the system has said so, in a log line

    def await_boot(self, seconds: float) -> None:
        """Says nothing until the agent does, or should have: its first line may be lost.

        A chip's own USB port can stay deaf if a packet reaches it before its driver has started.
        """
        deadline = time.monotonic() + seconds
        until = time.monotonic() + _BOOT_SECONDS
        with self._noticing_the_end():
            while (raw := self.transcript.read_line(min(until, deadline))) is not None:
                if (line := lines.decode(raw)) is None:
                    self._notice(raw, "hello")
                    if symptoms.is_banner(raw):
                        until = time.monotonic() + _BOOT_SECONDS
                elif line.word == "hello":
                    self.saw_the_boot = True
                    return

    def greet(self, seconds: float = _SETUP_SECONDS, *, repeat_every: float = 2) -> None:
        self.greeting = self.ask("hello", {}, seconds, repeat_every=repeat_every)

    def runs(self, build_id: str) -> bool:
        return (self.greeting.get("protocol"), self.greeting.get("build")) == (_PROTOCOL, build_id)

    def start(self, build_id: str) -> None:
        """Makes sure that the board runs the expected image, and tells it the date."""
        if not self.greeting:
            self.greet()
        if not self.runs(build_id):
            found = self.greeting.get("build")
            raise BoardFaultError("wrong-image", f"the board runs build {found}, not {build_id}")
        self.tell("time", unix=int(time.time()))

    def load(self, verb: str, data: bytes, *, is_secret: bool = False) -> None:
        """Sends the data in pieces, unless it is what the board was last given with this verb."""
        if self.holds.get(verb) != data:
            for offset in range(0, len(data), _BYTES_PER_LINE):
                piece = {"offset": offset, "hex": data[offset : offset + _BYTES_PER_LINE].hex()}
                reply = self.ask(verb, piece, _SETUP_SECONDS, repeat_every=2, secret=is_secret)
                _insist(verb, reply)
            self.holds[verb] = data

    def query(self, verb: str, **arguments: object) -> dict[str, str]:
        """A quick command that is not timed, and so may be repeated after a short silence."""
        return self.ask(verb, arguments, _SETUP_SECONDS, repeat_every=2)

    def tell(self, verb: str, **arguments: object) -> None:
        """A set-up command, which must succeed."""
        _insist(verb, self.query(verb, **arguments))

    def send(self, verb: str) -> None:
        """A command that has no reply."""
        self._sequence += 1
        self.transcript.write(lines.encode(self._sequence, verb, {}))

    def ask(
        self,
        verb: str,
        arguments: Mapping[str, object],
        seconds: float,
        *,
        repeat_every: float | None = None,
        secret: bool = False,
    ) -> dict[str, str]:
        """Sends a command and returns the reply's fields.

        A damaged reply is asked for again under the same number, which the agent answers without
        running the command twice. Silence is waited out first, or we would talk into a timed span.
        """
        __tracebackhide__ = True  # pytest would print the arguments, and one may be a password
        self._sequence += 1
        command = lines.encode(self._sequence, verb, arguments)
        shown = f"@{self._sequence} {verb} [hidden]\n".encode() if secret else None
        deadline, garbled = time.monotonic() + seconds, 0
        is_last_chance = False
        with self._noticing_the_end():
            while garbled < _MOST_GARBLED:
                self.transcript.write(command, shown_as=shown)
                until = min(deadline, time.monotonic() + (repeat_every or seconds))
                reply, was_damaged = self._await_reply(verb, until)
                if reply is not None:
                    return reply
                # A board that is starting misses parts of lines, and says so.
                garbled += was_damaged and bool(self.greeting)
                if time.monotonic() >= deadline:
                    if is_last_chance or repeat_every:
                        raise self._silence(verb, seconds)
                    # The span is over by now, and the whole reply may have been lost.
                    is_last_chance, deadline = True, time.monotonic() + min(seconds, 2)
        raise BoardFaultError("garbled", f"{verb!r} was garbled {garbled} times on the console")

    @contextlib.contextmanager
    def _noticing_the_end(self) -> Iterator[None]:
        try:
            yield
        except EOFError as ending:
            self.transcript.finish_line()
            raise BoardFaultError("crash", f"the board {ending}; see its log") from ending

    def _silence(self, verb: str, seconds: float) -> BoardFaultError:
        self._other_output.append(self.transcript.finish_line())
        if self.greeting:
            return BoardFaultError(
                "no-answer", f"the board did not answer {verb!r} in {seconds:g} s"
            )
        heard = b"\n".join(self.transcript.quotable(list(self._other_output)))
        return symptoms.explain_no_greeting(heard, seconds)

    def _await_reply(self, verb: str, until: float) -> tuple[dict[str, str] | None, bool]:
        """The reply, if it came, and whether a damaged line did."""
        was_damaged = False
        while time.monotonic() < until:
            before = self.transcript.unfinished
            raw = self.transcript.read_line(min(until, time.monotonic() + _QUIET_SECONDS))
            if raw is None:
                is_quiet = self.transcript.unfinished == before
                if is_quiet and _PIECE_OF_A_REPLY.search(before):
                    self.transcript.finish_line()
                    return None, True
                if is_quiet and was_damaged:
                    break
            elif (line := lines.decode(raw)) is None:
                self._notice(raw, verb)
                was_damaged |= bool(_PIECE_OF_A_REPLY.search(raw))
            elif self._is_reply(line, verb):
                self._other_output.clear()
                return {key: value for key, value in line.fields.items() if key != "boot"}, False
            else:
                was_damaged |= line.word == "garbled"
        return None, was_damaged

    def _is_reply(self, line: lines.Line, verb: str) -> bool:
        if line.word not in ("hello", "done", "garbled"):
            return False  # our own command, echoed
        if self.greeting and (line.word == "hello" or line.fields.get("boot") != self.boot_id):
            raise self._ending(verb)
        self.saw_the_boot |= line.word == "hello"
        self.boot_id = line.fields.get("boot")
        return line.word == "done" and line.sequence == self._sequence

    def _notice(self, raw: bytes, verb: str) -> None:
        # A ROM repeats its complaint hundreds of times, which would push out its banner.
        if symptoms.is_banner(raw) or not self._other_output or raw != self._other_output[-1]:
            self._other_output.append(raw)
        self.ran_out_of_memory |= symptoms.is_allocation_error(raw)
        if symptoms.ends_the_boot(raw, starting=not self.greeting):
            self._hear_last_words()
            raise self._ending(verb)
        if symptoms.is_banner(raw) and symptoms.keeps_resetting(self._other_output):
            raise self._silence(verb, 0)

    def _hear_last_words(self) -> None:
        deadline = time.monotonic() + _LAST_WORDS_SECONDS
        try:
            for _ in range(_LINES_KEPT // 2):
                line = self.transcript.read_line(min(deadline, time.monotonic() + _QUIET_SECONDS))
                if line is None or lines.decode(line):
                    break
                self._other_output.append(line)
        except EOFError:
            pass  # a board that loses power may take its port with it

    def _ending(self, verb: str) -> BoardFaultError:
        self._other_output.append(self.transcript.finish_line())
        when = f"during {verb!r}" if self.greeting else "while starting"
        heard = self.transcript.quotable(list(self._other_output))
        return symptoms.explain_ending(heard, when, self._image)
