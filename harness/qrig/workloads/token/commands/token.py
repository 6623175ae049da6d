import ssl
from pathlib import Path
from typing import Annotated

import typer

from qrig.cli.terminal import PkiOption, RigOption, out
from qrig.core.errors import InputError
from qrig.workloads.token import algorithms as tokens
from qrig.workloads.token import webeid
from qrig.workloads.token.api import open_token
from qrig.workloads.token.card import ADMIN, OWNER
from qrig.workloads.token.commands import client
from qrig.workloads.token.commands.codes import CodeReader
from qrig.workloads.token.commands.host import host
from qrig.workloads.token.commands.options import Board, Storage
from qrig.workloads.token.commands.revoke import revoke
from qrig.workloads.token.commands.serve import serve

app = typer.Typer(
    no_args_is_help=True,
    help="A token that keeps a signing key behind a PIN. Codes are prompted for, or read from "
    "standard input, one on each line.",
)
_LOGIN_SECONDS = 30


def _describe(certificate: bytes) -> None:
    facts = webeid.read_certificate(certificate)
    out.print(f"Certificate: {facts.name}, issued by {facts.issuer}", soft_wrap=True)
    out.print(f"Valid: {facts.not_before:%Y-%m-%d} to {facts.not_after:%Y-%m-%d}")


@app.command()
def init(
    erase: Annotated[
        bool,
        typer.Option(
            "--erase", help="Destroy the token that is there. Reads its administrator's code first."
        ),
    ] = False,
    storage: Storage = None,
    rig: RigOption = None,
    board: Board = None,
) -> None:
    """Start a token. Reads a new administrator's code, then a new PIN."""
    with open_token(rig, board, storage, CodeReader(), may_be_new=True) as token:
        token.initialise(erase=erase)
    out.print(
        "The token is initialised. `qrig token issue` gives it a key and a certificate.",
        soft_wrap=True,
    )


@app.command()
def issue(
    name: Annotated[str, typer.Option(metavar="TEXT", help="Whose it is.")] = "Token owner",
    algorithm: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="ml-dsa-87 (the default), falcon-1024 or ecdsa-p384."),
    ] = None,
    new_key: Annotated[
        bool, typer.Option("--new-key", help="Replace the key that it has.")
    ] = False,
    days: Annotated[int, typer.Option(metavar="N", help="How long it is valid.")] = 365,
    pki: PkiOption = Path("token-pki"),
    storage: Storage = None,
    rig: RigOption = None,
    board: Board = None,
) -> None:
    """Make a key, unless the token has one, and certify it. Its old certificate is revoked.
    Reads the administrator's code."""
    try:
        proper = algorithm and tokens.algorithm_name(algorithm)
    except ValueError as error:
        raise InputError(f"--algorithm: {error}") from None
    webeid.check_request(name, days)
    with open_token(rig, board, storage, CodeReader()) as token:
        _describe(token.issue(pki, name, days, proper or None, new_key=new_key))
    out.print(f"Services trust {pki / 'ca.pem'}", soft_wrap=True)


@app.command()
def info(
    pem: Annotated[bool, typer.Option("--pem", help="Print only the certificate.")] = False,
    storage: Storage = None,
    rig: RigOption = None,
    board: Board = None,
) -> None:
    """Show the token's key, certificate and tries. Needs no code."""
    with open_token(rig, board, storage, CodeReader()) as token:
        if pem:
            print(ssl.DER_cert_to_PEM_cert(token.card.certificate()), end="")
            return
        if not (state := token.card.state()).is_initialised:
            out.print("The token is not initialised.")
            return
        out.print(f"Key: {tokens.ALGORITHMS[state.algorithm].label if state.algorithm else 'none'}")
        if state.has_certificate:
            _describe(token.card.certificate())
        else:
            out.print("Certificate: none")
        for role, tries in state.tries.items():
            out.print(f"Tries left for the {role.name}: {tries or 'none, so it is blocked'}")


@app.command()
def pin(
    unblock: Annotated[
        bool,
        typer.Option("--unblock", help="Read the administrator's code in place of the old PIN."),
    ] = False,
    admin: Annotated[
        bool, typer.Option("--admin", help="Change the administrator's code.")
    ] = False,
    storage: Storage = None,
    rig: RigOption = None,
    board: Board = None,
) -> None:
    """Change the PIN. Reads the old one, then the new one."""
    if unblock and admin:
        raise InputError("--unblock and --admin do not go together: only the PIN can be unblocked.")
    role = ADMIN if admin else OWNER
    with open_token(rig, board, storage, CodeReader()) as token:
        if unblock:
            token.unblock()
        else:
            token.change_code(role)
    out.print(f"The {role.name} is changed.")


@app.command()
def authenticate(
    origin: Annotated[
        str, typer.Option(metavar="URL", help="The site's, as in https://example.org.")
    ],
    challenge: Annotated[str, typer.Option(metavar="TEXT", help="The nonce that the site gave.")],
    storage: Storage = None,
    rig: RigOption = None,
    board: Board = None,
) -> None:
    """Print a Web eID authentication token. Reads the PIN."""
    origin, challenge = webeid.proper_origin(origin), webeid.proper_challenge(challenge)
    with open_token(rig, board, storage, CodeReader()) as token:
        print(token.authenticate(origin, lambda: challenge))


@app.command()
def login(
    url: Annotated[str, typer.Argument(help="Where `qrig token serve` listens.")],
    storage: Storage = None,
    rig: RigOption = None,
    board: Board = None,
) -> None:
    """Log in to a service, as a browser would. Reads the PIN."""
    with (
        webeid.Browser(url, _LOGIN_SECONDS) as browser,
        open_token(rig, board, storage, CodeReader()) as token,
    ):
        name = browser.log_in(token.authenticate(browser.origin, browser.challenge))
    out.print(f"Logged in as {name}", soft_wrap=True)


app.command()(revoke)
app.command()(serve)
app.command()(host)
app.add_typer(client.app, name="client")
