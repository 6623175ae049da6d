"""The dimensions of the hybrid QKD session and its controls, and which combinations exist."""

from qrig.core.algorithms import KEY_EXCHANGES, PLAIN, TLS_SIGNATURES
from qrig.core.names import choose

TRIAL = APPLICATION = "hybrid"
TLS_VERSIONS = ("1.2", "1.3")
NO_COMBINER, CONCATENATE, XOR = COMBINERS = ("none", "concatenate", "xor")
COMBINER_ALIASES = (("concat", CONCATENATE), ("concatenation", CONCATENATE))
FAIL, POST_QUANTUM = POLICIES = ("fail", "post-quantum")
KEY_BITS = 256
# The simulated key managers': bits a second, and keys.
DEFAULT_KEY_RATE, DEFAULT_STORE = 2500, 1000
# A session that went on without a QKD key. It is no valid sample of its hybrid cell.
FALLBACK = "fallback"
SIMULATED, EXTERNAL = "simulated", "external"

# In order, by the client's clock. They add up to the time until the connection is secured.
STEPS = {
    "tcp": "TCP handshake",
    "client_hello": "ClientHello",
    "server_flight": "Server's flight",
    "client_finish": "Client's finish",
    "server_finish": "Server's finish",
    "grant": "Asking for a key",
    "key_retrieval": "Client's key retrieval",
    "key_id": "Key id",
    "peer_key_retrieval": "Server's key retrieval",
    "psk_handshake": "PSK handshake",
}
STEP_METRICS = tuple(f"step_{step}_{unit}" for unit in ("us", "bytes") for step in STEPS)


def tls_version(typed: object) -> str:
    """TOML's 1.3 is a number."""
    return choose(str(typed), TLS_VERSIONS, "TLS version", {f"tls{v}": v for v in TLS_VERSIONS})


def combiner_name(typed: str) -> str:
    return choose(typed, COMBINERS, "combiner", dict(COMBINER_ALIASES))


def why_not(kex: str, sig: str | None, tls: str, combiner: str) -> str | None:
    """None if there is such a session."""
    if kex == PLAIN or sig is None:
        return "the hybrid trial has no plain session"
    is_post_quantum = KEY_EXCHANGES[kex].post_quantum
    if is_post_quantum != TLS_SIGNATURES[sig].post_quantum:
        return "in the hybrid trial, key exchange and signature are both classical or neither is"
    if is_post_quantum and tls != "1.3":
        return "post-quantum sessions need TLS 1.3"
    if sig == "ed25519" and tls != "1.3":
        return "Ed25519 is measured in TLS 1.3 only"
    if combiner != NO_COMBINER and not is_post_quantum:
        return "a QKD key is combined only with a post-quantum session"
    return None
