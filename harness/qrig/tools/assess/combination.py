"""From the estimators' figures to one, by SP 800-90B section 3.1.3."""

from collections.abc import Sequence

from qrig.tools.assess.result import Claim, Entropy, Estimate

_DEFAULT_BITS_A_BYTE = 7


def _least(estimates: Sequence[Estimate]) -> float | None:
    """None if a missing figure could have been lower. Nothing is lower than zero."""
    least = min((each.bits for each in estimates if each.bits is not None), default=None)
    is_whole = all(each.status in ("ok", "not-applicable") for each in estimates)
    return least if is_whole or least == 0 else None


def combine(estimates: Sequence[Estimate], bits_per_sample: int, *, is_constant: bool) -> Entropy:
    if is_constant:
        return Entropy(min_entropy=0, h_original=0, h_bitstring=None, at_most=None)
    figures = [
        figure for each in estimates if (figure := each.per_sample(bits_per_sample)) is not None
    ]
    lowest = min(figures, default=None)
    is_settled = _least(estimates) is not None
    return Entropy(
        min_entropy=lowest if is_settled else None,
        h_original=_least([each for each in estimates if each.on == "samples"]),
        h_bitstring=_least([each for each in estimates if each.on == "bitstring"]),
        at_most=None if is_settled else lowest,
    )


def judge(entropy: Entropy, given: float | None, bits_per_sample: int) -> Claim | None:
    # The default is not scaled down for narrower samples: ideal bits often score under 7/8.
    if given is None and bits_per_sample != 8:
        return None
    bits = _DEFAULT_BITS_A_BYTE if given is None else given
    met = None
    if entropy.min_entropy is not None:
        met = entropy.min_entropy >= bits
    elif entropy.at_most is not None and entropy.at_most < bits:
        met = False
    return Claim(bits=bits, given=given is not None, met=met)
