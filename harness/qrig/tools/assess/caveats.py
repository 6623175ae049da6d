"""What a reader must know before quoting the figure."""

import string
from collections.abc import Iterator, Sequence

from qrig.tools.assess.estimators import TITLES
from qrig.tools.assess.reading import MOST_SAMPLES, Reading
from qrig.tools.assess.result import SAMPLES_REQUIRED, Caveat, Estimate, Origin

_TEXTS = {"hex": "hex text", "base64": "base64 text", "bits": "text of the digits 0 and 1"}
# With the byte-order marks, and the zeros of UTF-16.
_BYTES_OF_TEXT = frozenset(string.printable.encode() + b"\xef\xbb\xbf\xff\xfe\0")


def _conditioning(origin: Origin) -> str:
    opening = (
        "The system pool's output is hashed, so this figure is not the entropy of any noise source."
        if (origin.kind, origin.name) == ("source", "system")
        else "The figure means something only if these are raw samples, and many devices "
        "condition their output."
    )
    return (
        f"{opening} Hashed output passing tells nothing about its source: a hashed counter "
        "scores as well as ideal noise."
    )


def _extent(origin: Origin, count: int) -> Iterator[tuple[str, str]]:
    if count < SAMPLES_REQUIRED:
        yield (
            "too-little-data",
            f"Too little data: {count:,} samples, where SP 800-90B asks for at least "
            f"{SAMPLES_REQUIRED:,}. Good data scores lower, and rare faults are missed.",
        )
    if origin.kind == "source" and count < origin.samples_asked:
        yield (
            "source-ended",
            f"The source ended after {count:,} of the {origin.samples_asked:,} bytes asked for.",
        )
    if origin.file_has_more and origin.file_bytes:
        used = (
            f"{count:,} of the file's {origin.file_bytes:,} bytes"
            if origin.encoding == "binary"
            else f"{count:,} samples in the file's {origin.file_bytes:,} bytes of text"
        )
        yield (
            "part-of-file",
            f"Only the first {used} were used. --bytes takes up to {MOST_SAMPLES:,}.",
        )
    if origin.encoding != "binary":
        yield "decoded", f"The file is {_TEXTS[origin.encoding]}, and was decoded first."


def _values(samples: bytes, bits: int) -> Iterator[tuple[str, str]]:
    values = set(samples)
    width = max(values).bit_length()
    if len(values) == 1:
        yield "constant", "Every sample is the same, so there is no entropy to estimate."
    elif len(values) == 2 and bits > 1:
        yield "two-values", "Only two values occur, so the samples were assessed as binary."
    elif width < bits:
        yield (
            "narrow",
            f"No sample uses more than {width} of its {bits} bits, which lowers H_bitstring. "
            f"If that is by design, give --bits-per-sample {width}.",
        )


def _undecoded(reading: Reading) -> Iterator[tuple[str, str]]:
    origin, values = reading.origin, set(reading.samples)
    is_raw_file = (origin.kind, origin.encoding) == ("file", "binary")
    if is_raw_file and len(values) > 1 and values <= _BYTES_OF_TEXT:
        yield (
            "only-characters",
            "Each byte was taken as a sample, and all are characters of text. If the file spells "
            "its samples out, this is not their figure: give --encoding hex, base64 or bits.",
        )


def _failures(estimates: Sequence[Estimate]) -> Iterator[tuple[str, str]]:
    for each in estimates:
        if each.status == "failed":
            where = "samples" if each.on == "samples" else "bit string"
            cause = (
                " A long stretch that occurs twice in the data has this effect."
                if each.estimator == "lrs" and "did not finish" in each.detail
                else ""
            )
            yield (
                "estimator-failed",
                f"{TITLES[each.estimator]} failed on the {where}: {each.detail}.{cause}",
            )


def caveats(reading: Reading, bits: int, estimates: Sequence[Estimate]) -> list[Caveat]:
    found = [
        *_undecoded(reading),
        ("conditioning", _conditioning(reading.origin)),
        *_failures(estimates),
        *_extent(reading.origin, len(reading.samples)),
        *_values(reading.samples, bits),
        (
            "not-a-validation",
            "An estimate is not a validation: there was no restart test, and no model of the "
            "noise source.",
        ),
    ]
    return [Caveat(code=code, text=text) for code, text in found]
