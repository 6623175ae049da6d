"""The operations of a KEM and of a signature scheme, which several workloads measure."""

from qrig.core.names import choose
from qrig.core.trial import Metric

OPS = {"kem": ("keygen", "encaps", "decaps"), "sig": ("keygen", "sign", "verify")}
EVERY_OP = ("keygen", "encaps", "decaps", "sign", "verify")
OP_ALIASES = {"keypair": "keygen", "encapsulate": "encaps", "decapsulate": "decaps"}
KEY_SIZES = (
    Metric("public_key_bytes", "Public key", "bytes"),
    Metric("secret_key_bytes", "Secret key", "bytes"),
)
CIPHERTEXT_SIZE = Metric("ciphertext_bytes", "Ciphertext", "bytes")
SIGNATURE_SIZE = Metric("signature_bytes", "Signature", "bytes")


def op_name(typed: str) -> str:
    return choose(typed, EVERY_OP, "operation", OP_ALIASES)
