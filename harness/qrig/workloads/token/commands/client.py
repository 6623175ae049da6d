from pathlib import Path
from typing import Annotated

import typer

from qrig.cli.terminal import PkiOption
from qrig.workloads.token.oidc import clients
from qrig.workloads.token.webeid.settings import DEFAULT_PKI

app = typer.Typer(no_args_is_help=True, help="The sites that log users in by OpenID Connect.")
Name = Annotated[str, typer.Argument(help="Its client id, which users also see.")]


@app.command()
def add(
    name: Name,
    redirect: Annotated[
        list[str], typer.Option(metavar="URL", help="Where users return to. Repeatable.")
    ],
    pki: PkiOption = Path(DEFAULT_PKI),
) -> None:
    """Register a site, and print its secret this once."""
    is_first = not (pki / clients.FILE).exists()
    print(f"Client id: {name}\nClient secret: {clients.add(pki, name, redirect)}")
    if is_first:
        print("`qrig token serve` is an OpenID Connect provider from its next start.")


@app.command()
def remove(name: Name, pki: PkiOption = Path(DEFAULT_PKI)) -> None:
    """Forget a site. A running service refuses it at once."""
    clients.remove(pki, name)
    print(f"Removed {name}")


@app.command("list")
def show(pki: PkiOption = Path(DEFAULT_PKI)) -> None:
    """Show each site and its redirect addresses."""
    for name, client in clients.known(pki).items():
        print(name, *client.redirects)
