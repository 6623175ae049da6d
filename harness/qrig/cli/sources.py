from typing import Annotated

import typer

from qrig.build.sources import PQCLEAN, SOURCES, cmake_folders


def sources(
    pqclean: Annotated[bool, typer.Option("--pqclean", help="PQClean too.")] = False,
) -> None:
    for variable, folder in cmake_folders([*SOURCES, *[PQCLEAN] * pqclean]).items():
        print(f"{variable}={folder}")
