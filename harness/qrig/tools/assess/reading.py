"""Getting the samples from a file or a source."""

import hashlib
import re
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from qrig.core.errors import InputError, QrigError
from qrig.core.saved_text import as_text
from qrig.tools.assess import saved_digits
from qrig.tools.assess.result import Encoding, Origin

# With this many, every estimator has what it needs: the t-tuple estimator, for one, wants a
# value that occurs 35 times.
FEWEST_SAMPLES = 10_000
# The suffix arrays take about 110 bytes of memory for each sample.
MOST_SAMPLES = 20_000_000

# Given a source and a count, returns raw bytes, within a deadline of its own.
ReadRaw = Callable[[str, int], bytes]

# "0x1f, " on a line of its own, in UTF-16.
_MOST_TEXT_BYTES_A_SAMPLE = 16
# Compressed data would score well whatever it holds.
_CONTAINER = re.compile(
    rb"\x1f\x8b\x08|PK\x03\x04|\xfd7zXZ\0|\x28\xb5\x2f\xfd|BZh[1-9]1AY|7z\xbc\xaf|\x93NUMPY"
)
_TOO_FEW = (
    f"Some estimators cannot run on fewer than {FEWEST_SAMPLES:,}, so no estimate is possible. "
    "The standard asks for 1,000,000."
)


@dataclass(frozen=True)
class Reading:
    origin: Origin
    samples: bytes = field(repr=False)


def check_count(count: int) -> None:
    if count < FEWEST_SAMPLES:
        raise InputError(f"--bytes: {count:,} samples are too few. {_TOO_FEW}")
    if count > MOST_SAMPLES:
        raise InputError(f"--bytes: {count:,} is over the limit of {MOST_SAMPLES:,}.")


def read_source(spec: str, count: int, read_raw: ReadRaw) -> Reading:
    samples = read_raw(spec, count)
    if len(samples) < FEWEST_SAMPLES:
        raise QrigError(f"{spec} ended after {len(samples):,} bytes. {_TOO_FEW}")
    return Reading(Origin(kind="source", name=spec, samples_asked=count), samples)


def _start_of(path: Path, most_bytes: int) -> tuple[bytes, int]:
    """And the size of the whole file."""
    try:
        found = path.stat()
        # Opening a pipe or reading a device can wait for ever.
        if not stat.S_ISREG(found.st_mode):
            raise InputError(
                f"{path} is not a regular file. Give one, or device:PATH for a device."
            )
        with path.open("rb") as file:
            return file.read(most_bytes), found.st_size
    except FileNotFoundError:
        raise InputError(
            f"{path}: there is no such file, and it is not a source: system, device:PATH, "
            "quantis:pci:N or quantis:usb:N."
        ) from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _decode(
    path: Path, data: bytes, encoding: Encoding | None, enough: int, *, is_cut: bool
) -> tuple[bytes, Encoding]:
    if encoding is None and _CONTAINER.match(data):
        raise InputError(
            f"{path} starts like an archive or a NumPy file. Unpack the samples first, or give "
            "--encoding binary if each byte of the file is a sample."
        )
    if encoding is None or encoding == "binary":
        return data, "binary"
    text = as_text(data, errors="replace")
    if is_cut:
        # The cut may have split a word. One longer than this is never read to its end.
        text = text[:-4096] + re.sub(r"\s\S*\Z", "", text[-4096:])
    try:
        return saved_digits.decode(text, encoding, enough), encoding
    except saved_digits.UnreadableTextError as error:
        raise InputError(f"{path} {error}") from None


def read_file(path: Path, count: int, encoding: Encoding | None = None) -> Reading:
    """The first `count` samples. Without an `encoding`, each byte is one."""
    data, size = _start_of(path, count * _MOST_TEXT_BYTES_A_SAMPLE)
    is_cut = size > len(data)
    # One more than is wanted shows whether the file goes on.
    decoded, encoding = _decode(path, data, encoding, count + 1, is_cut=is_cut)
    samples = decoded[:count]
    if len(samples) < FEWEST_SAMPLES:
        read_as = "" if encoding == "binary" else f", read as {encoding}"
        raise InputError(f"{path} holds too few samples: {len(samples):,}{read_as}. {_TOO_FEW}")
    origin = Origin(
        kind="file",
        # A name that is not UTF-8 could be written neither to JSON nor to the page.
        name=str(path).encode(errors="backslashreplace").decode(),
        encoding=encoding,
        samples_asked=count,
        file_bytes=size,
        file_has_more=is_cut or len(decoded) > count,
        samples_sha256=hashlib.sha256(samples).hexdigest(),
    )
    return Reading(origin, samples)
