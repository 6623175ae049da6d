"""Samples that were saved as text. Errors give a line's number, never its content."""

import base64
import itertools
import re
from collections.abc import Callable, Iterator

from qrig.tools.assess.result import Encoding

_SEPARATORS = r"""\s,;:"'\[\]{}"""
_WORD = re.compile(rf"[^{_SEPARATORS}]+")
# A long line is taken in pieces, so that only as much is decoded as is needed.
_HEX_WORD = re.compile(rf"[^{_SEPARATORS}\\-]{{1,4096}}")
_HEX_PREFIX = re.compile(r"\b0[xX]|\\x")
_BASE64_WORD = re.compile(r"[^\s=]{1,4096}=*|=+")


class UnreadableTextError(ValueError):
    """The message completes a sentence that starts with the file's name."""


def _refusal(word: re.Match[str], problem: str) -> UnreadableTextError:
    line = len(re.findall(r"\r\n?|\n", word.string[: word.start()])) + 1
    return UnreadableTextError(
        f"has, in line {line}, {problem}. Keep only the samples, or give the right --encoding."
    )


def _bits(text: str) -> Iterator[bytes]:
    to_values = bytes.maketrans(b"01", b"\0\1")
    for word in _WORD.finditer(text):
        if word[0].strip("01"):
            raise _refusal(word, "something other than the digits 0 and 1")
        yield word[0].encode().translate(to_values)


def _hex(text: str) -> Iterator[bytes]:
    previous = None
    for word in _HEX_WORD.finditer(_HEX_PREFIX.sub(" ", text)):
        try:
            values = bytes.fromhex(word[0])
        except ValueError:
            raise _refusal(word, "something other than pairs of hex digits") from None
        # A dump's offsets are hex too, but wider than the groups that follow them.
        if previous and len(word[0]) < len(previous[0]):
            gap = set(word.string[previous.end() : word.start()])
            shares_line = gap and not gap & set("\r\n")
            if shares_line and _HEX_WORD.search(word.string, word.end()):
                raise _refusal(word, "groups of unequal width, as in a dump with offsets")
        previous = word
        yield values


def _base64(text: str) -> Iterator[bytes]:
    """Lines may be wrapped, or each be padded by itself."""
    words = itertools.chain(_BASE64_WORD.finditer(text), [None])
    for number, (word, following) in enumerate(itertools.pairwise(words)):
        assert word
        digits = word[0] if following else word[0] + "=" * (-len(word[0]) % 4)
        # A heading's letters are base64 too.
        if number == 0 and following and len(digits) < len(following[0]) and digits[-1] != "=":
            raise _refusal(word, "what looks like a heading")
        try:
            yield base64.b64decode(digits, altchars=b"-_", validate=True)
        except ValueError:
            raise _refusal(word, "something other than base64 in groups of four") from None


_DECODERS: dict[Encoding, Callable[[str], Iterator[bytes]]] = {
    "bits": _bits,
    "hex": _hex,
    "base64": _base64,
}


def decode(text: str, encoding: Encoding, enough: int) -> bytes:
    """Stops soon after `enough` samples."""
    samples = bytearray()
    for values in _DECODERS[encoding](text):
        samples += values
        if len(samples) >= enough:
            break
    return bytes(samples)
