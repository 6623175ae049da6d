from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from qrig.cli import terminal
from qrig.cli.tables import print_table
from qrig.core.errors import InputError
from qrig.core.names import choose
from qrig.tools.assess import assessing, wording
from qrig.tools.assess.estimators import TITLES, Step
from qrig.tools.assess.result import SAMPLES_REQUIRED, Assessment, Encoding
from qrig.workloads.entropy.server.sampling import read_raw
from qrig.workloads.entropy.server.sources import is_source


def _encoding(typed: str | None) -> Encoding | None:
    if typed is None:
        return None
    try:
        return cast(Encoding, choose(typed, get_args(Encoding), "encoding"))
    except ValueError as error:
        raise InputError(f"--encoding: {error}") from None


def _show(assessment: Assessment, saved_in: Path) -> None:
    def say(text: str, style: str | None = None) -> None:
        terminal.out.print(text, style=style, soft_wrap=True)

    say(wording.subject(assessment))
    print_table(wording.estimator_table(assessment))
    say("")
    say(wording.headline(assessment), "bold")
    say(wording.verdict(assessment), "red" if assessment.has_failed else None)
    if derivation := wording.derivation(assessment):
        say(derivation)
    say("")
    for caveat in assessment.caveats:
        say(f"! {caveat.text}", "yellow")
    say(f"\nResult: {saved_in / assessing.RESULT}\nReport: {saved_in / assessing.PAGE}")


def assess(
    name: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE-OR-FILE",
            help="A file, or system, device:PATH, or a Quantis as for `qrig serve --source`.",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder. Default: one under results/.")
    ] = None,
    count: Annotated[
        int, typer.Option("--bytes", metavar="N", help="How many samples to read, one in a byte.")
    ] = SAMPLES_REQUIRED,
    claim: Annotated[
        float | None,
        typer.Option(metavar="BITS", help="Exit with 1 if a sample has less entropy than this."),
    ] = None,
    bits_per_sample: Annotated[
        int | None, typer.Option(metavar="N", help="The low bits in use in each byte. Default: 8.")
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For text: hex, base64 or bits. Default: binary."),
    ] = None,
) -> None:
    options = assessing.Options(count, claim, bits_per_sample, _encoding(encoding))
    with terminal.err.status("Reading") as status:

        def on_step(step: Step, number: int, total: int) -> None:
            status.update(f"{number} of {total}: {TITLES[step.estimators[-1]]} ({step.view})")

        assessment, saved_in = assessing.assess(
            name, options, read_raw=read_raw if is_source(name) else None, out=out, on_step=on_step
        )
    _show(assessment, saved_in)
    if assessment.has_failed:
        raise typer.Exit(1)
