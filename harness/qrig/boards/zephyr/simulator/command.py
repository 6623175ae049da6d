import contextlib
import signal
from pathlib import Path
from typing import Annotated

import typer

from qrig.boards.zephyr.settings import PLATFORMS
from qrig.boards.zephyr.starter_rig import rig_text
from qrig.cli.terminal import out, write_new
from qrig.core.errors import InputError

_HEADING = "Simulated boards. `qrig simulate` writes this file anew at each start."


def simulate(
    count: Annotated[int, typer.Option(metavar="N", min=1, max=16, help="How many boards.")] = 1,
    write: Annotated[Path, typer.Option(metavar="FILE", help="Their rig file.")] = Path(
        "simulated.toml"
    ),
) -> None:
    try:
        from qrig.boards.zephyr.simulator import simulated_board
    except ImportError as error:
        raise InputError(
            f"{error.name} is missing. Install qrig with its `simulate` extra."
        ) from None
    # The ports are new each time. A file that somebody else wrote is kept.
    with contextlib.suppress(OSError):
        if write.read_bytes().startswith(f"# {_HEADING}".encode()):
            write.unlink()
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        boards = {}
        for number in range(1, count + 1):
            family = list(PLATFORMS)[(number - 1) % len(PLATFORMS)]
            boards[f"sim-{number}"] = {
                "target": "simulated",
                "platform": PLATFORMS[family],
                "port": stack.enter_context(simulated_board(family, number)).port,
                "images": "shared",
            }
        write_new(write, rig_text(_HEADING, boards))
        out.print(f"In another terminal: qrig run quick --rig {write}", soft_wrap=True)
        signal.pause()
