"""Starting the server of the hybrid session, for one suite."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from qrig.build.images import NATIVE, Image
from qrig.core.contents import ImageContents
from qrig.core.errors import QrigError
from qrig.core.paths import TARGETS
from qrig.core.processes import Child
from qrig.workloads.qkd import dimensions, firmware

_START_SECONDS = 30


def qkd_image() -> Image:
    """This machine's, which has the server beside the agent."""
    contents = ImageContents("fast", application=dimensions.APPLICATION)
    return Image(firmware.application(contents), TARGETS / "ports/host", contents, NATIVE)


class SessionServer(NamedTuple):
    port: int
    child: Child

    def check(self) -> None:
        if ending := self.child.ending():
            raise QrigError(f"the hybrid server {ending}")


@contextlib.contextmanager
def running_session_server(
    agent: Path, settings: Mapping[str, object], log: Path
) -> Iterator[SessionServer]:
    """`agent` is the built image. targets/qkd/server/main.c reads the settings."""
    with log.open("ab", buffering=0) as errors:
        said_before = errors.tell()
        child = Child([agent.with_name("qrig-hybrid-server")], errors)
        try:
            child.write(json.dumps(settings).encode())
            try:
                port = int(child.read_line(_START_SECONDS).partition(b"=")[2])
            except EOFError as ending:
                said = log.read_bytes()[said_before:].decode(errors="replace").strip()
                raise QrigError(f"the hybrid server {ending}: {said}") from None
            yield SessionServer(port, child)
        finally:
            status = child.stop(patience=_START_SECONDS)
    if status != 0:
        raise QrigError(f"the hybrid server {child.ending()}. See {log}.")
