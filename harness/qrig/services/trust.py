"""Choosing, from a user's CA file, the certificate that a board is to trust."""

import io
import json
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.common.errors import InputError
from qrig.services import certificates

# What the agent has room for.
_LARGEST_CA = 8192


def read_cas(path: Path) -> list[x509.Certificate]:
    """PEM, with any number of certificates, or DER."""
    try:
        data = path.read_bytes()
        if data.startswith(b"\x30\x82"):
            return [x509.load_der_x509_certificate(data)]
        text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
        return list(dict.fromkeys(x509.load_pem_x509_certificates(text.encode())))
    except OSError as error:
        raise InputError(f"server.ca: cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"server.ca: {path} holds no PEM or DER certificate.") from error


def ca_for(path: Path, sig: str) -> bytes:
    """As DER. A board trusts one CA: the only one, or the one with the signature's kind of key."""
    cas = read_cas(path)
    fitting = cas if len(cas) == 1 else [ca for ca in cas if certificates.signature_of(ca) == sig]
    if len(fitting) != 1:
        raise InputError(
            f"server.ca: {path} has {len(cas)} certificates, and {len(fitting)} of them have "
            f"{sig} keys. Keep one for each signature."
        )
    der = fitting[0].public_bytes(Encoding.DER)
    if len(der) > _LARGEST_CA:
        raise InputError(
            f"server.ca: a board has room for {_LARGEST_CA:,} bytes, not {len(der):,}."
        )
    return der
