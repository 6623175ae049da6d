"""What a rig file can say about a Linux board. docs/linux-boards.md describes each key."""

import re
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator, Field

from qrig.core import files
from qrig.core.files import Location, Text
from qrig.device.target import BoardSettings

_SSH_KEYS = {"ssh_config", "build", "compiler", "reconnect_s"}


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


class HostSettings(BoardSettings):
    target: str = "host"
    ssh: Annotated[Text, AfterValidator(_destination)] | None = None
    ssh_config: Location | None = None
    build: Annotated[str, files.one_of(("there", "copy"), "choice")] | None = None
    compiler: files.Program | None = None
    reconnect_s: Annotated[files.Number, Field(ge=0, le=86_400)] | None = None

    @pydantic.model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if not self.ssh and (strays := sorted(self.given & _SSH_KEYS)):
            raise ValueError(f'{strays[0]!r} goes with `ssh`, as in ssh = "pi@raspberrypi".')
        if self.compiler and self.build != "copy":
            raise ValueError('`compiler` is a cross-compiler on this machine. Add build = "copy".')
        return self
