"""The entropy client's trials. The firmware has a command of the same name for each."""

from functools import partial

from qrig.core.configuration import CONFIGURATION, FIRST_RESPONSE_TIME, READ_BACK
from qrig.core.trial import (
    INSTRUCTIONS,
    METERED,
    STACK_PEAK,
    TIME,
    TRAFFIC,
    Column,
    Dimension,
    Metric,
    Trial,
)
from qrig.workloads.entropy.sessions import CIPHERS, FULL, PROFILE_CIPHERS, SESSIONS

POOL_OPS = ("extract", "inject", "both")
_DIMENSIONS = (
    *CONFIGURATION,
    # All that have a usual value come before the size, so that a glob can ask for those alone.
    Dimension(
        "session",
        is_condition=True,
        usual=dict.fromkeys(PROFILE_CIPHERS, FULL),
        needs=("sig",),
        choices=SESSIONS,
    ),
    Dimension(
        "cipher",
        is_condition=True,
        usual=PROFILE_CIPHERS,
        needs=("sig", "session"),
        choices=CIPHERS,
    ),
    Dimension("intermediates", "whole", "intermediates-", is_condition=True, unnamed=0),
    Dimension("ca_sig", prefix="ca-", is_condition=True, follows="sig"),
    Dimension("client_sig", prefix="client-", is_condition=True, unnamed="none"),
    Dimension("op", choices=POOL_OPS),
    Dimension("size", "whole"),
    Dimension("path", is_condition=True),  # the server's, where the campaign chooses one
    Dimension("network", is_condition=True),  # None without a relay
)
_WIRE = (
    *TRAFFIC,
    Metric("tx_datagrams", "Datagrams sent"),
    Metric("rx_datagrams", "Datagrams received"),
)
_WITH_SERVER = (
    *METERED,
    *_WIRE,
    Metric("retransmissions", "Retransmissions", is_cost=False),
    Metric("credited_bits", "Entropy credited", "bits", is_cost=False),
    Metric("relay_lost", "Datagrams that the relay dropped"),
    Metric("relay_late_us", "The relay's lateness", "µs"),
    FIRST_RESPONSE_TIME,
    Metric("first_response_instructions", "Instructions to the first response", "instructions"),
    *(
        Metric(f"first_response_{each.name}", f"{each.label} to the first response", each.unit)
        for each in _WIRE
    ),
    Metric("stored_bytes", "Known key", "bytes"),
    Metric("computing_us", "Computing", "µs"),
    Metric("waiting_us", "Waiting for the server", "µs"),
)
_trial = partial(
    Trial,
    workload="entropy",
    application="",  # its images are the ones whose labels name none
    dimensions=_DIMENSIONS,
    metrics=_WITH_SERVER,
    columns=(
        *READ_BACK,
        Column("negotiated_session", reads_back="session"),
        Column("negotiated_cipher", is_label=True, reads_back="cipher"),
        Column("negotiated_intermediates", "whole", is_label=True, reads_back="intermediates"),
        Column("negotiated_ca_sig", is_label=True, reads_back="ca_sig"),
        Column("negotiated_client_sig", reads_back="client_sig"),
        Column("aes_hardening", "truth", is_label=True),
        Column("source", is_label=True),
    ),
)

HANDSHAKE = _trial(
    name="handshake",
    title="Handshake",
    span=(
        "From creating the session to connected. The first response is counted from the same "
        "start, and is what the QEaaS study calls a handshake."
    ),
    effort=50,
)
KEY_PARTS = tuple(
    Metric(f"{part}_{cost.name}", label, cost.unit)
    for part, label in (("idle", "Making the key"), ("after_idle", "The handshake after it"))
    for cost in (TIME, INSTRUCTIONS)
)
KEY_AHEAD = _trial(
    name="key-ahead",
    title="Handshake with its key made ahead",
    span=(
        "Making the ML-KEM key, as a device can while idle, and then the handshake that uses it. "
        "The cost is that of both, since the work is moved and not saved."
    ),
    metrics=(*_WITH_SERVER, *KEY_PARTS),
    effort=50,
)
REQUEST = _trial(
    name="request",
    title="Request",
    span="One request on an open session, from sending it to the checked reply.",
    warmups=2,
    effort=4,
)
POOL = _trial(
    name="pool",
    title="Entropy pool",
    span=(
        "One extraction, one injection, or an injection and then an extraction. The pool starts "
        "with full credit, so no top-up from the hardware generator is included."
    ),
    metrics=(TIME, INSTRUCTIONS, STACK_PEAK),
    warmups=5,
)
REFILL = _trial(
    name="refill",
    title="Refill",
    span=(
        "On an open session: fetch bytes, check them, inject them into the pool, and extract as "
        "many. They earn credit only over a verified session."
    ),
    warmups=2,
    effort=4,
)


def uses_server(trial: Trial) -> bool:
    """Such a trial has a cell for every configuration."""
    return trial.name != POOL.name
