"""Pre-shared keys, in a file with one IDENTITY:HEX on each line, as GnuTLS's psktool writes it."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from qrig.core.errors import InputError
from qrig.core.saved_text import read_text

RANDOM_BYTES = 32
_LINE = re.compile(r"([ -~]{1,64}?)\s*:\s*((?:[0-9a-fA-F]{2}){16,64})")
_LARGEST_FILE = 16 << 20


@dataclass(frozen=True)
class Psk:
    identity: str
    key: bytes = field(repr=False)

    @classmethod
    def random(cls, identity: str) -> Self:
        return cls(identity, secrets.token_bytes(RANDOM_BYTES))


def read_psks(path: Path, what: str) -> list[Psk]:
    """No error quotes the file."""
    found: dict[str, Psk] = {}
    try:
        lines = read_text(path, _LARGEST_FILE).splitlines()
    except InputError as error:
        raise InputError(f"{what}: cannot read {error}") from None
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        if not (parts := _LINE.fullmatch(line)):
            raise InputError(
                f"{what}: line {number} of {path} is not IDENTITY:KEY, with up to 64 ASCII "
                "characters and then 16 to 64 bytes in hex."
            )
        psk = Psk(parts[1], bytes.fromhex(parts[2]))
        if found.setdefault(psk.identity, psk) != psk:
            raise InputError(f"{what}: line {number} of {path} gives an identity a second key.")
    if not found:
        raise InputError(f"{what}: {path} holds no key.")
    return list(found.values())


def as_file(psks: Iterable[Psk]) -> bytes:
    return "".join(f"{each.identity}:{each.key.hex()}\n" for each in psks).encode()
