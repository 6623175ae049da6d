"""The verdicts in words."""

import math
from collections.abc import Iterator, Sequence

from qrig.report import wording
from qrig.report.wording import Unit, counted
from qrig.workloads.primitives.algorithms import CONTROLS, LEAKY_CONTROL, label
from qrig.workloads.primitives.report.leakage import dudect
from qrig.workloads.primitives.report.leakage.verdicts import Assessment, Verdict, is_public

COUNTS_ARE_BLIND = (
    "Instruction counts cannot show cache effects, or instructions whose time depends on their "
    "operands, such as division."
)
_MOST_T = 1e6


def name(each: Assessment) -> str:
    return wording.primitive(each.cell) if each.is_control else wording.configuration(each.cell)


def smallest_unit(each: Assessment) -> Unit:
    return Unit.suiting(each.result.cost_metric, ())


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
    found, unit = each.inputs.difference, smallest_unit(each)
    if found is None:
        return wording.MISSING
    return unit.within(found) if found.standard_error else plain_number(unit, found.value)


def _t(each: Assessment) -> str:
    return f"|t| is {size_of_t(each.largest.t)} ({each.largest.test})" if each.largest else ""


def _departures(each: Assessment) -> str:
    return (
        f"Valid inputs took one count for each key, and {each.departures:,} of "
        f"{len(each.inputs.corrupted):,} corrupted ones took another."
    )


def _flagged(each: Assessment) -> Iterator[str]:
    unit = smallest_unit(each)
    yield (
        f"{_t(each)}. Corrupted less valid, in {unit.name}: mean {difference(each)}, "
        f"median {plain_number(unit, each.inputs.median_difference)}."
    )
    if each.departures:
        yield _departures(each)


def _none_found(each: Assessment) -> Iterator[str]:
    if each.departures == 0:
        share = 1 - 0.05 ** (1 / len(each.inputs.corrupted))
        yield (
            f"With each key, every input took the same count ({counted(each.inputs.n, 'sample')}). "
            "A difference of one instruction would have shown, unless under "
            f"{math.ceil(1000 * share) / 1000:.1%} of bit flips cause it (95% confidence)."
        )
        return
    yield f"{_t(each)} in {counted(each.inputs.n, 'sample')}."
    if each.detectable is None:
        yield "The times never varied, so a difference below the clock's step would not show."
    else:
        unit = smallest_unit(each)
        amount = f"{plain_number(unit, each.detectable)} {unit.name}"
        if each.is_counted:
            amount = counted(int(each.detectable), "instruction")
        yield f"A steady difference of about {amount} would have been flagged."
    if each.is_counted:
        yield "The count does vary from one valid input to another."
    if each.largest and each.largest.t > dudect.STRICTER_THRESHOLD:
        yield f"|t| is above the stricter threshold of {dudect.STRICTER_THRESHOLD}: take more."


def _too_few(each: Assessment) -> Iterator[str]:
    if each.largest and each.departures:
        yield _departures(each)
    yield f"A verdict needs about {each.samples_needed:,}, and there are {each.inputs.n:,}."


def _not_measured(each: Assessment) -> str:
    if absence := each.result.absence:
        return f"{': '.join(filter(None, absence)).rstrip('.')}."
    return "It has no valid sample."


def _what_is_secret(each: Assessment) -> Iterator[str]:
    if each.cell.op == "verify":
        yield "Verification handles only public data."
    elif is_public(each.cell):
        yield "Anyone can tell that a point is off the curve, so refusing it early reveals nothing."
    elif each.is_control or not (each.differs or each.departures):
        return
    elif each.cell.algorithm == "x25519":
        yield "Both inputs are usable public keys, so a difference may depend on the secret key."
    else:
        yield "Whether a ciphertext is valid depends on the secret key, and must not show."


def _reasons(each: Assessment) -> Iterator[str]:
    match each.verdict:
        case Verdict.NOT_MEASURED:
            yield _not_measured(each)
            return
        case Verdict.WITHHELD:
            yield "A control on this board gave the wrong answer."
            return
        case Verdict.TOO_FEW:
            yield from _too_few(each)
        case Verdict.NONE_FOUND:
            yield from _none_found(each)
        case _:
            yield from _flagged(each)
    yield from _what_is_secret(each)


def verdict(each: Assessment) -> str:
    if each.is_control and each.verdict in (Verdict.LEAK, Verdict.NONE_FOUND):
        outcome = "which is wrong" if each.is_failed_control else "as it should be"
        return f"{each.verdict.value}, {outcome}"
    return each.verdict.value


def finding(each: Assessment) -> str:
    return f"{name(each)}, {each.cell.profile} profile: {verdict(each)}. {' '.join(_reasons(each))}"


def failed_control(each: Assessment) -> str:
    if each.cell.algorithm == LEAKY_CONTROL:
        fault = f"was not flagged in {counted(each.inputs.n, 'sample')}, so a leak could be missed"
        remedy = "Take more samples, on a quiet machine."
    else:
        fault = "was flagged, so the measurement itself tells the inputs apart"
        remedy = "Look for what the board does differently before a corrupted input."
    return (
        f"the {name(each).lower()} of the {each.cell.profile} profile {fault}. "
        f"The board's leakage verdicts are withheld. {remedy}"
    )


def unchecked(found: Sequence[Assessment]) -> Iterator[str]:
    """For each profile of a board whose controls prove nothing."""
    for profile in dict.fromkeys(each.cell.profile for each in found if each.inputs.n):
        ran = {e.cell.algorithm: e for e in found if e.cell.profile == profile and e.inputs.n}
        gaps = [
            f"the {label(control).lower()} "
            + ("has too few samples" if control in ran else "did not run")
            for control in CONTROLS
            if control not in ran or ran[control].verdict is Verdict.TOO_FEW
        ]
        if gaps:
            yield f"the leakage test is unchecked in the {profile} profile: {' and '.join(gaps)}."
