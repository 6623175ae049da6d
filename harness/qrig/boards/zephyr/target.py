"""What the boards that run Zephyr share: how their images are chosen and built."""

import abc
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from qrig.boards.zephyr import workspace
from qrig.boards.zephyr.diagnosis import check_workspace
from qrig.boards.zephyr.images import PORT, WestImage
from qrig.boards.zephyr.prebuilt import PrebuiltImage
from qrig.boards.zephyr.settings import ZephyrSettings
from qrig.build.application import Application
from qrig.build.firmware import Firmware
from qrig.build.recipes import Recipe
from qrig.core.cell import Cell
from qrig.core.checks import Check, attempt
from qrig.core.configuration import PLAIN
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError, QrigError
from qrig.device.agent import Agent
from qrig.device.faults import BoardUnusableError
from qrig.device.target import Target

_KINDS = {"zephyr": "a real", "simulated": "a simulated", "zephyr-qemu": "an emulated"}

_Settings = TypeVar("_Settings", bound=ZephyrSettings)


@dataclass(frozen=True, kw_only=True)
class ZephyrTarget(Target[_Settings]):
    has_flash: bool = True
    sizes_stack: bool = True

    @abc.abstractmethod
    def platform(self, settings: _Settings) -> str: ...

    def workspace(self, settings: _Settings) -> workspace.Workspace:
        return workspace.stand_in() if self.simulated else workspace.find(settings.workspace)

    def heap_for(self, settings: _Settings, application: Application) -> int | None:
        return settings.heap

    def contents_for(self, settings: _Settings, cell: Cell) -> ImageContents:
        wanted = super().contents_for(settings, cell)
        if not settings.prebuilt or wanted.application:
            return wanted
        held = [image.label.contents for image in self.ready_images(settings)]
        choices = [wanted]
        if settings.images is None:
            choices += [ImageContents.of(cell, per_config=each) for each in (True, False)]
        if any(contents.kex == PLAIN for contents in choices):
            # Every image has the pool and plain CoAP.
            choices += [
                contents
                for contents in held
                if contents.profile == cell.profile and not contents.application
            ]
        return next((contents for contents in choices if contents in held), wanted)

    def firmware(
        self,
        settings: _Settings,
        contents: ImageContents,
        application: Application,
        recipe: Recipe | None,
    ) -> Firmware:
        if settings.prebuilt and recipe:
            raise InputError(
                f"profiles.{recipe.name}: qrig builds it, so a board with `prebuilt` cannot run it."
            )
        if settings.prebuilt:
            return replace(self._prebuilt(settings, contents), sources=application.sources)
        options = settings.build_options or ()
        return WestImage(
            application,
            PORT,
            self.workspace(settings),
            self.platform(settings),
            contents,
            settings.heap,
            options,
            settings.stack,
            recipe,
            recipe.compiler_for(self.name) if recipe else None,
        )

    def ready_images(self, settings: _Settings) -> list[PrebuiltImage]:
        images = [PrebuiltImage.open(folder) for folder in settings.prebuilt or ()]
        for image in images:
            if (target := image.label.target) != self.name:
                raise InputError(
                    f"prebuilt: {image.path.parent} is for {_KINDS[target]} board. "
                    f'Set target = "{target}".'
                )
        return images

    def _prebuilt(self, settings: _Settings, contents: ImageContents) -> PrebuiltImage:
        images = self.ready_images(settings)
        fitting = [image for image in images if image.label.contents == contents]
        if len(fitting) != 1:
            held = ", ".join(image.label.contents.key for image in images)
            raise InputError(
                f"prebuilt: one image must serve {contents.key}, and these hold: {held}. Add or "
                "remove one, or choose cells with --only."
            )
        return fitting[0]

    def describe_image(self, image: Firmware) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        if isinstance(image, PrebuiltImage):
            facts["sha256"] = image.sha256
        if isinstance(image, WestImage) and not image.workspace.is_stand_in:
            facts["zephyr"] = image.workspace.version
        return facts

    def check_boot(self, agent: Agent) -> None:
        said = next((word for word in ("simulated", "emulated") if word in agent.greeting), "real")
        if said != ("simulated" if self.simulated else "emulated" if self.emulated else "real"):
            raise BoardUnusableError(
                f"its target is {self.name!r}, but it says that it is {said}. Its figures would "
                "be mislabelled"
            )

    def diagnose(self, name: str, settings: _Settings) -> Iterator[Check]:
        if settings.prebuilt:
            yield attempt(
                f"{name}: prebuilt",
                lambda: ", ".join(each.name for each in self.ready_images(settings)),
            )
            return
        try:
            if not (found := self.workspace(settings)).is_stand_in:
                yield from check_workspace(found, needs_blobs=not self.emulated)
        except QrigError as error:
            yield Check("Zephyr", False, str(error))
