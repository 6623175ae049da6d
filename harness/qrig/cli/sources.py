from typing import Annotated

import typer

from qrig.build.application import application_of
from qrig.build.sources import SOURCES, cmake_folders
from qrig.core.contents import ImageContents
from qrig.core.workload import require_workload


def sources(
    pqclean: Annotated[bool, typer.Option("--pqclean", help="PQClean too.")] = False,
) -> None:
    if pqclean:
        require_workload("primitives", "--pqclean")
    with_pqclean = ImageContents("fast", application="primitives-pqclean")
    also = application_of(with_pqclean).sources if pqclean else ()
    for variable, folder in cmake_folders([*SOURCES, *also]).items():
        print(f"{variable}={folder}")
