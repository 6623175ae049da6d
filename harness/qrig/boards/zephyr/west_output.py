"""The files of a west build that an image consists of."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from qrig.core.errors import InputError, QrigError
from qrig.core.saved_text import read_text
from qrig.core.saved_yaml import read_yaml

BINARY, ELF, RUNNERS, SETTINGS = "zephyr.bin", "zephyr.elf", "runners.yaml", ".config"
# Only a sysbuild leaves this, in its top folder.
DOMAINS = "domains.yaml"


@dataclass(frozen=True)
class Output:
    """What the runners.yaml in a folder says. A build for an emulator may have none."""

    folder: Path
    document: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> "Output":
        path = folder / RUNNERS
        if not path.is_file():
            return cls(folder, {})
        document = read_yaml(path)
        if not isinstance(document, dict) or not all(
            isinstance(document.get(key, {}), dict) for key in ("config", "args")
        ):
            raise InputError(f"{path}: west writes a `config` and an `args` table here.")
        return cls(folder, document)

    def _named(self, key: str) -> Path | None:
        if not (name := self.document.get("config", {}).get(key)):
            return None
        path = Path(str(name))
        # A signed image's path is absolute, and the build folder may have been moved or copied.
        is_own = path.is_absolute() and path.parent.name == "zephyr"
        return self.folder / (path.name if is_own else path)

    @property
    def elf(self) -> Path:
        return self._named("elf_file") or self.folder / ELF

    @property
    def binary(self) -> Path | None:
        """The file that west flashes, if the build made one."""
        usual = self.folder / BINARY
        return self._named("bin_file") or (usual if usual.is_file() else None)

    @property
    def missing(self) -> list[str]:
        files = [self.binary, self.elf]
        if is_enabled(self.folder, "CONFIG_SOC_FAMILY_ESPRESSIF_ESP32") is not False:
            files.append(self.folder / RUNNERS)
        return [file.name for file in files if file and not file.is_file()]

    def arguments(self, runner: str) -> list[str]:
        words = self.document.get("args", {}).get(runner)
        return list(map(str, words)) if isinstance(words, list) else []


def is_enabled(folder: Path, option: str) -> bool | None:
    """None if the build's settings are not there."""
    if not (folder / SETTINGS).is_file():
        return None
    return bool(re.search(rf"^{option}=y$", read_text(folder / SETTINGS), re.M))


def keep(build: Path, entry: Path) -> Path:
    """Copies them from a build folder to a new one, where they have the usual names."""
    if (build / DOMAINS).is_file():
        raise QrigError("west made a sysbuild. Turn that off: west config build.sysbuild false")
    output = Output.read(build / "zephyr")
    if output.missing:
        raise QrigError(f"west left no {output.missing[0]} in {output.folder}")
    entry.mkdir()
    shutil.copy(output.folder / SETTINGS, entry)
    config = dict(output.document.get("config", {}))
    for key, file, name in (("elf_file", output.elf, ELF), ("bin_file", output.binary, BINARY)):
        if file:
            shutil.copy(file, entry / name)
            config[key] = name
    runners = yaml.safe_dump(output.document | {"config": config}, sort_keys=False)
    (entry / RUNNERS).write_text(runners)
    return entry
