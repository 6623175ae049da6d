"""Tokens to talk to, and their storage read as docs/token.md describes it."""

import contextlib
import hashlib
import tempfile

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from qrig.boards.rv32.storage_file import StorageFile
from qrig.core.contents import ImageContents
from qrig.device.agent import Agent
from qrig.device.target import targets
from qrig.workloads.token import algorithms as tokens
from qrig.workloads.token.apdus import Sealing
from qrig.workloads.token.card import ADMIN, OWNER, Card
from support.board import any_board

ADMIN_CODE, PIN = b"administrator", b"1234"
VALUE = bytes(range(128))


def token_image(target="host"):
    return any_board(target).firmware(ImageContents("fast", application="token"))


@contextlib.contextmanager
def powered(storage, target="host", *, heap=tokens.DEFAULT_HEAP, program=None):
    image = token_image(target)
    with tempfile.TemporaryFile("a+b", buffering=0) as log:
        with contextlib.closing(
            targets()[target].boot(program or image.build(), heap, log)
        ) as console:
            agent = Agent(console, log)
            agent.start(image.build_id)
            card = Card(agent, str(storage), Sealing.NEVER)
            card.console = console
            yield card
        log.seek(0)
        said = [line for line in log if not line.startswith((b"< @", b"> @"))]
        assert not said, b"".join(said).decode(errors="replace")


def personalise(card, algorithm="ecdsa-p384", certificate=b"certificate" * 100):
    card.initialise(ADMIN_CODE, PIN)
    card.unlock(ADMIN, ADMIN_CODE)
    public_key = card.generate(algorithm)
    card.store_certificate(certificate)
    return public_key


def signature_of(card, pin=PIN, value=VALUE):
    card.unlock(OWNER, pin)
    return card.sign(value)


def secrets_in(storage, role, code, public_bytes):
    """The storage key and the private key."""
    with contextlib.closing(StorageFile(storage)) as file:
        state, records = file.records[0], file.records
    lock = state[2 + 69 * role :][:69]
    salt = lock[5:21]
    key = hashlib.pbkdf2_hmac("sha256", code, salt, int.from_bytes(lock[1:5]))
    storage_key = AESGCM(key).decrypt(salt[:12], lock[21:], bytes([1, role]))
    box = b"".join(records[1 + 8 * state[140] :][:8])
    public, nonce, sealed = box[:public_bytes], box[public_bytes:][:12], box[public_bytes + 12 :]
    return storage_key, AESGCM(storage_key).decrypt(nonce, sealed, public)
