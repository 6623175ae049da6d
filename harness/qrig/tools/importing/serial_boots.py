"""Sorting the benchmark firmware's messages into boots and attempts."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from qrig.tools.importing.cut_numbers import Peers, Time
from qrig.tools.importing.serial_lines import Message

HANDSHAKE = "dtls_handshake_plus_first_req"
REQUEST = "coap_rtt"
POOL_OPS = {"entropy_get": "extract", "entropy_add": "inject", "entropy_roundtrip": "both"}

_ROW = re.compile(r"(\w+), ?(\d{1,9}), ?(\d{1,9}), ?(\d{1,15})", re.ASCII)
_META = re.compile(r"(\w+), ?([^\x00-\x1f\ufffd\[<]*)")
_POOL_ERROR = re.compile(rf"({'|'.join(POOL_OPS)}),(\d{{1,9}}),(\d{{1,9}}),")
_EXCHANGE_ERROR = re.compile(rf"(handshake_first_req|{HANDSHAKE}|{REQUEST}),(\d{{1,9}}),")
_CONTEXT_ERROR = re.compile(r"Phase 2a context \(iter (\d{1,9})\)")
# Errors outside any iteration: words of each, the test that it stops, and a status.
_SETUP_ERRORS = (
    ("RTT phase", REQUEST, "setup-failed"),
    ("priming", REQUEST, "setup-failed"),
    ("WiFi", HANDSHAKE, "no-wifi"),
    *((words, HANDSHAKE, "setup-failed") for words in ("URI", "Host string", "Address setup")),
)
_STATUSES = {"ret=-1": "not-sent", "ret=-2": "timeout", "ret=-3": "empty-reply"}
# One build never changes these.
_IDENTITY = ("board", "transport", "key_exchange", "signature", "cert_verify")


class Test(NamedTuple):
    name: str
    size: int | None = None  # of a pool operation. The others print the reply's length there.

    def __str__(self) -> str:
        return self.name if self.size is None else f"{self.name} of {self.size} bytes"


class Attempt(NamedTuple):
    message: Message
    test: Test
    iteration: int | None  # None for an error outside any iteration
    status: str
    microseconds: int | None = None


@dataclass
class Boot:
    facts: dict[str, str] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)
    begun: set[Test] = field(default_factory=set)
    last: Message | None = None

    @property
    def is_finished(self) -> bool:
        return self.last is not None and self.last.kind == "END"

    @property
    def is_broken_off(self) -> bool:
        return not self.is_finished and bool(self.attempts or "board" in self.facts)


def _error(message: Message, current: Test) -> Attempt | None:
    text = message.text
    if found := _POOL_ERROR.match(text):
        return Attempt(message, Test(found[1], int(found[2])), int(found[3]), "pool-error")
    if found := _EXCHANGE_ERROR.match(text):
        test = Test(REQUEST if found[1] == REQUEST else HANDSHAKE)
        return Attempt(message, test, int(found[2]), _STATUSES.get(text[found.end() :], "error"))
    if found := _CONTEXT_ERROR.search(text):
        return Attempt(message, Test(HANDSHAKE), int(found[1]), "setup-failed")
    for words, name, status in _SETUP_ERRORS:
        if words in text:
            return Attempt(message, Test(name), None, status)
    return Attempt(message, current, None, "error") if message.is_closed else None


class Log:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.boots = [Boot()]
        self.warnings: list[Message] = []
        self.damaged: list[Message] = []
        self.repeated: list[Message] = []
        self.unknown: list[Message] = []
        for message in messages:
            self._take(message)
        self._drop_cut_numbers(messages)

    def _start_boot(self) -> None:
        if self.boots[-1].last:
            self.boots.append(Boot())

    def _take(self, message: Message) -> None:
        if message.kind in ("BOOT", "START") or self.boots[-1].is_finished:
            self._start_boot()
        match message.kind:
            case "BOOT":
                if message.text:
                    self.boots[-1].facts["zephyr"] = message.text
                return
            case "META":
                self._take_fact(message)
            case "ROW":
                self._take_row(message)
            case "ERR":
                attempts = self.boots[-1].attempts
                self._add(
                    message, _error(message, attempts[-1].test if attempts else Test(HANDSHAKE))
                )
            case "WARN":
                self.warnings.append(message)
            case "DAMAGED":
                self.damaged.append(message)
        self.boots[-1].last = message

    def _take_fact(self, message: Message) -> None:
        if not (message.is_closed and (found := _META.fullmatch(message.text))):
            self.damaged.append(message)
            return
        key, value = found.groups()
        boot = self.boots[-1]
        # The firmware prints the signature a second time, and the others only at its start.
        is_late = bool(boot.attempts) and key != "signature"
        if key in _IDENTITY and (is_late or boot.facts.get(key, value) != value):
            self._start_boot()
        self.boots[-1].facts[key] = value

    def _take_row(self, message: Message) -> None:
        if not (message.is_closed and (found := _ROW.fullmatch(message.text))):
            self.damaged.append(message)
        elif found[1] not in (HANDSHAKE, REQUEST, *POOL_OPS):
            self.unknown.append(message)
        else:
            test = Test(found[1], int(found[2]) if found[1] in POOL_OPS else None)
            self._add(message, Attempt(message, test, int(found[3]), "ok", int(found[4])))

    def _add(self, message: Message, attempt: Attempt | None) -> None:
        boot = self.boots[-1]
        if attempt is None:
            self.damaged.append(message)
            return
        if attempt.iteration is not None and boot.last and boot.last.text == message.text:
            self.repeated.append(message)
            return
        if attempt.iteration == 0 and attempt.test in boot.begun:
            self._start_boot()
        self.boots[-1].attempts.append(attempt)
        if attempt.iteration is not None:
            self.boots[-1].begun.add(attempt.test)

    def _drop_cut_numbers(self, messages: Sequence[Message]) -> None:
        """A reset, a lost byte or another thread's output can end a line inside its number."""
        damaged = set(self.damaged)
        in_the_clear = {
            message
            for message, following in itertools.pairwise(messages)
            if following.kind in ("ROW", "ERR", "META", "END") and following not in damaged
        }
        # By configuration and test, and then by boot.
        rows: dict[object, dict[int, dict[Message, Time]]] = defaultdict(lambda: defaultdict(dict))
        for number, boot in enumerate(self.boots):
            identity = tuple(map(boot.facts.get, _IDENTITY))
            for message, test, _, _, microseconds in boot.attempts:
                if microseconds is not None:
                    time = Time(microseconds, message not in in_the_clear)
                    rows[identity, test][number][message] = time
        cut: set[Message] = set()
        for boots in rows.values():
            of_all_boots = Peers([time for times in boots.values() for time in times.values()])
            for times in boots.values():
                peers = Peers(list(times.values())) if len(times) > 1 else of_all_boots
                cut.update(message for message, time in times.items() if peers.looks_cut(time))
        self.damaged += cut
        for boot in self.boots:
            boot.attempts = [attempt for attempt in boot.attempts if attempt.message not in cut]
