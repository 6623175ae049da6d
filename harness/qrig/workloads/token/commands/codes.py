"""PINs come from a prompt or from standard input, and never from an argument."""

import getpass
import sys
from collections import deque

from qrig.core.errors import InputError
from qrig.core.saved_text import as_text
from qrig.workloads.token.card import Role

_MOST_BYTES = 4096


class CodeReader:
    def __init__(self) -> None:
        self._lines: deque[str] | None = None

    def _from_input(self, what: str) -> str:
        if self._lines is None:
            data = sys.stdin.buffer.read(_MOST_BYTES) if sys.stdin else b""
            try:
                text = as_text(data)
            except UnicodeError:
                raise InputError("standard input is not UTF-8 or UTF-16 text.") from None
            self._lines = deque(line for line in text.splitlines() if line.strip())
        if not self._lines:
            raise InputError(f"standard input ended before the {what}. Give one code on each line.")
        return self._lines.popleft()

    def __call__(self, role: Role, is_new: bool) -> bytes:
        what = f"new {role.name}" if is_new else role.name
        if not (sys.stdin and sys.stdin.isatty()):
            return role.code(self._from_input(what))
        try:
            code = role.code(getpass.getpass(f"The {what}: "))
            if is_new and code != role.code(getpass.getpass("Again: ")):
                raise InputError("those two differ. Nothing was changed.")
        except EOFError:
            raise InputError(f"no {what} was given.") from None
        return code
