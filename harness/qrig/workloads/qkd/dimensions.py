"""The dimensions of the hybrid QKD session and its controls."""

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
