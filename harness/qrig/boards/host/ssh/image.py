"""An image for a board behind SSH. Wherever it is built, both machines end up with a copy."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from qrig.boards.host import shell
from qrig.boards.host.ssh import transfer
from qrig.boards.host.ssh.machine import Machine
from qrig.boards.host.ssh.ssh import Login
from qrig.build import build_errors, cache
from qrig.build.application import files_of
from qrig.build.images import Image, as_arguments
from qrig.build.sources import Source
from qrig.core.errors import InputError
from qrig.core.paths import TARGETS
from qrig.device.faults import BoardUnusableError

_log = logging.getLogger(__name__)
_BUILD_SECONDS = 12 * 3600
_START_SECONDS = 60


@dataclass(frozen=True)
class RemoteImage:
    image: Image
    login: Login
    machine: Machine = field(compare=False)
    is_built_there: bool

    @property
    def name(self) -> str:
        return self.image.name

    @property
    def build_id(self) -> str:
        return self.image.build_id

    @property
    def sanitized(self) -> bool:
        return self.image.sanitized

    @property
    def compiler_version(self) -> str:
        return self.image.compiler_version

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.image.sources

    @property
    def path(self) -> Path:
        return self.image.path

    @property
    def path_there(self) -> PurePosixPath:
        return self.machine.cache / "images" / self.path.parent.name / self.path.name

    def build(self) -> Path:
        """Also puts it on the board. Raises BoardUnusableError if the board is at fault."""
        if not self.is_built_there:
            self.image.build()
        elif not cache.is_sound(self.path.parent):
            self.login.patiently(self._build_there)
        self.login.patiently(self.install)
        return self.path

    def install(self) -> None:
        entry = self.path.parent
        if transfer.upload(self.login, entry, [*entry.glob("qrig[-.]*")], self.path_there.parent):
            _log.info("Copied %s to %s", self.name, self.login.destination)
        if not self.is_built_there:
            self._check_that_it_starts()

    def _check_that_it_starts(self) -> None:
        try:
            with self.login.running("starting the copy", "try", self.path_there) as script:
                script.read_to_the_end(_START_SECONDS)
        except BoardUnusableError as error:
            raise BoardUnusableError(
                f"{error}\nIts libraries or its processor do not suit a build from this machine. "
                'Set build = "there"'
            ) from None

    def _send(
        self, paths: Sequence[Path], listed: Callable[[Path], list[Path]] = files_of
    ) -> tuple[Path, PurePosixPath]:
        """They stay where they are relative to each other. Gives their root, and its copy."""
        root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
        files = sorted({file for path in paths for file in listed(path)})
        name = f"{root.name}-{transfer.digest(root, files)[:16]}"
        transfer.upload(self.login, root, files, there := self.machine.cache / "sources" / name)
        return root, there

    def _options_there(self) -> list[str]:
        """Sends all that the build reads, and names the copies."""
        ours, own = self._send([TARGETS]), [*self.image.application.paths, self.image.port]
        outside = [path for path in own if path and not path.is_relative_to(TARGETS)]
        theirs = self._send(outside) if outside else ours

        def copy_of(path: Path) -> PurePosixPath:
            if path in own:
                root, there = theirs if path in outside else ours
            else:  # a library or a profile, which many images share
                root, there = self._send([path], cache.files_below)
            return there / path.relative_to(root)

        options = {
            key: copy_of(value) if isinstance(value, Path) else value
            for key, value in self.image.cmake_options().items()
        }
        return [*as_arguments(options), "-S", str(ours[1])]

    def _build_there(self) -> None:
        options = self._options_there()
        _log.info("Building %s on %s", self.name, self.login.destination)
        entry = self.path_there.parent
        arguments = shell.SILENCE_SECONDS, entry, self.machine.jobs, *options
        doing = f"building {self.name}"
        try:
            with self.login.running(doing, "build", *arguments, tethered=True) as script:
                script.read_to_the_end(_BUILD_SECONDS)
        except BoardUnusableError as error:
            why = build_errors.explain(str(error))
            if why and self.image.recipe:
                raise self.image.recipe.refusal(self.name, why) from None
            if why and self.image.application.is_users_code:
                raise InputError(f"{self.name} did not build: {why}") from None
            raise
        cache.ensure(
            self.path.parent,
            lambda scratch: transfer.download(self.login, entry, scratch / "entry"),
        )
