"""Recording what a run's figures depend on, and noticing when that has changed."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from qrig.build import cache, elf
from qrig.build.firmware import Firmware
from qrig.build.sources import Source
from qrig.core.commits import commit_in, own_commit
from qrig.device.target import DEFAULT_STACK
from qrig.runner.setup import PreparedRun
from qrig.store.manifest import (
    UNREACHED,
    BoardRecord,
    ImageRecord,
    LibraryRecord,
    Manifest,
    ProfileRecord,
)


def image_record(image: Firmware, **facts: Any) -> ImageRecord:
    record = ImageRecord(
        build_id=image.build_id, compiler=image.compiler_version, sanitized=image.sanitized, **facts
    )
    if record.sha256 or cache.is_sound(image.path.parent):
        record.flash_bytes, record.ram_bytes = elf.sizes(image.path)
        record.heap, record.xtensa = elf.heap_of(image.path), elf.is_xtensa(image.path)
        record.code_sha256 = elf.code_digest(image.path)
    return record


def _image_records(setup: PreparedRun, board: str) -> dict[str, ImageRecord]:
    """Complete only once the images are built."""
    settings, records = setup.rig.boards[board], {}
    for (owner, contents), image in setup.firmware.items():
        if owner == board:
            records[contents.key] = image_record(image, **settings.kind.describe_image(image))
            heap = settings.kind.heap_for(
                settings, setup.runner_for(contents).application(contents)
            )
            if heap != settings.heap_bytes:
                records[contents.key].heap = heap
    return records


def _board_record(setup: PreparedRun, name: str) -> BoardRecord:
    board, is_known = setup.rig.boards[name], name not in setup.unusable
    return BoardRecord(
        target=board.target,
        cost=board.kind.cost,
        emulated=board.kind.emulated,
        simulated=board.kind.simulated,
        capabilities=board.kind.capabilities,
        meaning=board.kind.meaning,
        machine=board.kind.machine(board) if is_known else UNREACHED,
        remote_model=board.kind.remote_model(board) if is_known else None,
        heap=board.heap_bytes,
        stack=board.stack or (None if board.kind.capabilities.runs_linux else DEFAULT_STACK),
        images=_image_records(setup, name),
    )


def _library_record(source: Source) -> LibraryRecord:
    return LibraryRecord(
        version=source.version,
        sha256=source.sha256,
        patches=[patch.name for patch in source.patches],
        own_patches=[patch.name for patch in source.own_patches],
        origin=source.origin and source.origin.name,
        identity=source.identity,
    )


def library_records(images: Iterable[Firmware]) -> dict[str, LibraryRecord]:
    used = dict.fromkeys(source for image in images for source in image.sources)
    return {s.name: _library_record(s) for s in used if not (s.origin or s.own_patches)}


def _profile_records(setup: PreparedRun) -> dict[str, ProfileRecord]:
    used, targets = {c.profile for c in setup.cells}, {c.target for c in setup.cells}
    return {
        name: ProfileRecord(
            base=recipe.base,
            cflags=list(recipe.flags),
            defines=dict(recipe.defines),
            compilers={t: Path(program).name for t, program in recipe.compilers if t in targets},
            libraries={source.name: _library_record(source) for source in recipe.libraries},
        )
        for name, recipe in setup.campaign.recipes.items()
        if name in used
    }


def bring_up_to_date(manifest: Manifest, setup: PreparedRun, board: str) -> None:
    """Adds what is known only once the board has answered and its images are built."""
    if board in setup.unusable:
        return
    record, settings = manifest.boards[board], setup.rig.boards[board]
    record.images = _image_records(setup, board)
    if record.machine == UNREACHED:
        record.machine = settings.kind.machine(settings)
        record.remote_model = settings.kind.remote_model(settings)
        manifest.libraries |= library_records(setup.firmware.values())


def new_manifest(
    setup: PreparedRun, seed: int, only: str | None, labels: Mapping[str, str] | None = None
) -> Manifest:
    manifest = Manifest(
        qrig_version=version("qeaas-rig"),
        qrig_commit=own_commit(),
        commit=commit_in(Path()),
        labels=dict(labels or {}),
        started=datetime.now(UTC).replace(microsecond=0),
        campaign=setup.campaign.as_table(),
        rig=setup.rig.as_table(),
        seed=seed,
        only=only,
        boards={name: _board_record(setup, name) for name in setup.rig.boards},
        server=None,
        libraries=library_records(setup.firmware.values()),
        cells=list(setup.cells),
        profiles=_profile_records(setup),
    )
    for runner in setup.runners.values():
        runner.describe(manifest)
    return manifest


def _dependencies(manifest: Manifest, boards: Collection[str]) -> Iterator[tuple[str, object]]:
    if manifest.server and manifest.server.image:
        yield "the server's build", manifest.server.image.build_id
    if manifest.server:
        yield "the server's version of IP", manifest.server.ip_version
        for name, digest in manifest.server.certificates.items():
            yield f"the SHA-256 of {name}", digest
    for name in filter(boards.__contains__, manifest.boards):
        board = manifest.boards[name]
        yield f"the machine under {name}", board.machine
        yield f"the heap of {name}", board.heap
        for key, image in board.images.items():
            yield f"the {key} build of {name}", image.sha256 or image.build_id


def changes(then: Manifest, now: Manifest) -> list[str]:
    # A board that has never answered has no samples, and one that does not now will take none.
    unreached = {n for m in (then, now) for n, b in m.boards.items() if b.machine == UNREACHED}
    boards = now.boards.keys() - unreached
    before = dict(_dependencies(then, boards))
    return [
        f"{what} was {before.get(what)} and is now {value}"
        for what, value in _dependencies(now, boards)
        if before.get(what) != value
    ]
