"""One operation of one algorithm with no protocol around it, and whether its time leaks."""

from functools import partial

from qrig.core.operations import CIPHERTEXT_SIZE, EVERY_OP, KEY_SIZES, SIGNATURE_SIZE
from qrig.core.trial import BURST, INSTRUCTIONS, METERED, TIME, Column, Dimension, Trial
from qrig.workloads.primitives.algorithms import IMPLEMENTATIONS

VALID, CORRUPTED = INPUTS = ("valid", "corrupted")
_trial = partial(
    Trial,
    workload="primitives",
    dimensions=(
        Dimension("algorithm"),
        Dimension("op", choices=EVERY_OP),
        Dimension("implementation", choices=tuple(IMPLEMENTATIONS)),
    ),
    columns=(Column("input", choices=INPUTS), Column("checked_against", is_label=True)),
    application="primitives-{implementation}",
)

PRIMITIVE = _trial(
    name="primitive",
    title="Primitives",
    span=(
        "One operation, from keys and inputs as bytes to its output as bytes, with the random "
        "bytes that it draws. Each result is checked afterwards."
    ),
    metrics=(*METERED, *BURST, *KEY_SIZES, CIPHERTEXT_SIZE, SIGNATURE_SIZE),
    effort=4,
)
LEAKAGE = _trial(
    name="leakage",
    title="Timing leakage",
    span=(
        "One decapsulation or verification. Each input is at random either valid or has one bit "
        "flipped, and each result is checked afterwards."
    ),
    metrics=(TIME, INSTRUCTIONS),
    effort=0.1,
)
