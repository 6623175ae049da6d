"""The `host` target on a machine that is reached over SSH, such as a Raspberry Pi."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from qrig.boards.host.gauges import Gauges
from qrig.boards.host.settings import HostSettings
from qrig.boards.host.ssh import ssh
from qrig.boards.host.ssh.device import SshDevice
from qrig.boards.host.ssh.image import RemoteImage
from qrig.boards.host.ssh.machine import Machine, check_likeness, survey
from qrig.boards.host.ssh.toolchains import CrossImage, cross_toolchain, toolchain_of
from qrig.build.application import Application
from qrig.build.firmware import Firmware
from qrig.build.images import NATIVE, Image
from qrig.build.recipes import Recipe
from qrig.build.tools import Tool
from qrig.core.capabilities import Capabilities
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError
from qrig.core.paths import TARGETS
from qrig.device.faults import BoardUnusableError
from qrig.device.target import Device, Target


def _login(settings: HostSettings) -> ssh.Login:
    assert settings.ssh
    patience = ssh.RECONNECT_SECONDS if settings.reconnect_s is None else settings.reconnect_s
    return ssh.Login(settings.ssh, settings.ssh_config, patience)


def _builds(settings: HostSettings) -> bool:
    return settings.build != "copy"


def _survey(settings: HostSettings) -> Machine:
    machine = survey(_login(settings), builds=_builds(settings))
    if not (_builds(settings) or settings.compiler):
        check_likeness(machine)
    return machine


@dataclass(frozen=True, kw_only=True)
class SshTarget(Target[HostSettings]):
    # What each board said when it was last looked at, since a login can take seconds.
    _machines: dict[HostSettings, Machine] = field(default_factory=dict, compare=False)

    def tools_for(self, settings: HostSettings) -> tuple[Tool, ...]:
        if not settings.compiler:
            return (ssh.SSH,)
        cross = cross_toolchain(settings.compiler)
        return ssh.SSH, cross.compiler, cross.libc

    def survey(self, settings: HostSettings) -> None:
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

    def _machine(self, settings: HostSettings) -> Machine:
        if settings not in self._machines:
            self.survey(settings)
        return self._machines[settings]

    def is_elsewhere(self, settings: HostSettings) -> bool:
        return settings in self._machines and not self._machines[settings].shares_our_loopback

    def own_processor(self, name: str, settings: HostSettings) -> str | None:
        machine = self._machine(settings)
        return None if machine.shares_our_kernel else machine.description

    def firmware(
        self,
        settings: HostSettings,
        contents: ImageContents,
        application: Application,
        recipe: Recipe | None,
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
        image = kind(
            application,
            TARGETS / "ports/host",
            contents,
            toolchain.under(recipe, self.name),
            recipe,
        )
        return RemoteImage(image, _login(settings), machine, builds)

    def machine(self, settings: HostSettings) -> str:
        return self._machine(settings).description

    def remote_model(self, settings: HostSettings) -> str:
        return self._machine(settings).model

    def scratch_folder(self, settings: HostSettings) -> str:
        return str(self._machine(settings).cache)

    def gauges(self, settings: HostSettings) -> Gauges:
        return Gauges(_login(settings).command)

    @contextlib.contextmanager
    def attach(self, name: str, settings: HostSettings, log: IO[bytes]) -> Iterator[Device]:
        yield SshDevice(_login(settings), partial(_survey, settings), settings.heap, log)


TARGET = SshTarget(
    name="host",
    capabilities=Capabilities(runs_linux=True),
    is_remote=True,
    cost="time_us",
    meaning=(
        "A Linux process on a board that is reached over SSH. Times are by that board's own clock "
        "unless a table says otherwise, and where there is a server they include its work and the "
        "round trips."
    ),
)
