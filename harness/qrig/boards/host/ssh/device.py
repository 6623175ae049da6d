"""Booting the agent on a board behind SSH. Each boot is a new connection and a new process."""

import contextlib
from collections.abc import Callable, Iterator
from typing import IO

from qrig.boards.host import shell
from qrig.boards.host.ssh.image import RemoteImage
from qrig.boards.host.ssh.machine import Machine
from qrig.boards.host.ssh.ssh import LinkError, Login
from qrig.build.firmware import Firmware
from qrig.core.processes import describe_exit
from qrig.device.agent import Agent
from qrig.device.faults import BoardUnusableError

# What bash adds to a signal's number.
_SIGNALLED = 128


class _Console:
    def __init__(self, login: Login, script: shell.Shell) -> None:
        self._login, self._script = login, script

    def write(self, data: bytes) -> None:
        self._script.write(data)

    def read(self, deadline: float) -> bytes:
        try:
            return self._script.read(deadline)
        except EOFError:
            if lost := self._login.link_failure(self._script):
                raise lost from None
            status = self._script.status or 0
            is_signal = _SIGNALLED < status <= _SIGNALLED + 64
            raise EOFError(describe_exit(_SIGNALLED - status if is_signal else status)) from None


class SshDevice:
    chip = None
    flashes = 0

    def __init__(
        self, login: Login, survey: Callable[[], Machine], heap: int | None, log: IO[bytes]
    ) -> None:
        self._login, self._survey, self._heap, self._log = login, survey, heap, log
        self._has_been_away = False
        self._checked_since: set[Firmware] = set()

    def _check_again(self, image: RemoteImage) -> None:
        """Its name may lead to another machine by now, and a power cut may have cost it files."""
        before, now = image.machine.description, self._survey().description
        if before != now:
            raise BoardUnusableError(f"this run began on {before}, and it is now {now}")
        image.install()
        self._checked_since.add(image)

    @contextlib.contextmanager
    def _noting_losses(self) -> Iterator[None]:
        try:
            yield
        except LinkError as error:
            self._log.write(f"--- {error}\n".encode())
            self._has_been_away, self._checked_since = True, set()
            raise

    def _connect(self, image: RemoteImage, stack: contextlib.ExitStack) -> shell.Shell:
        arguments = [shell.SILENCE_SECONDS, image.machine.cache / "agent.lock", image.path_there]
        arguments += [self._heap] if self._heap else []
        with self._noting_losses(), contextlib.ExitStack() as attempt:
            if self._has_been_away and image not in self._checked_since:
                self._check_again(image)
            script = attempt.enter_context(
                self._login.running("starting the agent", "boot", *arguments, tethered=True)
            )
            if script.read_line(shell.SILENCE_SECONDS + 60) != b"free":
                raise BoardUnusableError("another qrig is measuring on it. Wait for that to end")
            stack.push(attempt.pop_all())
        return script

    @contextlib.contextmanager
    def boot(self, image: Firmware) -> Iterator[Agent]:
        assert isinstance(image, RemoteImage)
        with contextlib.ExitStack() as stack:
            script = self._login.patiently(lambda: self._connect(image, stack))
            stack.callback(lambda: self._log.write(script.errors.encode()))
            with self._noting_losses():
                agent = Agent(_Console(self._login, script), self._log, image.path)
                agent.start(image.build_id)
                yield agent
