"""A west workspace around the stand-in, and the programs that it builds."""

import contextlib
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from qrig.boards.zephyr.settings import PLATFORMS
from qrig.build import object_cache, sources
from qrig.core.paths import TARGETS
from qrig.core.processes import Child
from qrig.device import lines

PORT = TARGETS / "ports/zephyr"
ESP32, ESP32S3, ESP32C3, ESP32C6 = BOARDS = tuple(PLATFORMS.values())


def library_folders():
    return {
        "WOLFSSL_DIR": sources.fetch(sources.WOLFSSL),
        "LIBCOAP_DIR": sources.fetch(sources.LIBCOAP),
    }


@dataclass
class Workspace:
    """Holds its own copy of targets/, which is all that a wheel ships."""

    folder: Path

    @classmethod
    def create(cls, folder):
        shutil.copytree(TARGETS, folder / "targets")
        shutil.copytree(PORT / "standin", folder / "zephyr")
        (folder / ".west").mkdir()
        (folder / ".west/config").write_text("[manifest]\npath = zephyr\n")
        return cls(folder)

    @property
    def port(self):
        return self.folder / "targets/ports/zephyr"

    @property
    def out(self):
        return self.folder / "build/zephyr"

    def west(self, *arguments, env=()):
        inherited = object_cache.environment()
        inherited.pop("ZEPHYR_BASE", None)
        return subprocess.run(
            [sys.executable, "-m", "west", *map(str, arguments)],
            cwd=self.folder,
            env=inherited | dict(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=550,
            check=False,
        )

    def build(self, application, *flags, board=ESP32, env=(), find_sources=False, **variables):
        variables |= {} if find_sources else library_folders()
        options = [f"-D{name}={value}" for name, value in variables.items()]
        options += object_cache.cmake_options(self.folder / "targets")
        arguments = ["-b", board, "-d", "build", *flags, self.port / application, "--", *options]
        return self.west("build", *arguments, env=env)

    def configure(self, application, **options):
        return self.build(application, "--cmake-only", **options)


class Console:
    """A running image. `seen` has every line so far."""

    def __init__(self, child):
        self.child = child
        self.seen = []
        self._rest = b""
        self._sequence = 0

    def wait_for(self, wanted, seconds=120):
        deadline = time.monotonic() + seconds
        while True:
            while b"\n" not in self._rest:
                assert time.monotonic() < deadline, f"no {wanted!r} in {self.seen}"
                self._rest += self.child.read(deadline)
            line, _, self._rest = self._rest.partition(b"\n")
            self.seen.append(line.decode().rstrip())
            if wanted in self.seen[-1]:
                return self.seen[-1]

    def send(self, verb, **arguments):
        self._sequence += 1
        self.child.write(lines.encode(self._sequence, verb, arguments))

    def ask(self, verb, **arguments):
        self.send(verb, **arguments)
        fields = lines.decode(self.wait_for(f"@{self._sequence} done").encode()).fields
        return {k: int(v) if v.lstrip("-").isdigit() else v for k, v in fields.items()}

    def tell(self, verb, **arguments):
        assert self.ask(verb, **arguments)["status"] == "ok"


@contextlib.contextmanager
def started(program, **faults):
    settings = [f"QRIG_STANDIN_{name.upper()}={value}" for name, value in faults.items()]
    child = Child(["env", *settings, program], None)
    try:
        yield Console(child)
    finally:
        child.stop()
