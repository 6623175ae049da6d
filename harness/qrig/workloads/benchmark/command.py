"""`qrig new benchmark`."""

import json
import os
import re
import shlex
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from qrig.cli.terminal import out, write_new
from qrig.core.errors import InputError
from qrig.workloads.benchmark import pqclean as schemes
from qrig.workloads.benchmark.planner import benchmark_name


def _filled(template: str, **values: str) -> str:
    text = (Path(__file__).with_name("starters") / template).read_text()
    return Template(text).substitute(values)


def benchmark(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The new folder.")],
    pqclean: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Measure this scheme, which is in PQClean's layout."),
    ] = None,
) -> None:
    try:
        name = benchmark_name(folder.name)
    except ValueError as error:
        raise InputError(str(error)) from None
    key = name if re.fullmatch(r"[\w-]+", name) else json.dumps(name)
    if pqclean:
        schemes.read(pqclean.resolve(), None, [], [])
        where = json.dumps(os.path.relpath(pqclean.resolve(), folder.resolve()), ensure_ascii=False)
        texts = {"campaign.toml": _filled("scheme.toml", name=name, key=key, where=where)}
    else:
        texts = {
            f"{name}.c": _filled("benchmark.c"),
            "campaign.toml": _filled("function.toml", name=name, key=key),
        }
    for file in texts:
        if os.path.lexists(folder / file):
            raise InputError(
                f"{folder / file} exists, and is never overwritten. Give another name."
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    for file, text in texts.items():
        write_new(folder / file, text)
    out.print(f"To measure it: qrig run {shlex.quote(f'{folder}/campaign.toml')}", soft_wrap=True)
