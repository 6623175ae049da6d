"""Files of samples: one JSON object a line, only ever appended to."""

import itertools
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from qrig.core.cell import CELL_COLUMNS
from qrig.core.errors import InputError, QrigError
from qrig.workloads.entropy import sessions
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.token import algorithms as tokens

_log = logging.getLogger(__name__)

Sample = dict[str, Any]

# What was measured, in the order of the export.
METRICS = (
    *("time_us", "instructions", "heap_peak", "stack_peak", "tx_bytes", "rx_bytes"),
    *("tx_datagrams", "rx_datagrams", "retransmissions", "heap_needed", "credited_bits"),
    *("relay_lost", "relay_late_us"),
    *("first_response_time_us", "first_response_instructions"),
    *("first_response_tx_bytes", "first_response_rx_bytes"),
    *("first_response_tx_datagrams", "first_response_rx_datagrams"),
    *("computing_us", "waiting_us", "cpu_wait_us"),
    *("cycles", "operations", "mean_time_us"),
    *hybrid.STEP_METRICS,
    *tokens.STEP_METRICS,
    *("board_us", "apdus", "certificate_bytes", "token_bytes"),
    *("public_key_bytes", "secret_key_bytes", "ciphertext_bytes", "signature_bytes"),
    "energy_uj",
)
COLUMNS = (
    *CELL_COLUMNS,
    *("boot", "block", "iteration", "status", "error", "negotiated_kex"),
    *METRICS,
    *("negotiated_sig", "negotiated_session", "negotiated_cipher"),
    *("aes_hardening", "source", "failed_after_us", "timestamp"),
    *("heap_after", "system_heap_free", "rssi_dbm", "channel", "power_save", "arrived_at_us"),
    *("disturbance", "block_disturbance", "image", "imported_from"),
    *("input", "checked_against", "skipped", "marked_at_us"),
    *("negotiated_tls", "negotiated_combiner", "qkd_source"),
    *("temperature_c", "cpu_mhz", "governor", "throttled"),
)
_REQUIRED = frozenset(
    ("board", "target", "trial", "profile", "boot", "block", "iteration", "status")
)


def disturbances(marks: Iterable[str]) -> str:
    return " ".join(sorted({word for mark in marks for word in mark.split()}))


def _block_of(sample: Sample) -> tuple[object, ...]:
    return (*map(sample.get, CELL_COLUMNS), sample["boot"], sample["block"])


class _DisturbedBlocks:
    """What disturbed one sample puts its whole block in doubt."""

    def __init__(self) -> None:
        self._seen: dict[tuple[object, ...], str] = {}

    def note(self, sample: Sample) -> None:
        if mark := sample.get("disturbance"):
            block = _block_of(sample)
            self._seen[block] = disturbances([self._seen.get(block, ""), mark])

    def mark(self, sample: Sample) -> Sample:
        if self._seen and (seen := self._seen.get(_block_of(sample))):
            sample["block_disturbance"] = seen
        return sample


def bring_up_to_date(sample: Sample) -> None:
    """Before sessions were a dimension, `cipher` was what was read back, and so was missing from
    failures. Left like that, it would split their cell in two."""
    if "session" not in sample and "cipher" in sample:
        sample.setdefault("negotiated_cipher", sample.pop("cipher"))
    for dimension, value in sessions.defaults(
        sample.get("kex"), sample.get("base_profile") or sample["profile"], sample.get("tls")
    ).items():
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

    def __init__(self, path: Path) -> None:
        self._path, self._blocks = path, _DisturbedBlocks()
        self.count = 0
        self.keys: set[str] = set()
        for sample in read_samples(path):
            self.count += 1
            self.keys.update(sample)
            self._blocks.note(sample)

    @property
    def columns(self) -> list[str]:
        return [*COLUMNS, *sorted(self.keys.difference(COLUMNS))]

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
