"""The challenges that wait for an answer, and who is logged in."""

import base64
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from qrig.workloads.token.webeid.refusal import LoginRefusedError

LOGIN_SECONDS = 3600
_MOST_SESSIONS = 10_000
_RANDOM_BYTES = 32
Value = TypeVar("Value")


class Expiring(Generic[Value]):
    """A table that drops its oldest entry when it is full."""

    def __init__(
        self,
        seconds: float,
        most: int = _MOST_SESSIONS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._seconds, self._most, self._clock = seconds, most, clock
        self._entries: OrderedDict[str, tuple[Value, float]] = OrderedDict()

    def __contains__(self, key: str) -> bool:
        """Even if it has expired."""
        return key in self._entries

    def put(self, key: str, value: Value) -> None:
        self._entries[key] = value, self._clock() + self._seconds
        self._entries.move_to_end(key)
        if len(self._entries) > self._most:
            self._entries.popitem(last=False)

    def get(self, key: str) -> Value | None:
        value, ends = self._entries.get(key, (None, 0))
        return value if self._clock() <= ends else None

    def pop(self, key: str) -> Value | None:
        value = self.get(key)
        self._entries.pop(key, None)
        return value


class Sessions(Generic[Value]):
    """The two tables are apart, so that a flood of challenges logs nobody out."""

    def __init__(
        self,
        challenge_seconds: float,
        most: int = _MOST_SESSIONS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._challenges = Expiring[str](challenge_seconds, most, clock)
        self._users = Expiring[Value](LOGIN_SECONDS, most, clock)

    def new_challenge(self, session: str) -> tuple[str, str]:
        """The session, which is new unless the given one is known, and its only challenge."""
        challenge = base64.b64encode(secrets.token_bytes(_RANDOM_BYTES)).decode()
        if session not in self._challenges and session not in self._users:
            session = secrets.token_urlsafe(_RANDOM_BYTES)
        self._challenges.put(session, challenge)
        return session, challenge

    def take_challenge(self, session: str) -> str:
        if session not in self._challenges:
            raise LoginRefusedError("no-challenge", "this session has no unused challenge")
        if not (challenge := self._challenges.pop(session)):
            raise LoginRefusedError("challenge-expired", "this session's challenge has expired")
        return challenge

    def log_in(self, old_session: str, user: Value) -> str:
        """A new session, so that whoever planted or saw the old one gains nothing."""
        self.log_out(old_session)
        session = secrets.token_urlsafe(_RANDOM_BYTES)
        self._users.put(session, user)
        return session

    def log_out(self, session: str) -> None:
        self._challenges.pop(session)
        self._users.pop(session)

    def user(self, session: str) -> Value | None:
        return self._users.get(session)
