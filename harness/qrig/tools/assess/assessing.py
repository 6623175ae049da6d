"""One assessment, from the options to the saved result."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from qrig.core.errors import InputError
from qrig.report.pages import render_page
from qrig.tools import output
from qrig.tools.assess import library, plots, wording
from qrig.tools.assess.caveats import caveats
from qrig.tools.assess.combination import combine, judge
from qrig.tools.assess.estimation import OnStep, estimate
from qrig.tools.assess.profile import describe
from qrig.tools.assess.reading import Reading, ReadRaw, check_count, read_file, read_source
from qrig.tools.assess.result import SAMPLES_REQUIRED, Assessment, Encoding

RESULT, PAGE = "assessment.json", "report.html"


@dataclass(frozen=True)
class Options:
    count: int = SAMPLES_REQUIRED
    claim: float | None = None  # bits a sample
    bits_per_sample: int | None = None
    encoding: Encoding | None = None
    seconds_a_step: float | None = None


def _check_claim(claim: float | None, bits: int) -> None:
    if claim is not None and not 0 < claim <= bits:
        raise InputError(
            f"--claim: {claim:g} is not possible for {bits}-bit samples. Give the bits of "
            f"entropy in one sample, above 0 and up to {bits}."
        )


def _check(options: Options, *, is_source: bool) -> None:
    check_count(options.count)
    bits = options.bits_per_sample
    if bits is not None and not 1 <= bits <= 8:
        raise InputError(f"--bits-per-sample: give 1 to 8, not {bits}.")
    _check_claim(options.claim, bits or 8)
    if is_source and options.encoding not in (None, "binary"):
        raise InputError("--encoding is for files. A source gives raw bytes.")


def _sample_width(reading: Reading, given: int | None) -> int:
    name = reading.origin.name
    if reading.origin.encoding == "bits":
        if given not in (None, 1):
            raise InputError(
                f"--bits-per-sample: each digit in {name} is a 1-bit sample. Leave the option out."
            )
        return 1
    # Never inferred from the values, which would hide a stuck high bit.
    bits = given or 8
    if (needed := max(reading.samples).bit_length()) > bits:
        raise InputError(
            f"--bits-per-sample: {name} has values of {needed} bits, not {bits}. Each byte must "
            "hold one sample, in its low bits. For packed bits leave the option out: H_bitstring "
            "is then the estimate for each bit."
        )
    return bits


def assess(
    name: str,
    options: Options,
    *,
    read_raw: ReadRaw | None = None,
    out: Path | None = None,
    on_step: OnStep | None = None,
) -> tuple[Assessment, Path]:
    """`name` is a source if `read_raw` is given, or else a file. Also returns the folder."""
    _check(options, is_source=read_raw is not None)
    versions = {"qrig": version("qeaas-rig"), library.DISTRIBUTION: library.require()}
    with output.reserved(out, f"assess-{Path(name).name}") as path:
        reading = (
            read_source(name, options.count, read_raw)
            if read_raw
            else read_file(Path(name), options.count, options.encoding)
        )
        samples, bits = reading.samples, _sample_width(reading, options.bits_per_sample)
        _check_claim(options.claim, bits)
        estimates = estimate(samples, bits, seconds=options.seconds_a_step, on_step=on_step)
        entropy = combine(estimates, bits, is_constant=len(set(samples)) == 1)
        assessment = Assessment(
            made=datetime.now(UTC),
            versions=versions,
            origin=reading.origin,
            samples=len(samples),
            bits_per_sample=bits,
            enough_samples=len(samples) >= SAMPLES_REQUIRED,
            entropy=entropy,
            claim=judge(entropy, options.claim, bits),
            caveats=caveats(reading, bits, estimates),
            estimates=estimates,
            profile=describe(samples, bits),
        )
        stored = assessment.model_dump_json(indent=2) + "\n"
        values = {"assessment": assessment, "wording": wording, "plots": plots}
        page = render_page("assessment.html", "qrig.tools.assess", **values)
        output.write_files(path, {RESULT: stored, PAGE: page})
    return assessment, path
