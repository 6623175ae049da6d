"""Whether decapsulation or verification takes another time when its input is corrupted."""

from qrig.trials.trial import Choices, Trial, Variant
from qrig.workloads.primitives.algorithms import CONTROL, CONTROLS, PRIMITIVES

VALID, CORRUPTED = INPUTS = ("valid", "corrupted")


def _variants(choices: Choices) -> list[Variant]:
    chosen = [
        Variant(op, algorithm=algorithm, implementation=implementation)
        for algorithm, implementation in choices.primitives
        if (op := PRIMITIVES[algorithm].ops[-1]) in choices.ops
    ]
    controls = [Variant("decaps", algorithm=name, implementation=CONTROL) for name in CONTROLS]
    return chosen and chosen + controls


TRIAL = Trial(
    name="leakage",
    title="Timing leakage",
    span=(
        "One decapsulation or verification. Each input is at random either valid or has one bit "
        "flipped, and each result is checked afterwards."
    ),
    uses_server=False,
    is_primitive=True,
    variants=_variants,
    warmups=1,
    effort=0.1,
)
