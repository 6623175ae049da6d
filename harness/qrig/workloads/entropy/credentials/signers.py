"""Naming the algorithms that signed a chain, as the dimension `ca_sig` does."""

import itertools
from collections.abc import Iterable

from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.x509.oid import SignatureAlgorithmOID

from qrig.core.algorithms import CA_SIGNATURES

UNKNOWN = "unknown"
# An ECDSA signature names its hash and not its curve, which shows in its length.
_LONGEST_P256, _LONGEST_P384 = 72, 104


def _tail(oid: x509.ObjectIdentifier) -> int:
    """The last four bytes of its content, which is all that a board reports."""
    return int.from_bytes(asn1.encode_der(oid)[2:][-4:])


_WITH_SHA256 = _tail(SignatureAlgorithmOID.ECDSA_WITH_SHA256)
_WITH_SHA384 = _tail(SignatureAlgorithmOID.ECDSA_WITH_SHA384)
_BY_TAIL = {
    _tail(x509.ObjectIdentifier(each.oid)): name for name, each in CA_SIGNATURES.items() if each.oid
}


def _signer(tail: int, length: int) -> str:
    if tail == _WITH_SHA256 and length <= _LONGEST_P256:
        return "ecdsa-p256"
    if tail in (_WITH_SHA256, _WITH_SHA384) and _LONGEST_P256 < length <= _LONGEST_P384:
        return "ecdsa-p384"
    return _BY_TAIL.get(tail, UNKNOWN)


def signer_of(certificate: x509.Certificate) -> str:
    return _signer(_tail(certificate.signature_algorithm_oid), len(certificate.signature))


def signers_reported(chain: str) -> list[str]:
    """From a reply's `chain`, whose lengths count the first byte of a bit string too."""
    pairs = (each.split(":") for each in chain.split("+"))
    return [_signer(int(tail, 16), int(length) - 1) for tail, length in pairs]


def ca_sig_of(signers: Iterable[str]) -> str:
    """From the server's own CA up to the root, with each change of algorithm."""
    return ",".join(name for name, _ in itertools.groupby(signers))
