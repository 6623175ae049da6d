"""Boards that are programs on this machine. Each boot is a new process."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from qrig.build.application import Application, application_of
from qrig.build.firmware import Firmware
from qrig.build.images import Image, Toolchain
from qrig.build.recipes import Recipe
from qrig.build.tools import Tool
from qrig.core.contents import ImageContents
from qrig.device.agent import Agent
from qrig.device.target import BoardSettings, Device, Settings, Target
from qrig.device.transcript import Console


class Process(Console, Protocol):
    def close(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class LocalTarget(Target[Settings]):
    port: Path  # the folder of its C
    toolchain: Toolchain
    tools: tuple[Tool, ...] = ()  # needed to run, beyond the toolchain
    # Takes the program, the heap size and the log.
    boot: Callable[[Path, int | None, IO[bytes]], Process]
    describe_machine: Callable[[], str]

    def image(
        self,
        profile: str,
        kex: str | None = None,
        sig: str | None = None,
        extras: tuple[str, ...] = (),
    ) -> Image:
        contents = ImageContents(profile, kex, sig, extras=extras)
        return Image(application_of(contents), self.port, contents, self.toolchain)

    def tools_for(self, settings: Settings) -> tuple[Tool, ...]:
        return (self.toolchain.compiler, self.toolchain.libc, *self.tools)

    def firmware(
        self,
        settings: Settings,
        contents: ImageContents,
        application: Application,
        recipe: Recipe | None,
    ) -> Firmware:
        toolchain = self.toolchain.under(recipe, self.name)
        return Image(application, self.port, contents, toolchain, recipe)

    def machine(self, settings: Settings) -> str:
        return self.describe_machine()

    @contextlib.contextmanager
    def attach(self, name: str, settings: Settings, log: IO[bytes]) -> Iterator[Device]:
        yield _LocalDevice(self, settings, log)


@dataclass(frozen=True)
class _LocalDevice:
    target: LocalTarget[Any]
    settings: BoardSettings
    log: IO[bytes]
    chip = None
    flashes = 0

    @contextlib.contextmanager
    def boot(self, image: Firmware) -> Iterator[Agent]:
        assert isinstance(image, Image)
        heap = self.target.heap_for(self.settings, image.application)
        with contextlib.closing(self.target.boot(image.path, heap, self.log)) as process:
            agent = Agent(process, self.log, image.path)
            agent.start(image.build_id)
            yield agent
