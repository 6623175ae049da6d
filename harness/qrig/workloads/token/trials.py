"""What is measured of the token."""

from qrig.core.operations import KEY_SIZES, SIGNATURE_SIZE
from qrig.core.trial import METERED, TRAFFIC, Dimension, Metric, Trial
from qrig.workloads.token import algorithms

TOKEN = Trial(
    name=algorithms.TRIAL,
    workload="token",
    title="Authentication token",
    span=(
        "Key generation, unlocking and signing are one command each, by the board's own clock. "
        "Transfer and the whole login are by the harness's clock, and include the link."
    ),
    dimensions=(
        # It is not closed, since another token may have an algorithm that ours lacks.
        Dimension("algorithm", choices=tuple(algorithms.ALGORITHMS), aliases=algorithms.ALIASES),
        Dimension("op", choices=algorithms.OPS, is_closed=True),
    ),
    required=("algorithm", "op"),
    metrics=(
        *(*METERED, *TRAFFIC, *KEY_SIZES, SIGNATURE_SIZE),
        *(Metric(f"step_{key}_us", label, "µs") for key, label in algorithms.LOGIN_STEPS.items()),
        Metric("board_us", "Time on the board", "µs"),
        Metric("apdus", "APDUs", "APDUs"),
        Metric("certificate_bytes", "Certificate", "bytes"),
        Metric("token_bytes", "Authentication token", "bytes"),
    ),
    effort=50,
)
