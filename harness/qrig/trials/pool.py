"""The entropy pool's own operations."""

from qrig.trials.trial import Sizes, Trial, Variant


def _variants(sizes: Sizes) -> list[Variant]:
    return [(op, size) for op in ("extract", "inject", "both") for size in sizes.pool_sizes]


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
