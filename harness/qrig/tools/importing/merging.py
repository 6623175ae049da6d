"""Joining the samples of several files into one run."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from qrig.core.cell import Cell
from qrig.store.manifest import BoardRecord, ImportRecord, Manifest
from qrig.store.samples import Sample
from qrig.tools.importing.source import NOT_STATED, Samples, Source, listed


@dataclass
class Tally:
    samples: int = 0
    failed: int = 0
    cells: int = 0
    boots: int = 0


@dataclass
class _Extent:
    """How many samples a cell has, and the block and iteration that come next."""

    samples: int = 0
    block: int = 0
    iteration: int = 0


def _renamed(samples: Samples, names: Mapping[str, str]) -> Samples:
    for cell, sample in samples:
        if name := names.get(cell.board):
            yield cell.but(board=name), sample | {"board": name}
        else:
            yield cell, sample


class Merger:
    def __init__(self) -> None:
        self.tallies: list[Tally] = []  # one for each file
        self._records: list[ImportRecord] = []
        self._paths: dict[str, Path] = {}  # by SHA-256
        self._boards: dict[str, BoardRecord] = {}
        self._extents: dict[Cell, _Extent] = {}
        self._last_boot = 0

    def samples_of(self, source: Source, new_names: Mapping[str, str]) -> Iterator[Sample]:
        digest = hashlib.sha256(source.data).hexdigest()
        if digest in self._paths:
            raise source.refusal(
                f"the same content was given already, as {self._paths[digest]}. Its samples "
                "would count twice, so give it once."
            )
        self._paths[digest] = source.path
        kind, tally = source.kind, Tally()
        yield from self._numbered_on(source, _renamed(source.samples, new_names), tally)
        if not tally.samples:
            advice = "Check that it was saved whole."
            raise source.refusal(" ".join([f"this {kind} has no samples.", *source.notes, advice]))
        for name, board in source.boards.items():
            self._add_board(source, new_names.get(name, name), board)
        source.notes += [
            f"Board {old} is named {new} here, because files from different folders or conditions "
            "would otherwise share a cell. Files that lie in one folder and agree are pooled."
            for old, new in new_names.items()
        ]
        self.tallies.append(tally)
        self._records.append(
            ImportRecord(
                kind=kind, file=source.name, sha256=digest, facts=source.facts, notes=source.notes
            )
        )

    def _numbered_on(self, source: Source, samples: Samples, tally: Tally) -> Iterator[Sample]:
        """The first file keeps its numbers, and each later one carries on from there."""
        starts: dict[Cell, tuple[_Extent, int, int]] = {}
        boots: dict[tuple[str, int], int] = {}
        earlier = set(self._extents)
        for cell, sample in samples:
            if (start := starts.get(cell)) is None:
                extent = self._extents.setdefault(cell, _Extent())
                start = starts[cell] = extent, extent.block, extent.iteration
            extent, first_block, first_iteration = start
            if (boot := (cell.board, sample["boot"])) not in boots:
                boots[boot] = self._last_boot + 1 if self._records else sample["boot"]
                self._last_boot = max(self._last_boot, boots[boot])
            sample["boot"] = boots[boot]
            sample["block"] += first_block
            sample["iteration"] += first_iteration
            extent.block = max(extent.block, sample["block"] + 1)
            extent.iteration = max(extent.iteration, sample["iteration"] + 1)
            extent.samples += 1
            tally.samples += 1
            tally.failed += sample["status"] != "ok"
            yield sample
        tally.cells, tally.boots = len(starts), len(boots)
        # Every log of a study has the same pool cells, so those are no news.
        if shared := [cell.name for cell in starts if cell in earlier and cell.trial != "pool"]:
            source.notes.append(
                "Samples are pooled with an earlier file's, as further boots of the same board "
                f"and network, in {listed(shared)}."
            )

    def _add_board(self, source: Source, name: str, board: BoardRecord) -> None:
        known = self._boards.setdefault(name, board)
        for key in ("target", "cost", "handshake_ends", "meaning"):
            if getattr(known, key) != getattr(board, key):
                raise source.refusal(
                    f"board {name} is in an earlier file too, with another {key}, so their "
                    "figures cannot be pooled. Import the files as two runs."
                )
        if known.heap != board.heap:
            known.heap = None
        if known.machine != board.machine:
            known.machine = NOT_STATED

    def manifest(self, name: str) -> Manifest:
        iterations = max(extent.samples for extent in self._extents.values())
        return Manifest(
            qrig_version=version("qeaas-rig"),
            started=datetime.now(UTC).replace(microsecond=0),
            campaign={"name": name, "iterations": iterations},
            rig={},
            seed=0,
            only=None,
            boards=self._boards,
            server=None,
            libraries={},
            cells=list(self._extents),
            imports=self._records,
        )
