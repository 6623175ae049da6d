"""What a rig file can say about one board. docs/rigs.md describes each key."""

import re
import shlex
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from qrig.core import files
from qrig.core.files import Count, Location, Several, Table, Text
from qrig.core.names import choose

Images = Literal["shared", "per-config"]


def _images(typed: object) -> object:
    return choose(typed, ("shared", "per-config"), "choice") if isinstance(typed, str) else typed


def _build(typed: object) -> object:
    return choose(typed, ("there", "copy"), "choice") if isinstance(typed, str) else typed


def _destination(text: str) -> str:
    """ssh puts these parts into a ProxyCommand, so none may mean anything to a shell."""
    user, host = r"(?:\w[\w.@-]*@)?", r"\w[\w.-]*"
    uri = rf"ssh://{user}(?:{host}|\[[0-9a-fA-F:]+\])(?::\d{{1,5}})?"
    ipv6 = r"[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(?:%\w+)?"
    if not re.fullmatch(rf"{uri}|{user}(?:{host}|{ipv6})", text, re.ASCII):
        raise ValueError(
            "give USER@HOST, ssh://USER@HOST:PORT, or a Host of your SSH configuration, which is "
            "also the place for options."
        )
    return text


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


def _program(text: str, info: ValidationInfo) -> str:
    return files.beside_the_file(text, info) if "/" in text else text


def _command(words: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    if not words or not words[0] or any("\0" in word for word in words):
        raise ValueError('give a program and its arguments, as in ["uhubctl", "-a", "cycle"].')
    if operators := sorted({"&&", "||", ";", "|", ">"}.intersection(words)):
        raise ValueError(f"there is no shell to run {operators[0]!r}. Put the steps in a script.")
    return (_program(words[0], info), *words[1:])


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
SSH_KEYS = {"ssh", "ssh_config", "build", "compiler", "reconnect_s"}


class BoardSettings(Table):
    heap: Annotated[Count, Field(ge=1024, le=16_000_000)] | None = None
    stack: Annotated[Count, Field(ge=4096, le=1_000_000)] | None = None  # for primitives
    voltage_v: Annotated[files.Number, Field(gt=0, le=1000)] | None = None
    current_ma: Annotated[files.Number, Field(gt=0, le=1_000_000)] | None = None
    marker_pin: Annotated[Count, Field(ge=0, le=1023)] | None = None
    marker_chip: Annotated[Count, Field(ge=0, le=63)] | None = None
    images: Annotated[Images, BeforeValidator(_images)] | None = None

    ssh: Annotated[Text, AfterValidator(_destination)] | None = None
    ssh_config: Location | None = None
    build: Annotated[Literal["there", "copy"], BeforeValidator(_build)] | None = None
    compiler: Annotated[Text, AfterValidator(_program)] | None = None
    reconnect_s: Annotated[files.Number, Field(ge=0, le=86_400)] | None = None

    platform: Name | None = None
    workspace: Location | None = None
    build_options: Several[Annotated[Text, AfterValidator(_cmake_option)]] | None = None
    prebuilt: Several[Location] | None = None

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
    def given(self) -> set[str]:
        return {key for key in BoardSettings.model_fields if getattr(self, key) is not None}
