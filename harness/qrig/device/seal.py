"""Secrets sealed to a one-time key of a board's. docs/firmware.md has the construction."""

import enum
import hashlib

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError, BoardUnusableError

_STREAM_LABEL, _TAG_LABEL = 1, 2
_BLOCK_BYTES = 32


class Purpose(enum.IntEnum):
    """By qr_seal_purpose in targets/runtime/agent/seal.h."""

    WIFI_PASSWORD = 1
    TOKEN_COMMAND = 2
    CLIENT_KEY = 3
    PSK = 4


def _hash(key: bytes, label: int, data: bytes) -> bytes:
    return hashlib.blake2s(bytes([label]) + data, key=key).digest()


def seal(board_key: X25519PublicKey, purpose: Purpose, secret: bytes) -> bytes:
    __tracebackhide__ = True
    own = X25519PrivateKey.generate()
    sender = own.public_key().public_bytes_raw()
    key = _hash(b"", purpose, own.exchange(board_key) + board_key.public_bytes_raw() + sender)
    stream = b"".join(
        _hash(key, _STREAM_LABEL, block.to_bytes(4, "little"))
        for block in range(len(secret) // _BLOCK_BYTES + 1)
    )
    ciphertext = bytes(a ^ b for a, b in zip(secret, stream, strict=False))
    return sender + ciphertext + _hash(key, _TAG_LABEL, ciphertext)


def fresh_key(agent: Agent, secret: str = "password") -> X25519PublicKey:
    """The board opens one secret with it, and forgets any key that it made before."""
    reply = agent.query("seal")
    if reply["status"] == "bad-argument":
        raise BoardUnusableError(
            f"its image cannot take a sealed {secret}, and qrig sends none in the clear. The image "
            "was built by an older qrig, or without Wi-Fi. Rebuild it with `qrig build`"
        )
    if reply["status"] == "no-entropy":
        raise BoardUnusableError(
            "its random generator vouches for no entropy, so it cannot make a key to seal the "
            f"{secret} to, and qrig sends none in the clear"
        )
    try:
        return X25519PublicKey.from_public_bytes(bytes.fromhex(reply["key"]))
    except (KeyError, ValueError) as error:
        raise BoardFaultError("garbled", "the board's reply to 'seal' held no key") from error
