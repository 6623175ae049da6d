"""A TLS session keyed by ML-KEM and a QKD key together, or one of its controls."""

from qrig.core.configuration import CONFIGURATION, FIRST_RESPONSE_TIME, READ_BACK
from qrig.core.trial import TIME, TRAFFIC, Column, Dimension, Metric, Trial
from qrig.workloads.qkd import dimensions

SESSION = Trial(
    name=dimensions.TRIAL,
    workload="qkd",
    title="Hybrid QKD session",
    span=(
        "From opening the TCP connection until the client may send data under the session's final "
        "keys. Each session is then proved by exchanging data."
    ),
    dimensions=(
        *CONFIGURATION,
        Dimension("tls", prefix="tls", choices=dimensions.TLS_VERSIONS, is_closed=True),
        Dimension(
            "combiner",
            choices=dimensions.COMBINERS,
            aliases=dimensions.COMBINER_ALIASES,
            is_closed=True,
        ),
        Dimension("nodelay", "truth", words=("nagle", "nodelay")),
    ),
    required=("kex", "sig", "tls", "combiner", "nodelay"),
    metrics=(
        *(TIME, *TRAFFIC, FIRST_RESPONSE_TIME),
        *(
            Metric(f"step_{step}_{suffix}", label, unit)
            for suffix, unit in (("us", "µs"), ("bytes", "bytes"))
            for step, label in dimensions.STEPS.items()
        ),
    ),
    columns=(
        *READ_BACK,
        Column("negotiated_tls", reads_back="tls"),
        Column("negotiated_combiner", reads_back="combiner"),
        Column("qkd_source", is_label=True, choices=(dimensions.SIMULATED, dimensions.EXTERNAL)),
    ),
    statuses=(dimensions.FALLBACK,),
    application=dimensions.APPLICATION,
    effort=50,
)
