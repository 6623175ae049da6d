"""How an image is to be flashed, from the runners.yaml that its build left."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from qrig.common.errors import InputError
from qrig.common.saved_text import read_text


@dataclass(frozen=True)
class Flashing:
    address: int
    baud: int
    general_options: tuple[str, ...]  # for esptool, before its command
    write_options: tuple[str, ...]


def _options(arguments: list[str]) -> dict[str, str]:
    """Both `--key=value` and `--key value`. The last one counts."""
    options = {}
    for argument, following in itertools.pairwise([*arguments, "--"]):
        if argument.startswith("--"):
            key, equals, value = argument.partition("=")
            options[key] = value if equals or following.startswith("--") else following
    return options


def read_runners(path: Path) -> Flashing:
    """The defaults are those of Zephyr's esp32 runner. A guessed address would not boot."""
    try:
        options = _options(list(yaml.load(read_text(path), yaml.BaseLoader)["args"]["esp32"]))
        address = int(options["--esp-app-address"], 0)
        baud = int(options.get("--esp-baud-rate") or 921_600)
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path} has no usable --esp-app-address under args.esp32. Is it an ESP32 build?"
        ) from error
    if "--esp-encrypt" in options:
        raise InputError(f"{path} asks for encrypted flash, which esptool cannot verify.")
    defaults = {"mode": "dio", "freq": "40m", "size": "detect"}
    values = {key: options.get(f"--esp-flash-{key}") or value for key, value in defaults.items()}
    if not all(re.fullmatch(r"\w+", value) for value in values.values()):
        raise InputError(f"{path} has a malformed --esp-flash option: {values}")
    return Flashing(
        address,
        baud,
        ("--no-stub",) * ("--esp-no-stub" in options),
        tuple(word for key, value in values.items() for word in (f"--flash-{key}", value)),
    )
