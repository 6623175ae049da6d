"""What a rig file can say about a Zephyr board. docs/rigs.md describes each key."""

import re
import shlex
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from qrig.core import files
from qrig.core.files import Count, Location, Several, Text
from qrig.device.target import BoardSettings


def _port(text: str, info: ValidationInfo) -> str:
    if scheme := re.match(r"(\w+)(://.*)", text):
        if scheme[1].lower() in ("rfc2217", "socket") and not re.match(r"://[^/?]+:\d+", scheme[2]):
            raise ValueError(f"give a host and a TCP port, as in {scheme[1].lower()}://lab:4000.")
        return scheme[1].lower() + scheme[2]
    return files.beside_the_file(text, info)


def _mac(text: str) -> str:
    digits = re.sub(r"[\s:.-]", "", text).lower()
    if not re.fullmatch(r"[0-9a-f]{12}", digits):
        raise ValueError("give six bytes in hex, as in 24:0a:c4:12:34:56.")
    return ":".join(re.findall("..", digits))


def _words(command: object) -> object:
    return shlex.split(command.replace("\xa0", " ")) if isinstance(command, str) else command


def _command(words: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    if not words or not words[0] or any("\0" in word for word in words):
        raise ValueError('give a program and its arguments, as in ["uhubctl", "-a", "cycle"].')
    if operators := sorted({"&&", "||", ";", "|", ">"}.intersection(words)):
        raise ValueError(f"there is no shell to run {operators[0]!r}. Put the steps in a script.")
    return (files.program(words[0], info), *words[1:])


def _name(text: str) -> str:
    if not re.fullmatch(r"[\w\[][\w./@:\[\]-]*", text):
        raise ValueError("give a name of letters, digits and . / @ : - only.")
    return text


def _cmake_option(text: str) -> str:
    if not text.startswith("-D") or re.match(r"-D(CONFIG_)?QRIG_(PROFILE|KEX|SIG|BUILD|SIM)", text):
        raise ValueError("give -DNAME=VALUE, for a setting that the campaign does not choose.")
    return text


Command = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(_command)]
Name = Annotated[Text, AfterValidator(_name)]
Baud = Annotated[Count, Field(ge=1200, le=5_000_000)]
# The keys that say where a board is.
WHEREABOUTS = ("port", "usb_serial", "usb_location", "mac", "place")
PLATFORMS = {
    "esp32": "esp32_devkitc/esp32/procpu",
    "esp32s3": "esp32s3_devkitc/esp32s3/procpu",
    "esp32c3": "esp32c3_devkitm",
    "esp32c6": "esp32c6_devkitc/esp32c6/hpcore",
}
_EXCLUDED_BY = {
    "prebuilt": {"workspace", "build_options", "heap", "stack"},
    "place": {"port", "usb_serial", "usb_location"},
    "port": {"usb_serial", "usb_location"},
}


class ZephyrSettings(BoardSettings):
    workspace: Location | None = None
    build_options: Several[Annotated[Text, AfterValidator(_cmake_option)]] | None = None
    prebuilt: Several[Location] | None = None

    @pydantic.model_validator(mode="after")
    def _has_no_needless_keys(self) -> Self:
        for key, excluded in _EXCLUDED_BY.items():
            if key in self.given and (clashes := sorted(self.given & excluded)):
                raise ValueError(f"{clashes[0]!r} has no effect beside {key!r}. Keep one of them.")
        return self


class QemuSettings(ZephyrSettings):
    target: str = "zephyr-qemu"

    @pydantic.model_validator(mode="after")
    def _has_no_meter(self) -> Self:
        for key in sorted(self.given & {"voltage_v", "current_ma", "marker_pin", "marker_chip"}):
            raise ValueError(f"{key!r} is for real boards, not for {self.target!r}. Remove it.")
        return self


class PortSettings(ZephyrSettings):
    """Enough to find and reset a chip, whatever it is."""

    target: str = "zephyr"
    platform: Name | None = None

    port: Annotated[Text, AfterValidator(_port)] | None = None
    usb_serial: Text | None = None
    usb_location: Text | None = None
    mac: Annotated[Text, AfterValidator(_mac)] | None = None
    place: Name | None = None
    coordinator: Name | None = None

    baud: Baud | None = None
    flash_baud: Baud | None = None
    reset_command: Command | None = None
    power_command: Command | None = None
    power_save: bool | None = None

    @property
    def places(self) -> list[tuple[str, object]]:
        # Several adapters may have one serial number.
        keys = self.given.intersection(WHEREABOUTS) - {"usb_serial"}
        return [(key, (getattr(self, key), self.coordinator)) for key in keys]


class ChipSettings(PortSettings):
    @pydantic.model_validator(mode="after")
    def _says_what_and_where(self) -> Self:
        if not (self.platform or self.prebuilt):
            raise ValueError(f'give its `platform`, as in platform = "{PLATFORMS["esp32"]}".')
        if (self.platform or "").startswith(("qemu_", "native_")):
            raise ValueError(
                f"{self.platform} is no real board, and its times would be labelled as one's. "
                'Set target = "zephyr-qemu", without a `platform`.'
            )
        if not self.given.intersection(WHEREABOUTS):
            raise ValueError("say where it is, with `port`. `qrig boards` finds the ports.")
        if self.coordinator and not self.place:
            raise ValueError("`coordinator` goes with a labgrid `place`.")
        if self.workspace and self.kind.simulated:
            raise ValueError("a simulated board is built without a `workspace`. Remove it.")
        return self
