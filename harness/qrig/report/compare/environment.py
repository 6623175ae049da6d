"""What else differs between two runs, and so may explain a change."""

from collections.abc import Iterable, Sequence

from qrig.core.workload import workloads
from qrig.report.compare.matching import Match, Side
from qrig.report.description import Facts, by_description, describe, description_of
from qrig.report.profiles.notes import description
from qrig.report.results import CellResult
from qrig.report.table import Row, TextTable
from qrig.report.wording import MISSING

# These only choose or judge cells, or are listed on their own.
_IGNORED = ("description", "matrix", "trials", "budgets", "format", "networks", "profiles", "pcap")


def _all(values: Iterable[object]) -> str | None:
    return ", ".join(sorted({str(value) for value in values if value is not None})) or None


def _of_run(side: Side) -> Facts:
    manifest = side.results.manifest
    yield "qrig", manifest.qrig_version
    choosing = [key for name in workloads() for key in description_of(name).choosing_keys]
    for key, value in manifest.campaign.items():
        if key not in (*_IGNORED, *choosing):
            yield f"campaign: {key}", value
    for name, network in manifest.networks.items():
        yield f"network {name}", network.model_dump(exclude_defaults=True) or "unimpaired"
    for name, library in manifest.libraries.items():
        yield name, f"{library.version} ({library.sha256[:8]})"
        yield f"{name}: patches", _all(library.patches)
    for name in manifest.profiles:
        if any(result.cell.profile == name for result in side.cells):
            yield f"profile {name}", description(manifest, name)
    if server := manifest.server:
        yield "server", server.url or "the rig's own"
        yield "server: source", server.source
        yield "server: build", server.image and server.image.build_id
    for key, value in manifest.rig.get("server", {}).items():
        if key not in ("url", "source"):
            yield f"server: {key}", value
    for described, cells in by_description(side.cells).items():
        yield from described.environment(side.results, cells)
    for key in dict.fromkeys(key for source in manifest.imports for key in source.facts):
        yield f"imported file: {key}", _all(source.facts.get(key) for source in manifest.imports)


def _of_board(side: Side, cells: Sequence[CellResult]) -> Facts:
    name = cells[0].cell.board
    board = side.results.manifest.boards[name]
    yield "name", name
    for key in ("imported", "machine", "chip", "mac", "heap", "ran_beside_others"):
        yield key.replace("_", " "), getattr(board, key)
    conditions = (name for result in cells for name in describe(result.cell).condition_dimensions)
    for dimension in dict.fromkeys(["profile", *conditions]):
        yield dimension, _all(result.cell.get(dimension) for result in cells)
    images = [
        image
        for contents, image in board.images_by_contents.items()
        if any(contents.serves(result.cell) for result in cells)
    ]
    if images:
        yield "images", "per-config" if board.is_per_config else "shared"
    yield "images' own heap", _all(image.heap for image in images)
    for key in ("build_id", "compiler", "zephyr", "sanitized"):
        yield key.replace("_", " "), _all(getattr(image, key) for image in images)
    for label in sorted(side.results.manifest.schema.labels):
        values = (value for result in cells for value in result.labels[label])
        yield f"samples' {label}", _all(values)
    for column in ("channel", "power_save"):
        values = (block[0] for result in cells for block in result.series(column))
        yield f"Wi-Fi {column.replace('_', ' ')}", _all(values)


def _differing(base: Facts, new: Facts) -> list[Row]:
    old, young = dict(base), dict(new)
    pairs = ((key, old.get(key), young.get(key)) for key in old | young)
    return [
        Row([key, *(MISSING if value is None else str(value) for value in values)])
        for key, *values in pairs
        if values[0] != values[1]
    ]


def difference_table(base: Side, new: Side, matches: Sequence[Match]) -> TextTable:
    groups = {"The run": _differing(_of_run(base), _of_run(new))}
    for board in dict.fromkeys(match.new.cell.board for match in matches):
        old, young = zip(*(m for m in matches if m.new.cell.board == board), strict=True)
        groups[f"Board {board}"] = _differing(_of_board(base, old), _of_board(new, young))
    groups = {heading: rows for heading, rows in groups.items() if rows}
    return TextTable("What else differs", ["", "Base", "New"], groups, 3)
