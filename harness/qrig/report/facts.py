"""What a run's figures depend on, and how that differs between two runs, in words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from qrig.core import commits
from qrig.core.workload import workloads
from qrig.report.description import Facts, by_description, describe, description_of
from qrig.report.profiles.notes import description
from qrig.report.results import CellResult, Results
from qrig.report.wording import series

# These only choose or judge cells, or are listed on their own.
_IGNORED = ("description", "matrix", "trials", "budgets", "format", "networks", "profiles", "pcap")
_HASH = "#"  # starts the key of a fact that is no use to a reader, but for having changed
_BUILD, _CODE = f"{_HASH}build", f"{_HASH}code"
_OF_BUILDS = (
    "compiler",
    "zephyr",
    "sanitized",
    "images",
    "profile",
    "library ",
    f"{_HASH}the source",
)


def _all(values: Iterable[object]) -> str | None:
    return ", ".join(sorted({str(value) for value in values if value is not None})) or None


def _known(facts: Facts) -> dict[str, str]:
    words = {"True": "yes", "False": "no"}
    return {key: words.get(str(value), str(value)) for key, value in facts if value is not None}


def _of_run(results: Results, cells: Sequence[CellResult]) -> Facts:
    manifest = results.manifest
    yield "qrig", manifest.qrig_version
    yield "qrig's commit", manifest.qrig_commit and commits.short(manifest.qrig_commit)
    if manifest.commit and manifest.commit != manifest.qrig_commit:
        yield "your repository's commit", commits.short(manifest.commit)
    yield from ((f"label {key}", value) for key, value in manifest.labels.items())
    choosing = [key for name in workloads() for key in description_of(name).choosing_keys]
    for key, value in manifest.campaign.items():
        if key not in (*_IGNORED, *choosing) and not isinstance(value, dict):
            yield f"campaign: {key}", value
    for name, network in manifest.networks.items():
        settings = network.model_dump(exclude_defaults=True).items()
        yield f"network {name}", _all(f"{key} = {value}" for key, value in settings) or "unimpaired"
    for name, library in manifest.libraries.items():
        yield f"library {name}", library.version
        yield f"library {name}: patches", _all(library.patches) or "none"
        yield f"{_HASH}the source of {name} {library.version}", library.identity
    for name in manifest.profiles:
        if any(result.cell.profile == name for result in cells):
            yield f"profile {name}", description(manifest, name)
    for workload, details in manifest.details.items():
        for name, detail in details.items():
            yield f"{_HASH}the source of the {workload} {name}", detail
    if server := manifest.server:
        yield "server", server.url or "the rig's own"
        yield "server: source", server.source
        yield f"{_HASH}the server's build", server.image and server.image.build_id
        yield f"{_HASH}the server's set of certificates", _all(server.certificates.values()) or ""
    for key, value in manifest.rig.get("server", {}).items():
        if key not in ("url", "source"):
            yield f"server: {key}", value
    for described, own in by_description(cells).items():
        yield from described.environment(results, own)
    for key in dict.fromkeys(key for source in manifest.imports for key in source.facts):
        yield f"imported file: {key}", _all(source.facts.get(key) for source in manifest.imports)


def _of_board(results: Results, cells: Sequence[CellResult]) -> Facts:
    name = cells[0].cell.board
    board = results.manifest.boards[name]
    yield "name", name
    for key in ("imported", "machine", "chip", "mac", "ran_beside_others"):
        yield key.replace("_", " "), getattr(board, key)
    yield "heap", None if board.imported else board.heap or "not limited"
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
    for key in ("compiler", "zephyr", "sanitized"):
        yield key, _all(getattr(image, key) for image in images)
    yield _BUILD, _all(image.sha256 or image.build_id for image in images)
    yield _CODE, _all(image.code_sha256 for image in images)
    for label in sorted(results.manifest.schema.labels):
        values = (value for result in cells for value in result.labels[label])
        yield f"samples' {label}", _all(values)
    for column in ("channel", "power_save"):
        values = (block[0] for result in cells for block in result.series(column))
        yield f"Wi-Fi {column.replace('_', ' ')}", _all(values)


def run_facts(results: Results, cells: Sequence[CellResult]) -> dict[str, str]:
    return _known(_of_run(results, cells))


def board_facts(results: Results, cells: Sequence[CellResult]) -> dict[str, str]:
    """The cells are of one board."""
    return _known(_of_board(results, cells))


class Difference(NamedTuple):
    what: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.what}: from {self.before} to {self.after}."


def _differing(old: Mapping[str, str], new: Mapping[str, str]) -> list[Difference]:
    """A key that one side lacks was not recorded or did not apply there, and so shows no change."""
    return [
        Difference(key, old[key], new[key]) for key in old if new.get(key, old[key]) != old[key]
    ]


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> list[Difference]:
    """Those that read well as two values. `in_words` has the others."""
    return [each for each in _differing(old, new) if not each.what.startswith(_HASH)]


def in_words(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    """The firmware's difference can be explained only if the run's facts are with the board's."""
    changed = [each.what for each in _differing(old, new)]
    for key in changed:
        if key.startswith(_HASH) and key not in (_BUILD, _CODE):
            yield f"T{key[2:]} is not the same."
    if _BUILD not in changed:
        return
    if _CODE in old and _CODE in new and _CODE not in changed:
        yield "The firmware was built anew, but its code is the same."
    elif causes := [key.removeprefix(_HASH) for key in changed if key.startswith(_OF_BUILDS)]:
        yield f"The firmware is another build. It differs in {series(causes)}."
    else:
        yield (
            "The firmware is another build, from the same compiler and library versions. So qrig's "
            "own sources or patches have changed, or the image's options."
        )
