"""Keeping each run's digest, so that one more night means reading one more run.

As a program, it fills the cache for the folders that it is given on standard input.
"""

import contextlib
import functools
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from qrig.core.errors import InputError
from qrig.core.paths import cache_folder
from qrig.report.history.digest import Digest, digest_of
from qrig.store.run_folder import open_run

_FILES = ("manifest.json", "samples.jsonl", "warmups.jsonl")
_RUNS_WORTH_A_PROCESS = 20
_MOST_PROCESSES = 3  # each takes about 170 MB
_SECONDS_FOR_A_RUN = 60


@functools.cache
def _code() -> bytes:
    """A digest is only as current as the code that worked it out."""
    package = Path(__file__).parents[2]
    patterns = (
        "core/*.py",
        "store/*.py",
        "stats/*.py",
        "report/**/*.py",
        "workloads/*/report/*.py",
    )
    files = sorted(file for pattern in patterns for file in package.glob(pattern))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()


def _stamp(run: Path) -> bytes:
    found = [(run / name).stat() for name in _FILES if (run / name).exists()]
    changes = [(each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found]
    return hashlib.sha256(_code() + repr(changes).encode()).digest()


def _entry(run: Path) -> Path:
    return cache_folder("history") / hashlib.sha256(os.fsencode(run.resolve())).hexdigest()[:32]


def _cached(run: Path) -> Digest | None:
    with contextlib.suppress(OSError, msgspec.MsgspecError):
        stored, stamp = _entry(run).read_bytes(), _stamp(run)
        if stored.startswith(stamp):
            return msgspec.msgpack.decode(stored.removeprefix(stamp), type=Digest)
    return None


def _read(run: Path) -> Digest | InputError:
    try:
        # Taken first, so that a run which grows meanwhile is read again next time.
        stamp, digest = _stamp(run), digest_of(open_run(run))
    except InputError as error:
        return error
    except OSError as error:
        return InputError(f"cannot read it: {error.strerror}")
    # One that is cut short does not decode, and so is made again.
    with contextlib.suppress(OSError):
        _entry(run).write_bytes(stamp + msgspec.msgpack.encode(digest))
    return digest


def _fill_side_by_side(runs: Sequence[Path]) -> None:
    """Whatever these processes leave undone, the caller does."""
    count = min(_MOST_PROCESSES, len(os.sched_getaffinity(0)), len(runs) // _RUNS_WORTH_A_PROCESS)
    with contextlib.ExitStack() as stack:
        children = []
        for share in (runs[at::count] for at in range(count if count > 1 else 0)):
            names = stack.enter_context(tempfile.TemporaryFile())
            names.write(b"\0".join(map(os.fsencode, share)))
            names.seek(0)
            command = [sys.executable, "-P", "-m", __name__]
            child = subprocess.Popen(command, stdin=names, stderr=subprocess.DEVNULL)
            children.append(stack.enter_context(child))
            stack.callback(child.kill)
        for child in children:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_SECONDS_FOR_A_RUN * len(runs))


def digests(runs: Sequence[Path]) -> Iterator[Digest | InputError]:
    """For each run its digest, or why it has none."""
    found = [_cached(run) for run in runs]
    _fill_side_by_side([run for run, digest in zip(runs, found, strict=True) if digest is None])
    for run, digest in zip(runs, found, strict=True):
        yield digest or _cached(run) or _read(run)


if __name__ == "__main__":
    for name in sys.stdin.buffer.read().split(b"\0"):
        _read(Path(os.fsdecode(name)))
