"""Holds a labgrid place until its standard input closes, which it does however the harness ends.

Arguments: the seconds allowed for each call, then the labgrid-client command for the place.
"""

import contextlib
import os
import signal
import subprocess
import sys


def _failure(client: list[str], action: str, seconds: float) -> str | None:
    try:
        done = subprocess.run(
            [*client, action],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"the coordinator did not answer in {seconds:g} s"
    return (
        " ".join((done.stderr or done.stdout).split())[-400:] or "failed"
        if done.returncode
        else None
    )


def _say(text: str) -> None:
    # The harness may be gone.
    with contextlib.suppress(OSError):
        os.write(sys.stdout.fileno(), f"{text}\n".encode())


def main() -> None:
    seconds, client = float(sys.argv[1]), sys.argv[2:]
    # A CI runner that cancels a job signals every process in it. We leave when the harness does.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    refusal = _failure(client, "acquire", seconds)
    _say(refusal or "acquired")
    if refusal:
        return
    sys.stdin.buffer.read()
    for _ in range(3):
        if (refusal := _failure(client, "release", seconds)) is None:
            return
    _say(refusal or "")


if __name__ == "__main__":
    main()
