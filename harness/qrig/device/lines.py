"""The agent's line format: `@SEQUENCE WORD key=value ... *CRC32`."""

import re
import zlib
from collections.abc import Mapping
from typing import NamedTuple

_LINE = re.compile(rb"(@(\d{1,10}) ([a-z]+)((?: \w+=[!-~]*)*)) \*([0-9a-f]{8})")


class Line(NamedTuple):
    sequence: int
    word: str
    fields: dict[str, str]


def encode(sequence: int, word: str, fields: Mapping[str, object]) -> bytes:
    body = " ".join([f"@{sequence}", word, *(f"{key}={value}" for key, value in fields.items())])
    return f"{body} *{zlib.crc32(body.encode()):08x}\n".encode()


def decode(raw: bytes) -> Line | None:
    """None unless the checksum holds. Other output may come before the line."""
    raw = raw.rstrip(b"\r\n")
    for start in re.finditer(rb"@", raw):
        match = _LINE.fullmatch(raw, start.start())
        if match and zlib.crc32(match[1]) == int(match[5], 16):
            pairs = (field.partition("=") for field in match[4].decode().split())
            return Line(int(match[2]), match[3].decode(), {key: value for key, _, value in pairs})
    return None
