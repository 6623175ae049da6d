"""The entropy pool's own operations."""

from qrig.trials.trial import Choices, Trial, Variant


def _variants(choices: Choices) -> list[Variant]:
    ops = ("extract", "inject", "both")
    return [Variant(op, size) for op in ops for size in choices.pool_sizes]


TRIAL = Trial(
    name="pool",
    title="Entropy pool",
    span=(
        "One extraction, one injection, or an injection and then an extraction. The pool starts "
        "with full credit, so no top-up from the hardware generator is included."
    ),
    uses_server=False,
    variants=_variants,
    warmups=5,
)
