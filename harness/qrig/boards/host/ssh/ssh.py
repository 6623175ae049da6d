"""Logging in with the system's `ssh`, saying why that failed, and trying again if it may help."""

import contextlib
import logging
import re
import shlex
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from qrig.boards.host.shell import BASH, Shell
from qrig.build.tools import Tool
from qrig.core import threads
from qrig.device.faults import CONNECTION_LOST, BoardFaultError, BoardUnusableError

_log = logging.getLogger(__name__)
T = TypeVar("T")

SSH = Tool("ssh", ("openssh-client",), ("ssh", "-V"))
# A dead link is noticed after four of these, which is before any command's own deadline.
KEEP_ALIVE_SECONDS = 5
RECONNECT_SECONDS = 300
# None of these touches how the host or the user is authenticated.
_OPTIONS = (
    *("BatchMode=yes", "ConnectTimeout=15", "ServerAliveCountMax=3", "LogLevel=INFO"),
    # These undo what suits a person's session. A master that is running already is still used.
    *("RequestTTY=no", "RemoteCommand=none", "ControlMaster=no", "ClearAllForwardings=yes"),
    *("ForwardAgent=no", "ForwardX11=no"),
)
_LOGIN_SECONDS = 60
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30
_MOST_DROPS = 20
_SSH_FAILED, _NO_SUCH_PROGRAM, _HUNG_UP = 255, 127, 128 + signal.SIGHUP
_LINES_QUOTED = 25

# By what ssh prints. Trying again would cure none of them.
_REFUSALS = {
    "IDENTIFICATION HAS CHANGED|REVOKED HOST KEY": (
        "its host key is not the one on record, so it may be another machine. If you know why, as "
        "after a new installation, run `{by_hand}`, which says how to remove the old key"
    ),
    "Host key verification failed": (
        "its host key is unknown. Run `{by_hand}` once, and accept the key if its fingerprint is "
        "the board's"
    ),
    r"Permission denied \(|Too many authentication failures": (
        "it refused the login. qrig never asks for a password or a passphrase: install a key with "
        "ssh-copy-id, or load yours with ssh-add, until `{by_hand}` asks for nothing"
    ),
    "[Bb]ad configuration option|Bad owner or permissions|open user config|Unable to negotiate": (
        "ssh cannot work with its configuration ({said}). Correct that, and try `{by_hand}`"
    ),
}
# By what a script prints.
_SHORTAGES = {
    "No space left on device|Disk quota exceeded": (
        "its disk is full. Make room there: qrig's files, in ~/.cache/qrig/ssh, can be deleted"
    ),
    "Killed signal terminated|out of memory|memory exhausted": (
        'it ran out of memory. Give it swap space, or set build = "copy"'
    ),
}


class LinkError(BoardFaultError):
    """The board cannot be reached now, but may be later."""

    def __init__(self, message: str, *, was_up: bool) -> None:
        super().__init__(CONNECTION_LOST, message)
        self.was_up = was_up


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip().rstrip(".")[:300]


@dataclass(frozen=True)
class Login:
    destination: str
    config: str | None = None
    reconnect_seconds: float = RECONNECT_SECONDS

    @property
    def _ssh(self) -> list[str]:
        return [SSH.program, *(["-F", self.config] if self.config else [])]

    @property
    def command(self) -> list[str]:
        options = [*_OPTIONS, f"ServerAliveInterval={KEEP_ALIVE_SECONDS}"]
        return [*self._ssh, *(f"-o{o}" for o in options), "--", self.destination, shlex.join(BASH)]

    def link_failure(self, shell: Shell) -> LinkError | None:
        """For a shell that has ended. None if that was the script's own doing."""
        if (status := shell.status) is not None and status >= 0:
            if status not in (_SSH_FAILED, _HUNG_UP):
                return None
            said = _last_line(shell.errors) if status == _SSH_FAILED else "the board hung up"
        else:
            said = f"ssh {shell.ending() or 'closed its output'}"
        what = "the connection to {} was lost" if shell.has_begun else "{} cannot be reached"
        message = what.format(self.destination) + (f" ({said})" if said else "")
        return LinkError(message, was_up=shell.has_begun)

    def _failure(self, shell: Shell, doing: str) -> Exception:
        said, lost = shell.errors, self.link_failure(shell)
        if lost and shell.has_begun:
            return lost
        for pattern, message in (_REFUSALS if lost else _SHORTAGES).items():
            if re.search(pattern, said):
                by_hand = shlex.join([*self._ssh, self.destination])
                return BoardUnusableError(message.format(by_hand=by_hand, said=_last_line(said)))
        if not shell.has_begun and shell.status == _NO_SUCH_PROGRAM:
            return BoardUnusableError("it lacks bash. Install the package bash there")
        tail = "\n".join(line[:400] for line in said.splitlines()[-_LINES_QUOTED:])
        return lost or BoardUnusableError(f"{doing} failed there:\n{tail or shell.ending()}")

    @contextlib.contextmanager
    def running(
        self, doing: str, script: str, *arguments: object, tethered: bool = False
    ) -> Iterator[Shell]:
        """Raises LinkError, or BoardUnusableError where another try would not help."""
        with Shell(self.command, tethered=tethered) as shell:
            try:
                shell.begin(script, arguments, _LOGIN_SECONDS)
                yield shell
            except EOFError:
                raise self._failure(shell, doing) from None
            except TimeoutError:
                if shell.has_begun:
                    raise BoardUnusableError(f"{doing} did not finish in time") from None
                message = f"{self.destination} gave no shell within {_LOGIN_SECONDS} s"
                raise LinkError(message, was_up=False) from None

    def patiently(self, action: Callable[[], T]) -> T:
        """Starts the action again whenever the link fails, unless it stays down for too long."""
        deadline, pause, drops = None, _FIRST_PAUSE, 0
        while True:
            try:
                return action()
            except LinkError as error:
                if deadline is None or error.was_up:
                    deadline, pause = time.monotonic() + self.reconnect_seconds, _FIRST_PAUSE
                    drops += 1
                    _log.warning("%s. Trying again for %g s", error, self.reconnect_seconds)
                if drops == _MOST_DROPS:
                    raise BoardUnusableError(f"{error}, {drops} times over") from None
                if (left := deadline - time.monotonic()) <= 0:
                    raise BoardUnusableError(
                        f"{error}, and it did not come back in {self.reconnect_seconds:g} s. Once "
                        "it has, `qrig run --resume` finishes a run"
                    ) from None
            threads.sleep(min(pause, left))
            pause = min(2 * pause, _LONGEST_PAUSE)
