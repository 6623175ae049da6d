"""Deciding whether an authentication token logs somebody in."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from qrig.core.errors import InputError
from qrig.workloads.token.webeid.certificate import TokenCertificate, read_certificate
from qrig.workloads.token.webeid.chain import check_chain, extension, unknown_extension
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.register import Login
from qrig.workloads.token.webeid.schemes import SCHEMES, scheme_name
from qrig.workloads.token.webeid.signatures import prepare, verify_signature
from qrig.workloads.token.webeid.token import parse_token, proper_origin, signed_value


def _check_dates(certificate: TokenCertificate, now: datetime) -> None:
    if now < certificate.not_before:
        raise LoginRefusedError(
            "certificate-not-yet-valid",
            f"the certificate is not valid until {certificate.not_before:%Y-%m-%d %H:%M} UTC",
        )
    if now > certificate.not_after:
        raise LoginRefusedError(
            "certificate-expired",
            f"the certificate expired on {certificate.not_after:%Y-%m-%d %H:%M} UTC",
        )


def _check_purpose(certificate: x509.Certificate) -> None:
    usage = extension(certificate, x509.KeyUsage)
    purposes = extension(certificate, x509.ExtendedKeyUsage) or ()
    basic = extension(certificate, x509.BasicConstraints)
    if basic and basic.ca:
        raise LoginRefusedError("wrong-purpose", "the certificate is a CA's")
    if not (usage and usage.digital_signature and ExtendedKeyUsageOID.CLIENT_AUTH in purposes):
        raise LoginRefusedError(
            "wrong-purpose", "the certificate is not for digitalSignature and clientAuth"
        )
    if oid := unknown_extension(certificate):
        raise LoginRefusedError(
            "unknown-extension", f"the certificate has the unknown critical extension {oid}"
        )


class Validator:
    """Checks Web eID tokens for one origin. It keeps no state: the caller gives each challenge
    once, and checks revocation. With Falcon allowed, making the first one builds liboqs."""

    def __init__(
        self,
        origin: str,
        cas: Sequence[x509.Certificate],
        algorithms: Iterable[str] = tuple(SCHEMES),
        *,
        intermediates: Sequence[x509.Certificate] = (),
    ) -> None:
        self.origin = proper_origin(origin)
        self._cas, self._intermediates = tuple(cas), tuple(intermediates)
        try:
            allowed = [scheme_name(typed) for typed in algorithms]
        except ValueError as error:
            raise InputError(str(error)) from None
        if not self._cas or not allowed:
            raise InputError("give the validator at least one CA and one algorithm.")
        self._allowed = {SCHEMES[name].web_eid: name for name in allowed}
        prepare(allowed)

    def validate(self, token: str | bytes, challenge: str, now: datetime | None = None) -> Login:
        """Raises LoginRefusedError."""
        now, parts = now or datetime.now(UTC), parse_token(token)
        if not (algorithm := self._allowed.get(parts.algorithm)):
            raise LoginRefusedError(
                "algorithm-not-allowed", f"the algorithm is not one of {', '.join(self._allowed)}"
            )
        certificate = read_certificate(parts.certificate)
        if certificate.algorithm != SCHEMES[algorithm].key:
            raise LoginRefusedError(
                "algorithm-mismatch",
                f"the token says {parts.algorithm}, and the certificate has a key of "
                f"{certificate.algorithm}",
            )
        _check_dates(certificate, now)
        _check_purpose(certificate.parsed)
        anchor = check_chain(certificate.parsed, self._cas, self._intermediates, now)
        message = signed_value(algorithm, self.origin, challenge)
        if not verify_signature(algorithm, certificate.public_key, message, parts.signature):
            raise LoginRefusedError(
                "bad-signature",
                f"the certificate's key did not sign {self.origin} and this session's challenge",
            )
        return Login(certificate, anchor)
