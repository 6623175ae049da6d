"""How an image is to be flashed, from the runners.yaml that its build left."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from qrig.boards.zephyr.west_output import BINARY, RUNNERS, Output
from qrig.core.errors import InputError

RUNNER = "esp32"
BAUD_OPTION, PORT_OPTION = "--esp-baud-rate", "--esp-device"
_ADDRESS_OPTION, _NO_STUB = "--esp-app-address", "--esp-no-stub"
_NUMBER, _WORD = r"0[xX][0-9a-fA-F]+|0|[1-9][0-9]*", r"\w+"
# Each option's form, and its default in Zephyr's runner. A guessed address would not boot.
_OBEYED = {
    _ADDRESS_OPTION: (_NUMBER, ""),
    BAUD_OPTION: (_NUMBER, "921600"),
    "--esp-flash-mode": (_WORD, "dio"),
    "--esp-flash-freq": (_WORD, "40m"),
    "--esp-flash-size": (_WORD, "detect"),
}
# These change nothing in what is written. The rig file chooses the port.
_HARMLESS = {
    *(PORT_OPTION, "--esp-idf-path", "--esp-monitor-baud", "--esp-tool", "--reset"),
    *("--esp-boot-address", "--esp-partition-table-address"),
}
_REFUSED = {
    "--esp-flash-bootloader": "writing a boot loader",
    "--esp-flash-partition_table": "writing a partition table",
    "--esp-encrypt": "writing encrypted flash",
}


@dataclass(frozen=True)
class Flashing:
    binary: Path
    address: int
    baud: int
    general_options: tuple[str, ...]  # for esptool, before its command
    write_options: tuple[str, ...]


def runner_options(arguments: Sequence[str]) -> dict[str, str]:
    """Both `--key=value` and `--key value`. The last one counts."""
    options = {}
    for argument, following in itertools.pairwise([*arguments, "--"]):
        if argument.startswith("-"):
            key, equals, value = argument.partition("=")
            options[key] = value if equals or following.startswith("-") else following
    return options


def read_runners(folder: Path) -> Flashing:
    """Refuses a build for which `west flash` would do more than we do."""
    output, path = Output.read(folder), folder / RUNNERS
    options = runner_options(output.arguments(RUNNER))
    if not options.get(_ADDRESS_OPTION):
        raise InputError(
            f"{path} has no usable {_ADDRESS_OPTION} under args.{RUNNER}. Is it an ESP32 build?"
        )
    if skipped := sorted(options.keys() - {*_OBEYED, *_HARMLESS, _NO_STUB}):
        asked = " and ".join(_REFUSED.get(key, key) for key in skipped)
        raise InputError(
            f"{path} asks for {asked}, which qrig does not do. Build the image without that, "
            "with Zephyr's simple boot or for MCUboot."
        )
    values = {key: options.get(key) or default for key, (_, default) in _OBEYED.items()}
    for key, (form, _) in _OBEYED.items():
        if not re.fullmatch(form, values[key]):
            raise InputError(f"{path} has a malformed {key}: {values[key][:40]!r}.")
    address, baud = int(values.pop(_ADDRESS_OPTION), 0), int(values.pop(BAUD_OPTION), 0)
    return Flashing(
        output.binary or folder / BINARY,
        address,
        baud,
        ("--no-stub",) * (_NO_STUB in options),
        tuple(word for key, value in values.items() for word in (key.replace("esp-", ""), value)),
    )
