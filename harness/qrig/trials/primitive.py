"""One operation of one algorithm, with no protocol around it."""

from qrig.trials.trial import Choices, Trial, Variant
from qrig.workloads.primitives.algorithms import PRIMITIVES


def _variants(choices: Choices) -> list[Variant]:
    return [
        Variant(op, algorithm=algorithm, implementation=implementation)
        for algorithm, implementation in choices.primitives
        for op in PRIMITIVES[algorithm].ops
        if op in choices.ops
    ]


TRIAL = Trial(
    name="primitive",
    title="Primitives",
    span=(
        "One operation, from keys and inputs as bytes to its output as bytes, with the random "
        "bytes that it draws. Each result is checked afterwards."
    ),
    uses_server=False,
    is_primitive=True,
    variants=_variants,
    warmups=1,
    effort=4,
)
