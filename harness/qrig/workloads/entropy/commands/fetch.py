import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from qrig.workloads.entropy.client import fetching


def _file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text)


def fetch(
    url: Annotated[str, typer.Argument(metavar="URL", help="coaps://HOST:PORT")],
    ca: Annotated[Path | None, _file("The CAs to trust.")] = None,
    bytes: Annotated[int, typer.Option(metavar="N", help="How many, up to 1,048,576.")] = 32,
    name: Annotated[
        str | None, typer.Option(metavar="NAME", help="What the certificate is for, if not HOST.")
    ] = None,
    kex: Annotated[
        str, typer.Option(metavar="NAME", help="A post-quantum key exchange.")
    ] = fetching.DEFAULT_KEX,
    sig: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The server's. Default: ML-DSA, if a CA is post-quantum."
        ),
    ] = None,
    chain: Annotated[Path | None, _file("Your certificate, for a server that asks.")] = None,
    key: Annotated[Path | None, _file("Its key.")] = None,
    psk: Annotated[Path | None, _file("A pre-shared key, in place of --ca: IDENTITY:HEX.")] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Accept only this source. Default: any but a fallback."),
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For each answer.")] = 10,
    hex: Annotated[
        bool, typer.Option("--hex", help="Write hex, as is done to a terminal.")
    ] = False,
) -> None:
    options: dict[str, Any] = dict(locals()) | {"source": source or ()}
    is_for_reading = options.pop("hex") or sys.stdout.isatty()
    fetched = fetching.fetch(**options)
    sys.stdout.buffer.write(f"{fetched.hex()}\n".encode() if is_for_reading else fetched)
    sys.stdout.buffer.flush()
