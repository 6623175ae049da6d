"""energy.json: what power meters measured. It is joined to the samples as they are read."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

import pydantic
from pydantic import BaseModel, ConfigDict, Field

from qrig.core.errors import InputError
from qrig.store.run_folder import RunFolder, replace_file
from qrig.store.samples import Sample

FORMAT = 1
FEWEST_READINGS = 10  # of the meter, during an operation that gets a figure

# A sample's boot, marked_at_us and energy_uj. None if it was too short for the meter.
Figure = tuple[int, float, Annotated[float, Field(gt=0, lt=1e30)] | None]
_Key = tuple[str, int, float | None]


class TraceRecord(BaseModel):
    # A later release may add keys without a new format, and another import must not drop them.
    model_config = ConfigDict(extra="allow")

    board: str
    file: str  # its name, without a folder
    sha256: str
    basis: str  # what the power was worked out from, for readers
    resolution_us: float
    pulses: int
    aligned: int  # the pulses that are a sample's or a warm-up's
    boots: list[int]
    absent_boots: list[int]  # with markers, but not found in this trace
    quiet_mw: float | None  # the 5th percentile of the draw between pulses
    figures: list[Figure]

    @property
    def measured(self) -> int:
        return sum(energy is not None for _, _, energy in self.figures)


class _File(BaseModel):
    model_config = ConfigDict(extra="allow")

    format: int = FORMAT
    traces: list[TraceRecord]  # in the order of importing


def _read(run: RunFolder) -> _File:
    try:
        stored = json.loads(run.energy.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{run.energy} is from a newer qrig. Upgrade to open it.")
        return _File.model_validate(stored)
    except FileNotFoundError:
        return _File(traces=[])
    except OSError as error:
        raise InputError(f"cannot read {run.energy}: {error.strerror}") from error
    except (pydantic.ValidationError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{run.energy} is damaged. Delete it, and run `qrig energy` again for each trace."
        ) from None


def read_traces(run: RunFolder) -> list[TraceRecord]:
    return _read(run).traces


def key_of(sample: Sample) -> _Key:
    return sample["board"], sample["boot"], sample.get("marked_at_us")


def figures_of(traces: Iterable[TraceRecord]) -> dict[_Key, float | None]:
    """Where traces overlap, the last one that gives a figure counts."""
    found: dict[_Key, float | None] = {}
    for trace in traces:
        for boot, marked_at_us, energy in trace.figures:
            key = trace.board, boot, marked_at_us
            found[key] = energy or found.get(key)
    return found


def with_energy(samples: Iterable[Sample], traces: Sequence[TraceRecord]) -> Iterator[Sample]:
    figures = figures_of(traces)
    for sample in samples:
        if figures and (energy := figures.get(key_of(sample))):
            sample["energy_uj"] = energy
        yield sample


def write_traces(run: RunFolder, traces: list[TraceRecord]) -> None:
    replace_file(run.energy, _File(traces=traces).model_dump_json() + "\n")


def add_trace(run: RunFolder, new: TraceRecord) -> None:
    """Replaces an earlier import of the same file, and any whose figures are all measured anew."""
    measured = {key for key, energy in figures_of([new]).items() if energy}

    def is_replaced(old: TraceRecord) -> bool:
        kept = (key for key, energy in figures_of([old]).items() if energy)
        return old.board == new.board and (old.sha256 == new.sha256 or measured.issuperset(kept))

    with run.turn_to_write():
        stored = _read(run)
        stored.traces = [*(old for old in stored.traces if not is_replaced(old)), new]
        replace_file(run.energy, stored.model_dump_json() + "\n")
