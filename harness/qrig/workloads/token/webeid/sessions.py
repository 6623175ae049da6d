"""The challenges that wait for an answer, and who is logged in."""

import base64
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from qrig.workloads.token.webeid.refusal import LoginRefusedError

LOGIN_SECONDS = 3600
_MOST_SESSIONS = 10_000
_RANDOM_BYTES = 32


class _Entry(NamedTuple):
    text: str
    ends: float


class Sessions:
    """The two tables are apart, so that a flood of challenges logs nobody out."""

    def __init__(
        self,
        challenge_seconds: float,
        most: int = _MOST_SESSIONS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._challenge_seconds, self._most, self._clock = challenge_seconds, most, clock
        self._challenges: OrderedDict[str, _Entry] = OrderedDict()
        self._names: OrderedDict[str, _Entry] = OrderedDict()

    def _put(self, table: OrderedDict[str, _Entry], session: str, text: str, life: float) -> None:
        table[session] = _Entry(text, self._clock() + life)
        table.move_to_end(session)
        if len(table) > self._most:
            table.popitem(last=False)

    def new_challenge(self, session: str) -> tuple[str, str]:
        """The session, which is new unless the given one is known, and its only challenge."""
        challenge = base64.b64encode(secrets.token_bytes(_RANDOM_BYTES)).decode()
        if session not in self._challenges and session not in self._names:
            session = secrets.token_urlsafe(_RANDOM_BYTES)
        self._put(self._challenges, session, challenge, self._challenge_seconds)
        return session, challenge

    def take_challenge(self, session: str) -> str:
        entry = self._challenges.pop(session, None)
        if not entry:
            raise LoginRefusedError("no-challenge", "this session has no unused challenge")
        if self._clock() > entry.ends:
            raise LoginRefusedError("challenge-expired", "this session's challenge has expired")
        return entry.text

    def log_in(self, old_session: str, name: str) -> str:
        """A new session, so that whoever planted or saw the old one gains nothing."""
        self.log_out(old_session)
        session = secrets.token_urlsafe(_RANDOM_BYTES)
        self._put(self._names, session, name, LOGIN_SECONDS)
        return session

    def log_out(self, session: str) -> None:
        self._challenges.pop(session, None)
        self._names.pop(session, None)

    def name(self, session: str) -> str | None:
        entry = self._names.get(session)
        return entry.text if entry and self._clock() <= entry.ends else None
