"""The authentication token's format, and the value that it signs."""

import base64
import hashlib
import ipaddress
import json
import re
from typing import NamedTuple

from qrig.core.errors import InputError
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.schemes import SCHEMES

FORMAT = "web-eid:1.0"
# The specification wants a URL. This name is reserved, so it leads nowhere.
_APP_VERSION = "https://qrig.test/token/1"
LARGEST_TOKEN = 24 * 1024
_SHORTEST_CHALLENGE, _LONGEST_CHALLENGE = 44, 128
_ORIGIN = re.compile(
    r"(https?)://([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::([0-9]{1,5}))?/?", re.I | re.A
)


class Token(NamedTuple):
    certificate: bytes
    algorithm: str  # as the token spells it
    signature: bytes


def signed_value(algorithm: str, origin: str, challenge: str) -> bytes:
    name = SCHEMES[algorithm].hash
    return b"".join(hashlib.new(name, text.encode()).digest() for text in (origin, challenge))


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def proper_origin(typed: str) -> str:
    """As a browser spells it: lower case, with no default port and no final slash."""
    unusable = InputError(
        f"{typed[:80]!r} is not an origin. Give a scheme, an ASCII host and perhaps a port, "
        "as in https://login.example:8443."
    )
    if not (found := _ORIGIN.fullmatch(typed.strip())):
        raise unusable
    scheme, host = found[1].lower(), found[2].lower()
    default = 443 if scheme == "https" else 80
    if not 0 < (port := int(found[3] or default)) < 65536:
        raise unusable
    try:
        if host.startswith("["):
            host = f"[{ipaddress.IPv6Address(host[1:-1])}]"
        else:
            host.encode("idna")  # fails on an empty or overlong label
    except ValueError:
        raise unusable from None
    if scheme == "http" and not is_loopback(host):
        raise InputError(f"the origin {found[0]} must use https. Only loopback may use http.")
    return f"{scheme}://{host}" + ("" if port == default else f":{port}")


def proper_challenge(typed: str) -> str:
    challenge = typed.strip()
    if not _SHORTEST_CHALLENGE <= len(challenge) <= _LONGEST_CHALLENGE:
        raise InputError(
            f"a challenge has {_SHORTEST_CHALLENGE} to {_LONGEST_CHALLENGE} characters, "
            f"not {len(challenge)}. Give all that the service sent."
        )
    if not re.fullmatch(r"[!-~]+", challenge):
        raise InputError("a challenge is ASCII without spaces. Give it as the service sent it.")
    return challenge


def format_token(certificate: bytes, algorithm: str, signature: bytes) -> str:
    fields = {
        "unverifiedCertificate": base64.b64encode(certificate).decode(),
        "algorithm": SCHEMES[algorithm].web_eid,
        "signature": base64.b64encode(signature).decode(),
        "format": FORMAT,
        "appVersion": _APP_VERSION,
    }
    return json.dumps(fields, separators=(",", ":"))


def _malformed(problem: str) -> LoginRefusedError:
    return LoginRefusedError("malformed-token", f"the token {problem}")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    # Two readers could disagree on which one counts.
    if len(fields := dict(pairs)) < len(pairs):
        raise _malformed("gives a field twice")
    return fields


def _text(fields: dict[str, object], key: str) -> str:
    if not isinstance(value := fields.get(key), str) or not value:
        raise _malformed(f"has no text in {key!r}")
    return value


def _decoded(fields: dict[str, object], key: str) -> bytes:
    try:
        return base64.b64decode(_text(fields, key), validate=True)
    except ValueError:
        raise _malformed(f"has no base64 in {key!r}") from None


def parse_token(text: str | bytes) -> Token:
    if len(text) > LARGEST_TOKEN:
        raise _malformed(f"is longer than {LARGEST_TOKEN:,} bytes")
    try:
        fields = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        raise _malformed("is not JSON") from None
    if not isinstance(fields, dict):
        raise _malformed("is not a JSON object")
    # A later minor version only adds fields.
    if not re.fullmatch(r"web-eid:1(\.[0-9]+)?", _text(fields, "format")):
        raise LoginRefusedError("unsupported-format", "the token's format is not web-eid:1.x")
    return Token(
        _decoded(fields, "unverifiedCertificate"),
        _text(fields, "algorithm"),
        _decoded(fields, "signature"),
    )
