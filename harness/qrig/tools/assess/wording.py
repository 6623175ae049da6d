"""The sentences and the table that the terminal and the page share."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from qrig.report.table import TextTable
from qrig.tools.assess.estimators import SECTIONS, TITLES, View
from qrig.tools.assess.result import Assessment, Estimate

_IDEAL = (
    "The estimators are cautious: 1,000,000 ideal random bytes score only about 7.0 to 7.4, not 8."
)
_IDEAL_NARROWER = "The estimators are cautious: even ideal data scores well under its full width."
_NO_FIGURE = {"not-applicable": "not applicable", "not-run": "not run", "failed": "failed"}


def figure(bits: float, rounding: str = ROUND_FLOOR) -> str:
    """Down by default, so that an estimate just under a claim never reads as meeting it."""
    return str(Decimal(repr(bits)).quantize(Decimal("0.0001"), rounding))


def unit(assessment: Assessment) -> str:
    bits = assessment.bits_per_sample
    return "bits a byte" if bits == 8 else f"bits a {bits}-bit sample"


def subject(assessment: Assessment) -> str:
    origin = assessment.origin
    return (
        f"{assessment.samples:,} {assessment.bits_per_sample}-bit samples "
        f"from the {origin.kind} {origin.name!r}"
    )


def headline(assessment: Assessment) -> str:
    entropy = assessment.entropy
    if entropy.min_entropy is not None:
        short = "" if assessment.enough_samples else ", from too little data"
        return f"Min-entropy estimate: {figure(entropy.min_entropy)} {unit(assessment)}{short}"
    if entropy.at_most is None:
        return "No estimate: no estimator finished"
    return (
        "No estimate: not every estimator finished. "
        f"It would be {figure(entropy.at_most, ROUND_CEILING)} {unit(assessment)} or less"
    )


def derivation(assessment: Assessment) -> str:
    """Empty unless two figures were combined."""
    original, bitstring = assessment.entropy.h_original, assessment.entropy.h_bitstring
    if original is None or bitstring is None:
        return ""
    bits = assessment.bits_per_sample
    return (
        f"The lesser of H_original = {figure(original)} and {bits} × H_bitstring = "
        f"{figure(bits * bitstring)} (SP 800-90B section 3.1.3, non-IID track)."
    )


def verdict(assessment: Assessment) -> str:
    ideal = _IDEAL if assessment.bits_per_sample == 8 else _IDEAL_NARROWER
    claim = assessment.claim
    if claim is None:
        return f"No claim was given. {ideal}"
    named = f"the {'' if claim.given else 'default '}claim of {claim.bits:.10g} {unit(assessment)}"
    opening = {True: "That is not below", False: "That is BELOW", None: "That does not decide"}
    return f"{opening[claim.met]} {named}. {ideal}"


def cell(estimate: Estimate | None, times: int = 1) -> str:
    if estimate is None:
        return "–"
    return _NO_FIGURE[estimate.status] if estimate.bits is None else figure(times * estimate.bits)


def estimator_table(assessment: Assessment) -> TextTable:
    bits, lowest = assessment.bits_per_sample, assessment.entropy.min_entropy
    figures = ["Samples, bits a sample", "Bit string, bits a bit", f"Bit string × {bits}"]
    table = TextTable("Each estimator's min-entropy", ["Estimator", "Section", *figures])
    for name, title in TITLES.items():
        on: dict[View, Estimate] = {e.on: e for e in assessment.estimates if e.estimator == name}
        samples, bitstring = on.get("samples"), on.get("bitstring")
        is_lowest = lowest is not None and any(e.per_sample(bits) == lowest for e in on.values())
        cells = cell(samples), cell(bitstring), cell(bitstring, bits)
        table.add("", title + " (lowest)" * is_lowest, SECTIONS[name], *cells, flagged=is_lowest)
    return table
