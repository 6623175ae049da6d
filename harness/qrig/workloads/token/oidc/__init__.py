"""An OpenID Connect provider whose users log in with a token. docs/openid-connect.md has more."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING

from qrig.core.errors import InputError
from qrig.workloads.token.webeid.register import Revocations

if TYPE_CHECKING:
    from qrig.workloads.token.oidc.provider import Provider


def provider_in(folder: Path, origin: str, revocations: Revocations) -> "Provider":
    if not importlib.util.find_spec("authlib"):
        raise InputError("needs Authlib for OpenID Connect. Install qeaas-rig[token].")
    from qrig.workloads.token.oidc.provider import Provider

    return Provider(folder, origin, revocations)
