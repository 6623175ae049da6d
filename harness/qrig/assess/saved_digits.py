"""Samples that were saved as text. Errors give a line's number, never its content."""

import base64
import itertools
import json
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator

from qrig.assess.result import Encoding

_PRINTABLE = frozenset(string.printable + "\xa0")
# Random bytes are 39% printable, and random 7-bit samples 78%. A text may hold some line noise.
_TEXT_SHARE = 0.9
_SEPARATORS = r"""\s,;:"'\[\]{}"""
_WORD = re.compile(rf"[^{_SEPARATORS}]+")
# A long line is taken in pieces, so that only as much is decoded as is needed.
_HEX_WORD = re.compile(rf"[^{_SEPARATORS}\\-]{{1,4096}}")
_HEX_PREFIX = re.compile(r"\b0[xX]|\\x")
_BASE64_WORD = re.compile(r"[^\s=]{1,4096}=*|=+")
# Enough to tell the encodings apart, and to outweigh a title.
_LOOK_AHEAD = 1 << 18


class UnreadableTextError(ValueError):
    """The message completes a sentence that starts with the file's name."""


def as_text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


def is_text(data: bytes) -> bool:
    # The commonest is left out, because a stuck source may be stuck at a letter.
    others = Counter(as_text(data[:_LOOK_AHEAD])).most_common()[1:]
    printable = sum(count for character, count in others if character in _PRINTABLE)
    return printable > _TEXT_SHARE * sum(count for _, count in others)


def recognise(text: str) -> Encoding:
    """Goes by the bulk of the text, so that decoding can name the line of a stray word."""
    head = text[:_LOOK_AHEAD]
    digits = "".join(_HEX_WORD.findall(_HEX_PREFIX.sub(" ", head)))
    counts = Counter(digits)

    def share(characters: str) -> float:
        return sum(counts[each] for each in characters) / max(1, len(digits))

    if share("01") > 0.99:
        if "1" in digits and "1" not in digits[::2]:
            raise UnreadableTextError(
                "could be bits, or hex of the values 00 and 01. Give --encoding bits or hex."
            )
        return "bits"
    if share(string.hexdigits) > 0.99 and share(string.digits) > 0 and share("abcdefABCDEF") > 0.01:
        return "hex"
    # Without its two signs it may as well be base32, base58 or a list of passwords.
    has_signs = set("+/") <= set(head) or set("-_") <= set(head)
    if has_signs and share(string.ascii_letters + string.digits + "+/_=") > 0.99:
        return "base64"
    raise UnreadableTextError(
        "looks like text, but not clearly like hex, base64 or the digits 0 and 1. Save the "
        "samples alone in one of those, with no offsets or headings, and name it with --encoding. "
        "If each byte of the file is a sample, give --encoding binary."
    )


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
