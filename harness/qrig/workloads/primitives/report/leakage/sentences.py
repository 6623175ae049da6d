"""The verdicts in words."""

import math
from collections.abc import Iterator, Sequence

from qrig.report import wording
from qrig.report.section import Finding
from qrig.report.wording import Unit, counted
from qrig.workloads.primitives.algorithms import CONTROLS, LEAKY_CONTROL, label
from qrig.workloads.primitives.report.leakage import dudect
from qrig.workloads.primitives.report.leakage.verdicts import Assessment, LeakVerdict, is_public

_MOST_T = 1e6
Reasons = Iterator[tuple[str, str]]  # each one's kind and sentence


def size_of_t(t: float) -> str:
    if t > _MOST_T:
        return "infinite" if math.isinf(t) else f"over {_MOST_T:,.0f}"
    return f"{t:,.1f}"


def plain_number(unit: Unit, value: float | None) -> str:
    """A whole number of instructions has no decimals."""
    if value is not None and unit.name == "instructions" and value == int(value):
        return unit.number(value, 1)
    return unit.number(value, 3)


def difference(each: Assessment) -> str:
    found, unit = each.inputs.difference, each.unit
    if found is None:
        return wording.MISSING
    return unit.within(found) if found.standard_error else plain_number(unit, found.value)


def _t(each: Assessment) -> str:
    return f"|t| is {size_of_t(each.largest.t)} ({each.largest.test})" if each.largest else ""


def _departures(each: Assessment) -> Reasons:
    if each.departures:
        odd = f"{each.departures:,} of {len(each.inputs.corrupted):,} corrupted ones"
        yield "departures", f"Valid inputs took one count for each key, and {odd} took another."


def _none_found(each: Assessment) -> Reasons:
    if each.departures == 0:
        share = 1 - 0.05 ** (1 / len(each.inputs.corrupted))
        text = (
            f"With each key, every input took the same count ({counted(each.inputs.n, 'sample')}). "
            "A difference of one instruction would have shown, unless under "
            f"{math.ceil(1000 * share) / 1000:.1%} of bit flips cause it (95% confidence)."
        )
        yield "equal-counts", text
        return
    yield "t", f"{_t(each)} in {counted(each.inputs.n, 'sample')}."
    if each.detectable is None:
        text = "The times never varied, so a difference below the clock's step would not show."
        yield "coarse-clock", text
    else:
        amount = f"{plain_number(each.unit, each.detectable)} {each.unit.name}"
        if each.is_counted:
            amount = counted(int(each.detectable), "instruction")
        yield "detectable", f"A steady difference of about {amount} would have been flagged."
    if each.is_counted:
        yield "varying-counts", "The count does vary from one valid input to another."
    if each.largest and each.largest.t > (stricter := dudect.STRICTER_THRESHOLD):
        yield "near-threshold", f"|t| is above the stricter threshold of {stricter}: take more."


def _what_is_secret(each: Assessment) -> Reasons:
    if each.cell.op == "verify":
        yield "public-data", "Verification handles only public data."
    elif is_public(each.cell):
        text = (
            "Anyone can tell that a point is off the curve, so refusing it early reveals nothing."
        )
        yield "off-curve", text
    elif each.is_control or not (each.differs or each.departures):
        return
    elif each.cell.algorithm == "x25519":
        text = "Both inputs are usable public keys, so a difference may depend on the secret key."
        yield "usable-keys", text
    else:
        yield (
            "secret",
            "Whether a ciphertext is valid depends on the secret key, and must not show.",
        )


def _reasons(each: Assessment) -> Reasons:
    match each.verdict:
        case LeakVerdict.NOT_MEASURED if absence := each.result.absence:
            yield "absent", f"{': '.join(filter(None, absence)).rstrip('.')}."
        case LeakVerdict.NOT_MEASURED:
            yield "no-sample", "It has no valid sample."
        case LeakVerdict.WITHHELD:
            yield "wrong-control", "A control on this board gave the wrong answer."
        case LeakVerdict.TOO_FEW:
            yield from _departures(each) if each.largest else ()
            needed = f"about {each.samples_needed:,}, and there are {each.inputs.n:,}"
            yield "samples-needed", f"A verdict needs {needed}."
        case LeakVerdict.NONE_FOUND:
            yield from _none_found(each)
        case _:
            median = plain_number(each.unit, each.inputs.median_difference)
            amounts = f"in {each.unit.name}: mean {difference(each)}, median {median}"
            yield "difference", f"{_t(each)}. Corrupted less valid, {amounts}."
            yield from _departures(each)
    if each.verdict not in (LeakVerdict.NOT_MEASURED, LeakVerdict.WITHHELD):
        yield from _what_is_secret(each)


def verdict(each: Assessment) -> str:
    if each.is_control and each.verdict in (LeakVerdict.LEAK, LeakVerdict.NONE_FOUND):
        outcome = "which is wrong" if each.is_failed_control else "as it should be"
        return f"{each.verdict.value}, {outcome}"
    return each.verdict.value


def finding(each: Assessment) -> Finding:
    reasons = dict(_reasons(each))
    text = (
        f"{each.name}, {each.cell.profile} profile: {verdict(each)}. {' '.join(reasons.values())}"
    )
    return Finding("leakage", text, cell=each.cell, verdict=each.verdict, reasons=list(reasons))


def failed_control(each: Assessment) -> Finding:
    if each.cell.algorithm == LEAKY_CONTROL:
        fault = f"was not flagged in {counted(each.inputs.n, 'sample')}, so a leak could be missed"
        remedy = "Take more samples, on a quiet machine."
    else:
        fault = "was flagged, so the measurement itself tells the inputs apart"
        remedy = "Look for what the board does differently before a corrupted input."
    text = (
        f"the {each.name.lower()} of the {each.cell.profile} profile {fault}. "
        f"The board's leakage verdicts are withheld. {remedy}"
    )
    return Finding("failed-control", text, control=each.cell.algorithm, profile=each.cell.profile)


def unchecked(found: Sequence[Assessment]) -> Iterator[Finding]:
    """For each profile of a board whose controls prove nothing."""
    for profile in dict.fromkeys(each.cell.profile for each in found if each.inputs.n):
        ran = {e.cell.algorithm: e for e in found if e.cell.profile == profile and e.inputs.n}
        if gaps := {
            control: "has too few samples" if control in ran else "did not run"
            for control in CONTROLS
            if control not in ran or ran[control].verdict is LeakVerdict.TOO_FEW
        }:
            why = " and ".join(f"the {label(each).lower()} {gap}" for each, gap in gaps.items())
            text = f"the leakage test is unchecked in the {profile} profile: {why}."
            yield Finding("unchecked", text, profile=profile, gaps=gaps)


def too_few(found: Sequence[Assessment]) -> Iterator[Finding]:
    if needs := [each.samples_needed or 0 for each in found if each.verdict is LeakVerdict.TOO_FEW]:
        text = (
            f"there are too few samples for a leakage verdict in {counted(len(needs), 'cell')}. "
            f"Run about {max(needs):,} iterations."
        )
        yield Finding("too-few-samples", text, count=len(needs), iterations=max(needs))
