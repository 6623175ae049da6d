"""Finding the benchmark firmware's messages in what a terminal saved."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from qrig.importing.source import Source

_ESCAPE = re.compile(r"(?:\x1b|␛|\^\[|\\x1b|\\033|<0x1b>)(?:\[[0-9;?]*[A-Za-z]|\(B)")
_LINE_END = re.compile(r"\r*\n|\r")
_MARKER = re.compile(r"\[BENCH(?:_(START|END|META|ERR|WARN))?\]")
_BOOTING = re.compile(r"rst:0x[0-9a-f]+ \(|ESP-ROM:|Booting Zephyr OS(?: build (\S+))?")
# What is left of a message whose marker was hit by noise.
_REMAINS = re.compile(r"\[BE|BENCH|(?:_get|_add|_roundtrip|_req|_rtt),\d|^[\w,]*\d,\d+,\d+\s*$")


class Message(NamedTuple):
    line: int
    # START, END, META, ERR or WARN as in the marker; ROW, BOOT for a banner, or DAMAGED.
    kind: str
    text: str
    is_closed: bool = True  # by a line end


def log_encoding(source: Source) -> str | None:
    """Goes by the markers, because noise at the start may look like any encoding."""
    found = []
    for encoding, width in (("utf-8", 1), ("utf-16", 2), ("utf-32", 4)):
        at = source.data.find((b"\0" * (width - 1)).join(bytes([byte]) for byte in b"[BENCH"))
        if at >= 0:
            found.append(encoding + ("" if width == 1 else "-be" if at % width else "-le"))
    if len(found) > 1:
        raise source.refusal(
            f"the log is partly {found[0]} and partly {found[1]}, as when two programs append to "
            "one file. Save each part as its own file."
        )
    return found[0] if found else None


def messages(text: str) -> Iterator[Message]:
    lines = _LINE_END.split(_ESCAPE.sub("", text))
    for number, line in enumerate(lines, 1):
        before, *marked = _MARKER.split(line)
        if _REMAINS.search(before):
            yield Message(number, "DAMAGED", before)
        if banner := _BOOTING.search(before):
            yield Message(number, "BOOT", banner[1] or "")
        for index in range(0, len(marked), 2):
            kind, body = marked[index : index + 2]
            banner = _BOOTING.search(body)
            is_closed = index + 2 == len(marked) and number < len(lines) and not banner
            yield Message(number, kind or "ROW", body.strip(), is_closed)
            if banner:
                yield Message(number, "BOOT", banner[1] or "")
