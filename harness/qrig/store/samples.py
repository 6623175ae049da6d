"""Files of samples: one JSON object a line, only ever appended to."""

import itertools
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from qrig.core.errors import InputError, QrigError
from qrig.core.schema import Schema
from qrig.core.workload import trials

_log = logging.getLogger(__name__)

Sample = dict[str, Any]

_REQUIRED = frozenset(
    ("board", "target", "trial", "profile", "boot", "block", "iteration", "status")
)


def disturbances(marks: Iterable[str]) -> str:
    return " ".join(sorted({word for mark in marks for word in mark.split()}))


class _DisturbedBlocks:
    """What disturbed one sample puts its whole block in doubt."""

    def __init__(self, schema: Schema) -> None:
        self._columns = (*schema.cell_columns, "boot", "block")
        self._seen: dict[tuple[object, ...], str] = {}

    def note(self, sample: Sample) -> None:
        if mark := sample.get("disturbance"):
            block = tuple(map(sample.get, self._columns))
            self._seen[block] = disturbances([self._seen.get(block, ""), mark])

    def mark(self, sample: Sample) -> Sample:
        if self._seen and (seen := self._seen.get(tuple(map(sample.get, self._columns)))):
            sample["block_disturbance"] = seen
        return sample


def bring_up_to_date(sample: Sample) -> None:
    """A sample from before a dimension existed has that dimension's usual value."""
    if trial := trials().get(sample["trial"]):
        built_as = sample.get("base_profile") or sample["profile"]
        for dimension, value in trial.defaults(sample, built_as).items():
            sample.setdefault(dimension, value)


def _parse(line: bytes) -> Sample | None:
    try:
        sample = json.loads(line)
    except ValueError:
        return None
    return sample if isinstance(sample, dict) and sample.keys() >= _REQUIRED else None


def _scan(path: Path) -> Iterator[tuple[Sample | None, int]]:
    """Each sample and the offset where it starts. None stands for a torn last line."""
    if not path.exists():
        return
    with path.open("rb") as file:
        offset = 0
        for number, line in enumerate(file, 1):
            if line.strip():
                sample = _parse(line)
                if sample is None and not line.endswith(b"\n"):
                    # What a run appends from now on is the rest of this line.
                    yield None, offset
                    return
                if sample is None and any(rest.strip() for rest in file):
                    raise InputError(
                        f"{path}: line {number} is not a sample. Restore the file, or delete that "
                        "line and measure it again with `qrig run --resume`."
                    )
                yield sample, offset
            offset += len(line)


def read_samples(path: Path) -> Iterator[Sample]:
    for sample, _ in _scan(path):
        if sample is None:
            _log.warning("%s ends in an incomplete line, which is left out.", path)
        else:
            bring_up_to_date(sample)
            yield sample


class Snapshot:
    """A file's samples, read twice so that they need not be kept: first for what depends on all of
    them, and then one at a time. Those that a run appends meanwhile are left out."""

    def __init__(self, path: Path, schema: Schema) -> None:
        self._path, self._schema, self._blocks = path, schema, _DisturbedBlocks(schema)
        self.count = 0
        self.keys: set[str] = set()
        for sample in read_samples(path):
            self.count += 1
            self.keys.update(sample)
            self._blocks.note(sample)

    @property
    def columns(self) -> list[str]:
        return [*self._schema.columns, *sorted(self.keys.difference(self._schema.columns))]

    def __iter__(self) -> Iterator[Sample]:
        return map(self._blocks.mark, itertools.islice(read_samples(self._path), self.count))


def mend_tail(path: Path, keep_torn_in: Path) -> None:
    """Makes the file safe to append to after a crash."""
    torn_at = [offset for sample, offset in _scan(path) if sample is None]
    with path.open("a+b") as file:
        if torn_at:
            file.seek(torn_at[0])
            with keep_torn_in.open("ab") as kept:
                kept.write(file.read() + b"\n")
            file.truncate(torn_at[0])
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            if file.read(1) != b"\n":
                file.write(b"\n")


def append_samples(path: Path, samples: Iterable[Mapping[str, Any]]) -> None:
    """Returns once they are on disk."""
    lines = (json.dumps(sample, separators=(",", ":")).encode() + b"\n" for sample in samples)
    try:
        with path.open("ab") as file:
            file.write(b"".join(lines))
            file.flush()
            os.fdatasync(file.fileno())
    except OSError as error:
        raise QrigError(f"cannot write to {path}: {error.strerror}") from error
