from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from qrig.cli.terminal import PkiOption, out, write_new
from qrig.core.algorithms import sig_name
from qrig.core.errors import InputError
from qrig.services.certificates import is_ca, signature_of
from qrig.services.pki import create_for_serving, open_existing, read_certificates
from qrig.workloads.entropy.credentials.known_keys import as_c, known_key
from qrig.workloads.entropy.server import upkeep

app = typer.Typer(no_args_is_help=True)
_FOLDER = Path("pki")
Hosts = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="A further host name or IP address of the server. Repeatable."
    ),
]
Days = Annotated[int, typer.Option(metavar="N", help="How long it is valid.")]


@app.command()
def init(pki: PkiOption = _FOLDER, host: Hosts = None) -> None:
    """Make a CA and a server certificate for each signature, in a new folder."""
    out.print(
        f"Clients trust {create_for_serving(pki, host or ()).folder / 'ca.pem'}", soft_wrap=True
    )


@app.command()
def client(
    name: Annotated[str, typer.Argument(help="Whose it is.")],
    pki: PkiOption = _FOLDER,
    sig: Annotated[str, typer.Option(metavar="NAME", help="Its signature.")] = "ml-dsa-44",
    days: Days = 365,
) -> None:
    """Issue a client's certificate, for `qrig serve --client-auth`."""
    try:
        proper = sig_name(sig)
    except ValueError as error:
        raise InputError(f"--sig: {error}") from None
    path = upkeep.issue_client(open_existing(pki), name, proper, days)
    out.print(f"Wrote {path} and {path.with_suffix('.key')}", soft_wrap=True)


@app.command()
def revoke(
    name: Annotated[str, typer.Argument(help="Whose it is.")], pki: PkiOption = _FOLDER
) -> None:
    """Shut one client out. A running server ends its sessions within a second."""
    kept = upkeep.revoke(open_existing(pki), name)
    out.print(f"Revoked {name}. Its files are now in {kept}", soft_wrap=True)


@app.command()
def renew(pki: PkiOption = _FOLDER, host: Hosts = None, days: Days = 365) -> None:
    """Renew the server's and the clients' certificates. Restart the server afterwards."""
    for path in upkeep.renew(open_existing(pki), host or (), days):
        out.print(f"Renewed {path}", soft_wrap=True)


@app.command()
def known(
    certificate: Annotated[Path, typer.Argument(help="The server's certificate, or its chain.")],
    file: Annotated[
        Path, typer.Option("--out", metavar="FILE", help="C source if it ends in .c, else bytes.")
    ],
    tables: Annotated[
        bool, typer.Option(help="Add what makes its signatures quick to check.")
    ] = True,
) -> None:
    """Prepare a server's public key, for devices that know it beforehand."""
    own = read_certificates(certificate, "the certificate")[0]
    if is_ca(own):
        raise InputError(f"{certificate} starts with a CA's certificate. Give the server's own.")
    if (sig := signature_of(own)) is None:
        raise InputError(f"{certificate} has a kind of key that the client does not.")
    prepared = known_key(own, sig, is_prepared=tables)
    write_new(file, as_c(prepared) if file.suffix == ".c" else prepared)
    out.print(f"It holds a key of {sig}, in {len(prepared):,} bytes.")


@app.command()
def show(pki: PkiOption = _FOLDER) -> None:
    """List each certificate with its last day. Exit with 1 if any has under 30 days left."""
    left = {
        path: (ending, (ending - datetime.now(UTC)).days)
        for path, ending in upkeep.expiries(open_existing(pki))
    }
    for path, (ending, days) in left.items():
        out.print(
            f"{ending:%Y-%m-%d} {days:5} days  {path}",
            style="red" if days < 30 else None,
            soft_wrap=True,
        )
    raise typer.Exit(any(days < 30 for _, days in left.values()))
