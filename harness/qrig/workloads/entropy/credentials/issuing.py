"""Making the chains that a run measures, under CAs of any algorithm."""

from dataclasses import dataclass, field
from datetime import timedelta

from cryptography import x509
from cryptography.hazmat import asn1

from qrig.core.algorithms import CA_SIGNATURES
from qrig.services import certificate_der, certificates
from qrig.services.certificate_der import KeyInfo, Kind
from qrig.services.certificates import Credential
from qrig.workloads.entropy.credentials.chains import Chain
from qrig.workloads.entropy.credentials.keys import PrivateKey, key_tool

# A certificate with an algorithm that `cryptography` lacks is first made with this one.
_STAND_IN = "ed25519"


@dataclass(frozen=True)
class _ForeignKey:
    sig: str
    pair: bytes = field(repr=False)  # as qrig-keys gave it

    @property
    def kind(self) -> Kind:
        return Kind(algorithm=x509.ObjectIdentifier(CA_SIGNATURES[self.sig].oid or ""), curve=None)

    @property
    def public(self) -> KeyInfo:
        start = 2 + int.from_bytes(self.pair[:2])
        return KeyInfo(kind=self.kind, key=asn1.BitString(self.pair[start:], 0))


@dataclass(frozen=True)
class _Ca:
    model: Credential
    foreign: _ForeignKey | None

    def _sign(self, body: bytes) -> bytes:
        if self.foreign:
            return key_tool("sign", self.foreign.sig, self.foreign.pair + body)
        return certificates.signature_by(self.model.key, body)

    def finish(self, model: Credential, key: _ForeignKey | None = None) -> x509.Certificate:
        """Takes the stand-ins out of a certificate that its own model has signed."""
        if not (key or self.foreign):
            return model.certificate
        der = certificate_der.rebuilt(
            model.certificate,
            self._sign,
            key=key.public if key else None,
            signature_kind=self.foreign.kind if self.foreign else None,
        )
        return x509.load_der_x509_certificate(der)


def _new_ca(sig: str, issuer: _Ca | None, below: int) -> _Ca:
    is_foreign = not CA_SIGNATURES[sig].new_key
    purpose = f"level {below + 1} " if issuer else ""
    model = certificates.new_ca(
        _STAND_IN if is_foreign else sig,
        purpose,
        issuer.model if issuer else None,
        below,
        label=sig,
    )
    return _Ca(model, _ForeignKey(sig, key_tool("new", sig)) if is_foreign else None)


def new_server_chain(
    name: str, sig: str, intermediates: int, ca_sig: str
) -> tuple[Chain, x509.Certificate]:
    """Also gives the root. If `ca_sig` has too few algorithms for the CAs, its first repeats."""
    upwards = ca_sig.split(",")
    upwards = upwards[:1] * (intermediates + 1 - len(upwards)) + upwards
    issuer, made = None, []
    for below in reversed(range(len(upwards))):
        ca = _new_ca(upwards[below], issuer, below)
        made.append((issuer or ca).finish(ca.model, ca.foreign))
        issuer = ca
    assert issuer
    own = certificates.new_server_certificate(sig, name, issuer.model)
    root, *others = made
    return Chain((issuer.finish(own), *reversed(others)), PrivateKey(own.key)), root


def new_client_chain(sig: str) -> tuple[Chain, x509.Certificate]:
    """One certificate, and the CA that signed it with the same algorithm."""
    ca = certificates.new_ca(sig, "client ")
    own = certificates.new_client_certificate(sig, "board", ca, timedelta(days=365))
    return Chain((own.certificate,), PrivateKey(own.key)), ca.certificate
