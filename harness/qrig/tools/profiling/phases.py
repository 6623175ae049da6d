"""Which phase a chain of calls belongs to.

Only TLS-level and public functions are named, so that a new hash or cipher changes nothing here.
"""

import enum
import re
from collections.abc import Sequence
from functools import cache

# Single operations are measured inside this, with one reading of the counter on either side.
BURST = "qr_burst_measure"


class Phase(enum.Enum):
    SETUP = "Set-up"
    TRUST = "Loading what is trusted"
    KEY_GENERATION = "Key generation"
    SHARED_SECRET = "Decapsulation or shared secret"
    CERTIFICATE = "Certificate chain"
    SIGNATURE = "Handshake signature"
    SIGNING = "The board's own certificate and signature"
    TRANSCRIPT = "Transcript hash"
    KEY_SCHEDULE = "Key schedule and Finished"
    RECORDS = "Record protection"
    RANDOMNESS = "Randomness and the pool"
    DTLS = "DTLS messages and framing"
    COAP = "CoAP and the socket"
    OTHER = "The rest of the client"
    OPERATION = "The timed call"  # a single operation has no other phase
    FIRST_REQUEST = "First request"  # outside a handshake's instructions, inside its heap peak


# Each pattern matches the start of a name. A compiler may inline a static function, so the public
# functions that it calls are here too.
_BEGINS_WITH = {
    Phase.SETUP: "start_session|qr_tls_start|coap_(startup|new_context|new_client_session)",
    Phase.TRUST: "wolfSSL_CTX_load_verify|qr_pin_require|qr_ticket_offer",
    Phase.KEY_GENERATION: "TLSX_KeyShare_Gen|wc_MlKemKey_MakeKey|wc_(ecc|curve25519)_make_key",
    Phase.SHARED_SECRET: (
        "TLSX_KeyShare_Process|wc_MlKemKey_Decapsulate|wc_(ecc|curve25519)_shared_secret"
    ),
    Phase.CERTIFICATE: "DoTls13Certificate$|ProcessPeerCert",
    Phase.SIGNATURE: (
        "DoTls13CertificateVerify|CreateSigData|CreateECCEncodedSig|(Ecc|Ed25519)Verify"
        "|wc_MlDsaKey_Verify|wc_(ecc|ed25519)_verify"
    ),
    Phase.SIGNING: (
        "SendTls13Certificate|wolfSSL_use_(certificate|PrivateKey)|DecodePrivateKey|(Ecc|Ed25519)Sign"
        "|wc_MlDsaKey_Sign|wc_(ecc|ed25519)_sign"
    ),
    Phase.TRANSCRIPT: "Hash(Raw|Input|Output)|Dtls13HashHandshake|RestartHandshakeHash|GetMsgHash",
    Phase.KEY_SCHEDULE: (
        "Derive[A-Z]|Tls13DeriveKey|Dtls13DeriveSnKeys|wc_Tls13_HKDF|BuildTls13HandshakeHmac"
    ),
    Phase.RECORDS: (
        "(En|De)cryptTls13|BuildTls13Message|Dtls13EncryptDecryptRecordNumber|SetKeysSide"
        "|Dtls13SetEpochKeys|Dtls13SetRecordNumberKeys|wc_AesGcm|wc_ChaCha20Poly1305"
    ),
    Phase.RANDOMNESS: "qr_entropy_|wc_RNG_|wc_(Init|Free)Rng|wolfSSL_RAND_",
    Phase.DTLS: "wolfSSL_(connect|negotiate|read|write|dtls_got_timeout)",
    Phase.COAP: "qr_client_(fetch|refill)|coap_io_process|coap_dgram_(read|write)",
}
# Layers call each other and everything else, so among them the innermost counts. Any other phase
# keeps what it calls, unless that has a higher rank.
_LAYER, _USUAL = 0, 2
_RANKS = {
    **dict.fromkeys((Phase.OTHER, Phase.SETUP, Phase.DTLS, Phase.COAP), _LAYER),
    Phase.RECORDS: 1,  # building a record can hash it into the transcript
    Phase.RANDOMNESS: 3,
}


@cache
def entering(function: str, current: Phase) -> Phase:
    """The phase inside a function that is called during the current one."""
    if function == BURST or current is Phase.OPERATION:
        return Phase.OPERATION
    for phase, pattern in _BEGINS_WITH.items():
        if re.match(pattern, function):
            rank, held = _RANKS.get(phase, _USUAL), _RANKS.get(current, _USUAL)
            return phase if rank > held or held == _LAYER else current
    return current


def within_phase(stack: Sequence[str]) -> Sequence[str]:
    """The calls from the one that began the stack's phase."""
    phase, began = Phase.OTHER, 0
    for depth, function in enumerate(stack):
        if (inside := entering(function, phase)) is not phase:
            phase, began = inside, depth
    return stack[began:]
