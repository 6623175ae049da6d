"""Finding the benchmark firmware's messages in what a terminal saved."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from qrig.core.saved_text import encoding_of
from qrig.tools.importing.source import Source

_ESCAPE = re.compile(r"(?:\x1b|␛|\^\[|\\x1b|\\033|<0x1b>)(?:\[[0-9;?]*[A-Za-z]|\(B)")
_LINE_END = re.compile(r"\r*\n|\r")
_MARKER = re.compile(r"\[BENCH(?:_(START|END|META|ERR|WARN))?\]")
# The same in a file's bytes, however wide its characters are.
_SAVED_MARKER = re.compile(rb"\[(\0{0,3})B\1E\1N\1C\1H")
_BOOTING = re.compile(r"rst:0x[0-9a-f]+ \(|ESP-ROM:|Booting Zephyr OS(?: build (\S+))?")
# What is left of a message whose marker was hit by noise.
_REMAINS = re.compile(r"\[BE|BENCH|(?:_get|_add|_roundtrip|_req|_rtt),\d|^[\w,]*\d,\d+,\d+\s*$")


class Message(NamedTuple):
    line: int
    # START, END, META, ERR or WARN as in the marker; ROW, BOOT for a banner, or DAMAGED.
    kind: str
    text: str
    is_closed: bool = True  # by a line end


def is_log(source: Source) -> bool:
    return bool(_SAVED_MARKER.search(source.data))


def text_of(source: Source) -> str:
    text = source.data.decode(encoding_of(source.data), errors="replace")
    if text.count("[BENCH") < len(_SAVED_MARKER.findall(source.data)):
        raise source.refusal(
            "the log is not all in one encoding, as when two programs append to one file. Save "
            "each part as its own file, or delete the noise at its start."
        )
    return text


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
