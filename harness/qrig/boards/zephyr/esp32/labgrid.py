"""labgrid places, through labgrid-client. Its library would replace pyserial with a fork."""

import ast
import contextlib
import logging
import re
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from qrig.core import threads
from qrig.core.processes import ToolError, environment, run_tool
from qrig.device.faults import BoardUnusableError

_log = logging.getLogger(__name__)
CLIENT = "labgrid-client"
HOW_TO_INSTALL = "Install it in an environment of its own: pipx install labgrid"
_SECONDS = 20
_KEEPER = Path(__file__).with_name("labgrid_keeper.py")


def _serial_url(place: str, shown: str) -> str:
    urls = []
    for resource in re.findall(r"^Acquired resource .*\n((?:  .*\n)+)", f"{shown}\n", re.M):
        with contextlib.suppress(ValueError, SyntaxError, KeyError, TypeError):
            found = ast.literal_eval(resource.strip())
            details = found["params"]
            if found["cls"] == "NetworkSerialPort" and found["avail"] and details["port"]:
                scheme = "socket" if details.get("protocol") == "raw" else "rfc2217"
                urls.append(f"{scheme}://{details['host']}:{details['port']}")
    if len(urls) != 1:
        raise BoardUnusableError(
            f"the labgrid place {place} has {len(urls)} serial ports available, and needs one"
        )
    return urls[0]


def _verdict(keeper: subprocess.Popen[bytes]) -> str:
    assert keeper.stdout
    deadline = time.monotonic() + _SECONDS + 10
    while not select.select([keeper.stdout], [], [], threads.NAP_SECONDS)[0]:
        threads.check()
        if time.monotonic() > deadline:
            return f"{CLIENT} did not answer"
    return keeper.stdout.readline().decode(errors="replace").strip()


@contextlib.contextmanager
def acquired(place: str, coordinator: str | None, log: IO[bytes]) -> Iterator[str]:
    """Gives the URL of the place's serial port."""
    if not shutil.which(CLIENT):
        raise BoardUnusableError(f"{CLIENT} is missing. {HOW_TO_INSTALL}")
    client = [
        CLIENT,
        *([f"--coordinator={coordinator}"] if coordinator else []),
        f"--place={place}",
    ]
    # With an environment file, the client would act on that file's places instead.
    env = {key: value for key, value in environment().items() if key not in ("LG_ENV", "LG_STATE")}
    # Not tied to us like other children: it must outlive a kill -9 to release the place.
    keeper = subprocess.Popen(
        [sys.executable, "-I", _KEEPER, str(_SECONDS), *client],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=env,
        start_new_session=True,
    )
    try:
        if (verdict := _verdict(keeper)) != "acquired":
            raise BoardUnusableError(f"cannot acquire the labgrid place {place}: {verdict}")
        log.write(f"--- acquired the labgrid place {place}\n".encode())
        try:
            shown = run_tool([*client, "show"], seconds=_SECONDS, env=env)
        except ToolError as error:
            raise BoardUnusableError(str(error)) from error
        yield _serial_url(place, shown)
    finally:
        with contextlib.suppress(subprocess.TimeoutExpired):
            said = keeper.communicate(timeout=5 * _SECONDS)[0].decode(errors="replace").strip()
            if said and said != "acquired":
                _log.warning("The labgrid place %s was not released: %s", place, said)
