"""Keys in software that sign as a token does, and certificates that our CA would not issue."""

import ctypes
import functools
import hashlib
import json
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, mldsa, utils
from cryptography.hazmat.primitives.hashes import SHA384
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from cryptography.x509.oid import ExtendedKeyUsageOID

from qrig.services.certificates import Credential
from qrig.workloads.token.webeid import Authority, LoginRefusedError, der, format_token
from qrig.workloads.token.webeid.signatures import liboqs

AUTHORITY = Authority.new()


def _ml_dsa():
    key = mldsa.MLDSA87PrivateKey.generate()
    return key.public_key().public_bytes_raw(), key.sign


def _ecdsa():
    key = ec.generate_private_key(ec.SECP384R1())

    def sign(message):
        r, s = utils.decode_dss_signature(key.sign(message, ec.ECDSA(SHA384())))
        return r.to_bytes(48) + s.to_bytes(48)

    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint), sign


def _falcon():
    public, secret = ctypes.create_string_buffer(1793), ctypes.create_string_buffer(2305)
    assert liboqs().OQS_SIG_falcon_1024_keypair(public, secret) == 0

    def sign(message):
        signature, length = ctypes.create_string_buffer(1462), ctypes.c_size_t()
        arguments = ctypes.byref(length), message, ctypes.c_size_t(len(message)), secret
        assert liboqs().OQS_SIG_falcon_1024_sign(signature, *arguments) == 0
        return signature.raw[: length.value]

    return public.raw, sign


class Holder:
    def __init__(self, algorithm):
        new_key = {"ml-dsa-87": _ml_dsa, "falcon-1024": _falcon, "ecdsa-p384": _ecdsa}[algorithm]
        self.algorithm, (self.public_key, self.sign) = algorithm, new_key()
        self.certificate = AUTHORITY.issue(algorithm, self.public_key, "Zoë")

    def token(self, origin, challenge, certificate=None, **changes):
        digest = hashlib.sha384 if self.algorithm == "ecdsa-p384" else hashlib.sha512
        value = b"".join(digest(text.encode()).digest() for text in (origin, challenge))
        token = format_token(certificate or self.certificate, self.algorithm, self.sign(value))
        return json.dumps(json.loads(token) | changes)

    def log_in(self, browser, certificate=None, **changes):
        return browser.log_in(
            self.token(browser.origin, browser.challenge(), certificate, **changes)
        )

    def certified_by(self, ca, days=(-1, 1), extensions=None):
        extensions = [usage("digital_signature"), CLIENT] if extensions is None else extensions
        model = _credential("Zoë", ca, days, extensions).certificate
        return der.with_key(model, self.algorithm, self.public_key, ca.key.sign)


holder_of = functools.cache(Holder)


def reason_for(attempt, *arguments, **options):
    with pytest.raises(LoginRefusedError) as refusal:
        attempt(*arguments, **options)
    return refusal.value.reason


def usage(allowed):
    flags = x509.KeyUsage.__init__.__annotations__.keys() - {"return"}
    return x509.KeyUsage(**{flag: flag == allowed for flag in flags})


CLIENT = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
SERVER = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
UNKNOWN = x509.UnrecognizedExtension(x509.ObjectIdentifier("2.999.1"), b"\x05\x00")
IS_CA = x509.BasicConstraints(ca=True, path_length=None)


def _credential(name, issuer, days, extensions, kind=mldsa.MLDSA44PrivateKey):
    """Every extension is critical."""
    key, subject = kind.generate(), x509.Name.from_rfc4514_string(f"CN={name}")
    starts, ends = (datetime.now(UTC) + timedelta(days=each) for each in days)
    issuer_name = issuer.certificate.subject if issuer else subject
    draft = x509.CertificateBuilder(issuer_name, subject, key.public_key(), 1, starts, ends)
    for extension in extensions:
        draft = draft.add_extension(extension, critical=True)
    return Credential(draft.sign(issuer.key if issuer else key, None), key)


def new_ca(name, issuer=None, days=(-9, 9), extensions=(IS_CA,), **options):
    return _credential(name, issuer, days, extensions, **options)
