from pathlib import Path
from typing import Annotated

import typer
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.cli.terminal import PkiOption
from qrig.core.errors import InputError
from qrig.services.pki import read_certificates
from qrig.workloads.token import webeid
from qrig.workloads.token.webeid.register import Register
from qrig.workloads.token.webeid.settings import DEFAULT_PKI


def _list(register: Register) -> None:
    for entry in register.certificates.values():
        state = f"revoked {entry.revoked:%Y-%m-%d}" if entry.revoked else "not revoked"
        print(f"{state:18}  ends {entry.ends:%Y-%m-%d}  {entry.name}")
    for name in register.revoked_names:
        print(f"{'revoked':18}  {'any unrecorded':15}  {name}")


def revoke(
    name: Annotated[
        str | None, typer.Argument(help="Revoke every certificate so far with this name.")
    ] = None,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Revoke only this one.")
    ] = None,
    unrecorded: Annotated[
        bool, typer.Option("--unrecorded", help="The name need not be on record.")
    ] = False,
    show: Annotated[bool, typer.Option("--list", help="Only show what is on record.")] = False,
    pki: PkiOption = Path(DEFAULT_PKI),
) -> None:
    """Stop a lost token from logging in. It needs neither the token nor a code."""
    if sum(map(bool, (name, certificate, show))) != 1:
        raise InputError("give one of a name, --certificate and --list.")
    if not (pki / "ca.pem").exists():
        raise InputError(f"there is no CA in {pki}. Give --pki the folder that issued it.")
    authority = webeid.Authority.open_or_create(pki)
    with authority.register(pki) as register:
        if certificate:
            der = read_certificates(certificate, "--certificate")[0].public_bytes(Encoding.DER)
            if not authority.has_issued(facts := webeid.read_certificate(der)):
                raise InputError(f"the CA in {pki} did not issue {certificate}.")
            register.revoke(facts)
            done = f"Revoked that certificate of {facts.name}."
        elif name:
            name = webeid.check_request(name, 1)
            if not unrecorded and all(e.name != name for e in register.certificates.values()):
                raise InputError(
                    f"no certificate of {name!r} is on record. --list shows those that are. "
                    "If an earlier qrig issued it, check the spelling and add --unrecorded."
                )
            count = register.revoke_name(name)
            done = f"Revoked every certificate of {name}: {count} on record, and any that is not."
        else:
            _list(register)
            return
    print(done)
