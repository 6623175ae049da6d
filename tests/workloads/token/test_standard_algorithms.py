"""Tokens of ID cards, signed by a JOSE library that knows nothing of ours."""

import base64
import functools
import hashlib
import json
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from joserfc.jwk import ECKey, RSAKey
from joserfc.jws import JWSRegistry

from qrig.workloads.token.webeid import Validator
from workloads.token.holders import CLIENT, new_ca, reason_for, usage

ORIGIN, CHALLENGE, CA = "https://example.org", "c" * 44, new_ca("root")
NAMES = [f"{kind}{bits}" for kind in ("ES", "RS", "PS") for bits in (256, 384, 512)]
CURVES = {"ES256": "P-256", "ES384": "P-384", "ES512": "P-521"}
rsa_key = functools.cache(RSAKey.generate_key)


def token_of(name, key):
    now, day = datetime.now(UTC), timedelta(days=1)
    names = CA.certificate.subject, x509.Name.from_rfc4514_string("CN=Card")
    draft = x509.CertificateBuilder(*names, key.public_key, 1, now - day, now + day)
    draft = draft.add_extension(usage("digital_signature"), True).add_extension(CLIENT, False)
    parts = (hashlib.new(f"sha{name[2:]}", each.encode()).digest() for each in (ORIGIN, CHALLENGE))
    fields = {
        "unverifiedCertificate": draft.sign(CA.key, None).public_bytes(Encoding.DER),
        "signature": JWSRegistry(algorithms=[name]).get_alg(name).sign(b"".join(parts), key),
    }
    texts = {field: base64.b64encode(value).decode() for field, value in fields.items()}
    return json.dumps({"format": "web-eid:1.0", "algorithm": name, **texts})


@pytest.mark.parametrize("name", NAMES)
def test_a_token_counts_only_under_its_own_algorithm(name):
    token = token_of(name, ECKey.generate_key(CURVES[name]) if name in CURVES else rsa_key(2048))
    validate = Validator(ORIGIN, [CA.certificate], NAMES).validate
    assert validate(token, CHALLENGE).name == "Card"
    assert reason_for(validate, token, "d" * 44) == "bad-signature"
    for other in set(NAMES) - {name}:
        relabelled = json.dumps(json.loads(token) | {"algorithm": other})
        expected = "algorithm-mismatch" if {name, other} & CURVES.keys() else "bad-signature"
        assert reason_for(validate, relabelled, CHALLENGE) == expected


@pytest.mark.filterwarnings("ignore:Key size")
def test_a_short_rsa_key_is_refused():
    validate = Validator(ORIGIN, [CA.certificate], NAMES).validate
    token = token_of("RS256", rsa_key(1024))
    assert reason_for(validate, token, CHALLENGE) == "malformed-certificate"
