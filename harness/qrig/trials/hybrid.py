"""A TLS session keyed by ML-KEM and a QKD key together, or one of its controls."""

from qrig.trials.trial import Trial, Variant
from qrig.workloads.qkd import dimensions as hybrid

TRIAL = Trial(
    name=hybrid.TRIAL,
    title="Hybrid QKD session",
    span=(
        "From opening the TCP connection until the client may send data under the session's final "
        "keys. Each session is then proved by exchanging data."
    ),
    uses_server=False,
    variants=lambda choices: [Variant()],
    warmups=1,
    effort=50,
)
