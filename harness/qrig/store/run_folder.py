"""Creating, opening and locking a run folder."""

import contextlib
import itertools
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pydantic

from qrig.core.errors import InputError, QrigError
from qrig.core.lock_files import locked_folder
from qrig.core.names import file_name
from qrig.store import samples
from qrig.store.manifest import FORMAT, Manifest
from qrig.store.migrations import migrated

_MANIFEST = "manifest.json"
_PARTIAL = ".partial"
_TURN_SECONDS = 60


def replace_file(path: Path, content: str | bytes) -> None:
    """Readers see the old file or the new one, whatever interrupts the writing."""
    partial = path.with_name(f"{path.name}.{os.getpid()}{_PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise QrigError(f"cannot write {path}: {error.strerror}") from error


@dataclass(frozen=True)
class RunFolder:
    path: Path
    manifest: Manifest

    @property
    def samples(self) -> Path:
        return self.path / "samples.jsonl"

    @property
    def warmups(self) -> Path:
        return self.path / "warmups.jsonl"

    @property
    def energy(self) -> Path:
        return self.path / "energy.json"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def own_tests(self) -> Path:
        """A run folder of its own, if users' tests measured anything beside the campaign."""
        return self.path / "tests"

    @property
    def summary(self) -> Path:
        return self.path / "summary.csv"

    @property
    def pairs(self) -> Path:
        return self.path / "pairs.csv"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def save_manifest(self) -> None:
        replace_file(self.path / _MANIFEST, self.manifest.model_dump_json(indent=2) + "\n")

    def turn_to_write(self) -> contextlib.AbstractContextManager[None]:
        """For reading a file and replacing it, while other processes may do the same."""
        self.logs.mkdir(exist_ok=True)
        return locked_folder(self.logs, seconds=_TURN_SECONDS)

    def update_manifest(self, change: Callable[[Manifest], None]) -> None:
        """Keeps what other threads and processes have changed meanwhile."""
        with self.turn_to_write():
            stored = open_run(self.path)
            change(stored.manifest)
            stored.save_manifest()

    def prepare_to_append(self) -> None:
        self.logs.mkdir(exist_ok=True)
        for file in (self.samples, self.warmups):
            samples.mend_tail(file, self.logs / "torn-lines.log")


def open_run(path: str | Path) -> RunFolder:
    file = Path(path) / _MANIFEST
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(
                f"{path} is in format {stored['format']}, from a newer qrig. Upgrade to open it."
            )
        return RunFolder(Path(path), migrated(Manifest.model_validate(stored)))
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path} is not a run folder: it has no {_MANIFEST}.") from None
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise InputError(f"{file} is damaged: {key}: {first['msg']}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged: {error!r}") from None


def check_is_free(path: Path) -> None:
    if (path / _MANIFEST).exists():
        raise InputError(
            f"{path} already holds a run, and runs are never overwritten. "
            "Give --out a new folder, or continue that run with --resume."
        )
    if path.is_dir() and any(entry.suffix != _PARTIAL for entry in path.iterdir()):
        raise InputError(f"{path} is not empty. Give --out a new or empty folder.")


def new_folder(name: str, parent: Path = Path("results")) -> Path:
    stem = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{file_name(name)}"
    for attempt in itertools.count(1):
        folder = parent / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(f"cannot make {folder}: {error.strerror}. Use --out.") from error
        break
    return folder


@contextlib.contextmanager
def create_run(path: Path, manifest: Manifest) -> Iterator[RunFolder]:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: cannot make the folder {path}: {error.strerror}") from error
    with locked_folder(path):
        check_is_free(path)
        run = RunFolder(path, migrated(manifest))
        run.save_manifest()
        run.prepare_to_append()
        yield run


@contextlib.contextmanager
def share_run(path: Path, make_manifest: Callable[[], Manifest]) -> Iterator[RunFolder]:
    """For processes that each measure boards of their own. The first one to come creates it."""
    deadline = time.monotonic() + _TURN_SECONDS
    while not (path / _MANIFEST).exists():
        manifest = make_manifest()
        try:
            with create_run(path, manifest):
                break
        except InputError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)
    with locked_folder(path, _TURN_SECONDS, shared=True):
        yield open_run(path)


@contextlib.contextmanager
def reopen_run(path: Path) -> Iterator[RunFolder]:
    open_run(path)  # explains a folder that is missing, which the lock cannot
    with locked_folder(path):
        yield open_run(path)
