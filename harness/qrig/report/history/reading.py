"""Reading only what a history needs of a run's samples, several times faster than a report."""

import codecs
import itertools
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.report.results import CellResult, Results
from qrig.store.run_folder import RunFolder

_METRICS = ("time_us", "instructions", "first_response_time_us", "first_response_instructions")
_FOR_GATING = ("heap_peak", "cpu_wait_us", "operations")
_COUNTS = ("iteration", "boot", "block", "skipped")
_BYTES_AT_A_TIME = 8_000_000


def _stretches(
    path: Path, names: list[str], numbers: list[str]
) -> Iterator[tuple[dict[str, Any], Any]]:
    """Neighbouring samples that agree in `names`, with those and an array of their numbers."""
    fields: list[Any] = [(name, int) for name in _COUNTS[:-1]] + [("skipped", int, 0)]
    fields += [(name, float | None, None) for name in numbers if name not in _COUNTS]
    fields += [(name, str | int | float | bool | None, None) for name in names]
    decoder = msgspec.json.Decoder(msgspec.defstruct("Sample", fields, gc=False))
    if not path.exists():
        return
    with path.open("rb") as file:
        while text := file.read(_BYTES_AT_A_TIME) + file.readline():
            samples = decoder.decode_lines(text.removeprefix(codecs.BOM_UTF8))
            for values, alike in itertools.groupby(samples, attrgetter(*names)):
                named = {k: v for k, v in zip(names, values, strict=True) if v is not None}
                yield named, np.array([*map(attrgetter(*numbers), alike)], dtype=float)


def _filled(run: RunFolder) -> Results:
    manifest, schema = run.manifest, run.manifest.schema
    results = {
        c: CellResult(c, manifest.boards[c.board].cost_of(c), schema) for c in manifest.cells
    }
    metrics = [name for name in (*_METRICS, *_FOR_GATING) if name in schema.metrics]
    used = {key for cell in manifest.cells for key in cell.columns()}
    identity = [name for name in schema.cell_columns if name in used]
    names = list(dict.fromkeys([*identity, *schema.labels, "status", "error"]))
    known: dict[tuple[object, ...], CellResult] = {}

    def result_of(named: dict[str, Any]) -> CellResult:
        if (key := tuple(map(named.get, identity))) not in known:
            if (cell := Cell.of(named, schema)) not in results:
                raise ValueError(f"{cell.name} is not in the manifest's plan")
            known[key] = results[cell]
        return known[key]

    parts = defaultdict(list)
    for named, numbers in _stretches(run.samples, names, [*_COUNTS, *metrics]):
        result, is_valid = result_of(named), named["status"] == "ok"
        result.skipped += int(numbers[:, 3].sum())
        numbers[:, 3] = is_valid
        parts[result].append(numbers)
        if not is_valid:
            result.failures[named["status"], named.get("error", "")] += len(numbers)
        for label in schema.labels & named.keys() if is_valid else ():
            result.labels[label].add(named[label])
    for result, own in parts.items():
        whole = np.concatenate(own)
        result.fill(whole[:, :4].astype(np.int64), dict(zip(metrics, whole[:, 4:].T, strict=True)))
    for named, numbers in _stretches(run.warmups, names, [*_COUNTS]):
        if named["status"] != "ok":
            result_of(named).failed_warmups[named["status"], named.get("error", "")] += len(numbers)
    return Results(manifest, list(results.values()))


def costs_and_heaps(run: RunFolder) -> Results:
    try:
        return _filled(run)
    except (ValueError, KeyError, TypeError, msgspec.MsgspecError) as error:
        raise InputError(f"its samples are damaged or cut short: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read its samples: {error.strerror}") from error
