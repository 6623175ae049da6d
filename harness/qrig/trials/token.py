"""A token that holds a signing key behind a PIN, and logs its owner in to a web service."""

from qrig.trials.trial import Choices, Trial, Variant
from qrig.workloads.token import algorithms as tokens


def _variants(choices: Choices) -> list[Variant]:
    return [
        Variant(op, algorithm=algorithm)
        for algorithm in choices.token_algorithms
        for op in tokens.OPS
        if op in choices.ops
    ]


TRIAL = Trial(
    name=tokens.TRIAL,
    title="Authentication token",
    span=(
        "Key generation, unlocking and signing are one command each, by the board's own clock. "
        "Transfer and the whole login are by the harness's clock, and include the link."
    ),
    uses_server=False,
    variants=_variants,
    warmups=1,
    effort=50,
)
