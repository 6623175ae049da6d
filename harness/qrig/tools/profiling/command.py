from pathlib import Path
from typing import Annotated

import typer

from qrig.campaign.campaign_file import load_campaign
from qrig.cli import terminal
from qrig.cli.tables import print_table
from qrig.core.errors import InputError
from qrig.tools.profiling import api, files, miss_tables, tables

_CHOOSE_THE_CELL = ("kex", "sig", "verify", "build", "session", "cipher", "trial")


def profile(
    context: typer.Context,
    campaign: Annotated[
        str | None, typer.Argument(help="Profile a cell of this campaign, such as a benchmark's.")
    ] = None,
    *,
    only: Annotated[
        str | None, typer.Option(metavar="GLOB", help="Which of the campaign's cells.")
    ] = None,
    kex: Annotated[str, typer.Option(metavar="NAME", help="The key exchange.")] = "ml-kem-512",
    sig: Annotated[str, typer.Option(metavar="NAME", help="The signature.")] = "ml-dsa-44",
    verify: Annotated[bool, typer.Option(help="Check the server's certificate.")] = True,
    build: Annotated[
        str, typer.Option("--profile", metavar="NAME", help="The build: fast, stock or paper.")
    ] = "fast",
    session: Annotated[
        str, typer.Option(metavar="NAME", help="full, pinned, known, resumed or psk.")
    ] = "full",
    cipher: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="aes-128-gcm or chacha20-poly1305. Default: the build's."
        ),
    ] = None,
    trial: Annotated[
        str, typer.Option(metavar="NAME", help="handshake, request or refill.")
    ] = "handshake",
    top: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many functions to list in the terminal.")
    ] = 15,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder. Default: one under results/.")
    ] = None,
) -> None:
    matrix = {"kex": kex, "sig": sig, "verify": verify, "profile": build}
    matrix |= {"session": session, "cipher": cipher}
    for option in context.command.params if campaign else ():
        if option.name in _CHOOSE_THE_CELL and context.params[option.name] != option.default:
            raise InputError(f"{option.opts[0]}: the campaign decides that. Use --only.")
    chosen = load_campaign(campaign) if campaign else api.campaign_for(trial, matrix)
    with terminal.err.status("Profiling"):
        found, folder = api.profile(chosen, only, out)
    terminal.out.print(f"{tables.ORIGIN}: {tables.subject(found)}", style="bold", soft_wrap=True)
    terminal.out.print(" ".join(tables.remarks(found)), soft_wrap=True)
    print_table(tables.phase_table(found))
    print_table(tables.function_table(found, top))
    print_table(miss_tables.phase_table(found))
    print_table(miss_tables.function_table(found, top))
    print_table(tables.holding_table(found, top))
    print_table(tables.check_table(found))
    terminal.out.print(f"\nPage: {folder / files.PAGE}", soft_wrap=True)
