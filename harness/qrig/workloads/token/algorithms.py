"""The token's algorithms, and what its trial measures."""

from typing import NamedTuple

from qrig.core.names import choose

TRIAL = APPLICATION = "token"


class TokenAlgorithm(NamedTuple):
    number: int  # in the firmware's commands
    label: str
    secret_key_bytes: int  # which the token never shows


ALGORITHMS = {
    "ml-dsa-87": TokenAlgorithm(1, "ML-DSA-87", 4896),
    "falcon-1024": TokenAlgorithm(2, "Falcon-1024", 2305),
    "ecdsa-p384": TokenAlgorithm(3, "ECDSA P-384", 48),
}
ALIASES = tuple((alias, "ecdsa-p384") for alias in ("p384", "secp384r1", "ecdsa"))
OPS = ("keygen", "unlock", "sign", "transfer", "login")
# In order, by the harness's clock. They add up to a login's time.
LOGIN_STEPS = {
    "challenge": "Fetching the challenge",
    "certificate": "Reading the certificate",
    "unlock": "Unlocking",
    "sign": "Signing",
    "signature": "Reading the signature",
    "validation": "Posting and validating",
}
STEP_METRICS = tuple(f"step_{step}_us" for step in LOGIN_STEPS)
# What the emulated board gives it, unless the rig file says otherwise. Falcon needs nearly all.
DEFAULT_HEAP = 128 * 1024


def algorithm_name(typed: str) -> str:
    return choose(typed, ALGORITHMS, "algorithm", dict(ALIASES))
