"""The Zephyr application on ESP32 boards, and on simulated ones that take the same path."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from qrig.boards.zephyr import workspace
from qrig.boards.zephyr.esp32.device import attached
from qrig.boards.zephyr.images import WestImage
from qrig.boards.zephyr.prebuilt import PrebuiltImage
from qrig.build.firmware import Firmware
from qrig.build.recipes import Recipe
from qrig.build.tools import Tool
from qrig.core.algorithms import PLAIN
from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.core.errors import InputError
from qrig.device import wifi
from qrig.device.settings import WHEREABOUTS, BoardSettings
from qrig.device.target import Device, Target

PLATFORMS = {
    "esp32": "esp32_devkitc/esp32/procpu",
    "esp32s3": "esp32s3_devkitc/esp32s3/procpu",
    "esp32c3": "esp32c3_devkitm",
    "esp32c6": "esp32c6_devkitc/esp32c6/hpcore",
}

_KINDS = {"zephyr": "a real", "simulated": "a simulated", "zephyr-qemu": "an emulated"}


def refuse_needless_keys(settings: BoardSettings) -> None:
    for key, excluded in (
        ("prebuilt", {"workspace", "build_options", "heap", "stack"}),
        ("place", {"port", "usb_serial", "usb_location"}),
        ("port", {"usb_serial", "usb_location"}),
    ):
        if key in settings.given and (clashes := sorted(settings.given & excluded)):
            raise ValueError(f"{clashes[0]!r} has no effect beside {key!r}. Keep one of them.")


@dataclass(frozen=True, kw_only=True)
class ZephyrTarget(Target):
    runs_zephyr = True

    def check_settings(self, settings: BoardSettings) -> None:
        given = settings.given
        if not given & {"platform", "prebuilt"}:
            raise ValueError(f'give its `platform`, as in platform = "{PLATFORMS["esp32"]}".')
        if (settings.platform or "").startswith(("qemu_", "native_")):
            raise ValueError(
                f"{settings.platform} is no real board, and its times would be labelled as one's. "
                'Set target = "zephyr-qemu", without a `platform`.'
            )
        if not given.intersection(WHEREABOUTS):
            raise ValueError("say where it is, with `port`. `qrig boards` finds the ports.")
        refuse_needless_keys(settings)
        if "coordinator" in given and "place" not in given:
            raise ValueError("`coordinator` goes with a labgrid `place`.")
        if self.simulated and "workspace" in given:
            raise ValueError("a simulated board is built without a `workspace`. Remove it.")

    def tools_for(self, settings: BoardSettings) -> tuple[Tool, ...]:
        return ()

    def workspace(self, settings: BoardSettings) -> workspace.Workspace:
        return workspace.stand_in() if self.simulated else workspace.find(settings.workspace)

    def platform(self, settings: BoardSettings) -> str:
        return settings.platform or "a prebuilt image's platform"

    def heap_for(self, settings: BoardSettings, application: str | None) -> int | None:
        return settings.heap

    def contents_for(self, settings: BoardSettings, cell: Cell) -> Contents:
        wanted = super().contents_for(settings, cell)
        if not settings.prebuilt or wanted.application:
            return wanted
        held = [image.label.contents for image in self.prebuilt_images(settings)]
        choices = [wanted]
        if settings.images is None:
            choices += [Contents.of(cell, per_config=each) for each in (True, False)]
        if any(contents.kex == PLAIN for contents in choices):
            # Every image has the pool and plain CoAP.
            choices += [
                contents
                for contents in held
                if contents.profile == cell.profile and not contents.application
            ]
        return next((contents for contents in choices if contents in held), wanted)

    def firmware(
        self, settings: BoardSettings, contents: Contents, recipe: Recipe | None = None
    ) -> Firmware:
        if settings.prebuilt and recipe:
            raise InputError(
                f"profiles.{recipe.name}: qrig builds it, so a board with `prebuilt` cannot run it."
            )
        if settings.prebuilt:
            return self._prebuilt(settings, contents)
        options = settings.build_options or ()
        return WestImage(
            self.workspace(settings),
            self.platform(settings),
            contents,
            settings.heap,
            options,
            settings.stack,
            recipe,
            recipe.compiler_for(self.name) if recipe else None,
        )

    def prebuilt_images(self, settings: BoardSettings) -> list[PrebuiltImage]:
        images = [PrebuiltImage.open(folder) for folder in settings.prebuilt or ()]
        for image in images:
            if (target := image.label.target) != self.name:
                raise InputError(
                    f"prebuilt: {image.path.parent} is for {_KINDS[target]} board. "
                    f'Set target = "{target}".'
                )
        return images

    def _prebuilt(self, settings: BoardSettings, contents: Contents) -> Firmware:
        images = self.prebuilt_images(settings)
        fitting = [image for image in images if image.label.contents == contents]
        if len(fitting) != 1:
            held = ", ".join(image.label.contents.key for image in images)
            raise InputError(
                f"prebuilt: one image must serve {contents.key}, and these hold: {held}. Add or "
                "remove one, or choose cells with --only."
            )
        return fitting[0]

    def machine(self, settings: BoardSettings) -> str:
        platform = self.platform(settings)
        return f"a simulation of {platform}" if self.simulated else platform

    @contextlib.contextmanager
    def attach(self, name: str, settings: BoardSettings, log: IO[bytes]) -> Iterator[Device]:
        with attached(name, settings, log) as device:
            yield device

    def network(self) -> wifi.Network:
        return wifi.network_from_environment("simulated" if self.simulated else "")


TARGET = ZephyrTarget(
    name="zephyr",
    cost="time_us",
    standalone=True,
    default_images="per-config",
    meaning=(
        "A Zephyr application on silicon. Times are by the board's own clock unless a table says "
        "otherwise, and where there is a server they include Wi-Fi, its work and the round trips."
    ),
)
SIMULATED = ZephyrTarget(
    name="simulated",
    cost="time_us",
    simulated=True,
    standalone=True,
    default_images="per-config",
    meaning=(
        "Simulated: the Zephyr application as a Linux process, behind a mock ROM loader and with "
        "no radio. It exercises the rig. Its figures say nothing about any microcontroller."
    ),
)
