"""Asking for a PIN in a window that is not the browser's, by GnuPG's Assuan protocol."""

import re
import subprocess
from urllib.parse import quote, unquote

from qrig.core.errors import QrigError

_SECONDS, _GRACE_SECONDS = 120, 5
# libgpg-error's codes, in the low 16 bits: a timeout, and two kinds of cancelling.
_DECLINED = (62, 99, 198)


class DeclinedError(QrigError):
    pass


class NoPinentryError(QrigError):
    pass


def ask_for_pin(program: str, description: str) -> str:
    commands = [
        "SETTITLE qrig token",
        f"SETDESC {quote(description, safe=' :/')}",
        "SETPROMPT PIN:",
        f"SETTIMEOUT {_SECONDS}",
        "GETPIN",
    ]
    try:
        answers = subprocess.run(
            [program],
            input="".join(f"{command}\n" for command in commands),
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS + _GRACE_SECONDS,
            check=False,
        ).stdout.split("\n")
    except subprocess.TimeoutExpired:
        raise DeclinedError from None
    except OSError as error:
        raise NoPinentryError(f"cannot run {program}: {error.strerror}") from None
    # One for the greeting, and one for each command.
    verdicts = [line for line in answers if line.startswith(("OK", "ERR"))]
    if len(verdicts) <= len(commands):
        raise NoPinentryError(f"{program} ended without an answer")
    if failure := re.match(r"ERR (\d+)", verdict := verdicts[len(commands)]):
        if int(failure[1]) & 0xFFFF in _DECLINED:
            raise DeclinedError
        raise NoPinentryError(f"{program} answered {verdict}")
    return unquote("".join(line[2:] for line in answers if line.startswith("D ")))
