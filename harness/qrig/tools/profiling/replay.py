"""Running a recording again with QEMU's log on.

Logging slows the board so much that a live server would retransmit. A replay needs no server.
"""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from qrig.boards.rv32 import target as rv32
from qrig.core.errors import QrigError
from qrig.core.processes import Child
from qrig.tools.profiling.recording import Recording

_MOST_SECONDS = 1800
# QEMU writes each line by itself. Waking for every one would cost more than reading them.
_FEW_BYTES, _NAP_SECONDS = 16_384, 0.001
# The bridge gets files, which leaves the pipe for the log.
_REDIRECT = 'answers=$1 questions=$2; shift 2; exec "$@" 2>&1 <"$answers" >"$questions"'


def _lines_of(emulator: Child) -> Iterator[bytes]:
    deadline, unfinished, last = time.monotonic() + _MOST_SECONDS, b"", b""
    try:
        while time.monotonic() < deadline:
            last = emulator.read(deadline)
            *lines, unfinished = (unfinished + last).split(b"\n")
            yield from lines
            if len(last) < _FEW_BYTES:
                time.sleep(_NAP_SECONDS)
    except EOFError as ending:
        if emulator.stop() == 0:
            return
        said = last[-400:].decode(errors="replace").strip()
        raise QrigError(f"QEMU {ending} during the replay: {said}") from None
    raise QrigError(f"the replay did not finish within {_MOST_SECONDS} s")


def log_of(recording: Recording, options: Sequence[str]) -> Iterator[bytes]:
    """The log's lines. Ends by raising QrigError if the board did not repeat itself exactly."""
    with tempfile.TemporaryDirectory(prefix="qrig-replay-") as folder:
        answers, questions = Path(folder, "answers"), Path(folder, "questions")
        answers.write_bytes(recording.answers)
        command = [*rv32.command(recording.program), *options]
        # The board stops by itself when the answers run out.
        emulator = Child(["sh", "-c", _REDIRECT, "sh", answers, questions, *command], None)
        try:
            yield from _lines_of(emulator)
        finally:
            emulator.stop()
        # The questions hold every datagram, and the reply with the firmware's own figures.
        if not questions.read_bytes().startswith(recording.questions):
            raise QrigError("the replay did not repeat the recorded run, so there is no profile")
