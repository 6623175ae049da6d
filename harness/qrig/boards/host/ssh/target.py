"""The `host` target on a machine that is reached over SSH, such as a Raspberry Pi."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from qrig.boards.host.gauges import Gauges
from qrig.boards.host.ssh import ssh
from qrig.boards.host.ssh.device import SshDevice
from qrig.boards.host.ssh.image import RemoteImage
from qrig.boards.host.ssh.machine import Machine, check_likeness, survey
from qrig.boards.host.ssh.toolchains import CrossImage, cross_toolchain, toolchain_of
from qrig.build.firmware import Firmware
from qrig.build.images import NATIVE, Image
from qrig.build.recipes import Recipe
from qrig.build.tools import Tool
from qrig.core.contents import Contents
from qrig.core.errors import InputError
from qrig.device import local
from qrig.device.faults import BoardUnusableError
from qrig.device.settings import SSH_KEYS, BoardSettings
from qrig.device.target import Device, Target


def _login(settings: BoardSettings) -> ssh.Login:
    assert settings.ssh
    patience = ssh.RECONNECT_SECONDS if settings.reconnect_s is None else settings.reconnect_s
    return ssh.Login(settings.ssh, settings.ssh_config, patience)


def _builds(settings: BoardSettings) -> bool:
    return settings.build != "copy"


def _survey(settings: BoardSettings) -> Machine:
    machine = survey(_login(settings), builds=_builds(settings))
    if not (_builds(settings) or settings.compiler):
        check_likeness(machine)
    return machine


@dataclass(frozen=True, kw_only=True)
class SshTarget(Target):
    # What each board said when it was last looked at, since a login can take seconds.
    _machines: dict[BoardSettings, Machine] = field(default_factory=dict, compare=False)

    def check_settings(self, settings: BoardSettings) -> None:
        if strangers := sorted(settings.given - local.KEYS - SSH_KEYS):
            raise ValueError(f"{strangers[0]!r} is for boards on a serial port, not behind `ssh`.")
        if settings.compiler and _builds(settings):
            raise ValueError('`compiler` is a cross-compiler on this machine. Add build = "copy".')

    def tools_for(self, settings: BoardSettings) -> tuple[Tool, ...]:
        if not settings.compiler:
            return (ssh.SSH,)
        cross = cross_toolchain(settings.compiler)
        return ssh.SSH, cross.compiler, cross.libc

    def look_at(self, settings: BoardSettings) -> None:
        self._machines.pop(settings, None)
        if settings.ssh_config and not Path(settings.ssh_config).is_file():
            raise InputError(
                f"ssh_config: {settings.ssh_config} is not a file. Correct it, or remove the key "
                "to use your own SSH configuration."
            )
        try:
            self._machines[settings] = _survey(settings)
        except ssh.LinkError as error:
            raise BoardUnusableError(
                f"{error}. Check that it is on, on the network, and runs an SSH server"
            ) from None

    def _machine(self, settings: BoardSettings) -> Machine:
        if settings not in self._machines:
            self.look_at(settings)
        return self._machines[settings]

    def is_elsewhere(self, settings: BoardSettings) -> bool:
        return settings in self._machines and not self._machines[settings].shares_our_loopback

    def own_processor(self, name: str, settings: BoardSettings) -> str | None:
        machine = self._machine(settings)
        return None if machine.shares_our_kernel else machine.description

    def firmware(
        self, settings: BoardSettings, contents: Contents, recipe: Recipe | None = None
    ) -> Firmware:
        machine, builds = self._machine(settings), _builds(settings)
        if builds and recipe and recipe.compiler_for(self.name):
            raise InputError(
                f"profiles.{recipe.name}.compiler is a program on this machine, and "
                f'{settings.ssh} builds its own images. Give that board build = "copy".'
            )
        usual = toolchain_of(machine) if builds else NATIVE
        toolchain = cross_toolchain(settings.compiler) if settings.compiler else usual
        kind = CrossImage if settings.compiler else Image
        image = kind(self.name, contents, toolchain.under(recipe, self.name), recipe)
        return RemoteImage(image, _login(settings), machine, builds)

    def machine(self, settings: BoardSettings) -> str:
        return self._machine(settings).description

    def remote_model(self, settings: BoardSettings) -> str:
        return self._machine(settings).model

    def gauges(self, settings: BoardSettings) -> Gauges:
        return Gauges(_login(settings).command)

    @contextlib.contextmanager
    def attach(self, name: str, settings: BoardSettings, log: IO[bytes]) -> Iterator[Device]:
        yield SshDevice(_login(settings), partial(_survey, settings), settings.heap, log)


TARGET = SshTarget(
    name="host",
    cost="time_us",
    meaning=(
        "A Linux process on a board that is reached over SSH. Times are by that board's own clock "
        "unless a table says otherwise, and where there is a server they include its work and the "
        "round trips."
    ),
)
