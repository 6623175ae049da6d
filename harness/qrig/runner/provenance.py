"""Recording what a run's figures depend on, and noticing when that has changed."""

from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version

from qrig.build import elf, sources
from qrig.build.firmware import Firmware
from qrig.build.zephyr import PrebuiltImage, WestImage, heap_of
from qrig.runner.setup import Setup
from qrig.store.manifest import BoardRecord, ImageRecord, LibraryRecord, Manifest, ServerRecord


def _image_record(image: Firmware) -> ImageRecord:
    record = ImageRecord(
        build_id=image.build_id, compiler=image.compiler_version, sanitized=image.sanitized
    )
    if isinstance(image, PrebuiltImage):
        record.sha256 = image.sha256
    if isinstance(image, WestImage) and not image.workspace.is_stand_in:
        record.zephyr = image.workspace.version
    if image.path.is_file():
        record.flash_bytes, record.ram_bytes = elf.sizes(image.path)
        record.heap, record.xtensa = heap_of(image.path), elf.is_xtensa(image.path)
    return record


def image_records(setup: Setup, board: str) -> dict[str, ImageRecord]:
    """Complete only once the images are built."""
    return {
        contents.key: _image_record(image)
        for (owner, contents), image in setup.firmware.items()
        if owner == board
    }


def _board_record(setup: Setup, name: str) -> BoardRecord:
    board = setup.rig.boards[name]
    return BoardRecord(
        target=board.target,
        cost=board.kind.cost,
        emulated=board.kind.emulated,
        simulated=board.kind.simulated,
        meaning=board.kind.meaning,
        machine=board.kind.machine(board),
        heap=board.heap_bytes,
        images=image_records(setup, name),
    )


def _server_record(setup: Setup) -> ServerRecord | None:
    settings = setup.rig.server
    if setup.server:
        return ServerRecord(image=_image_record(setup.server), source=settings.source)
    return ServerRecord(image=None, source=None, url=settings.url) if setup.uses_server else None


def new_manifest(setup: Setup, seed: int, only: str | None) -> Manifest:
    return Manifest(
        qrig_version=version("qeaas-rig"),
        started=datetime.now(UTC).replace(microsecond=0),
        campaign=setup.campaign.model_dump(exclude_none=True),
        rig={**setup.rig.model_dump(exclude_none=True), "server": setup.rig.server.stored()},
        seed=seed,
        only=only,
        boards={name: _board_record(setup, name) for name in setup.rig.boards},
        server=_server_record(setup),
        libraries={
            source.name: LibraryRecord(
                version=source.version,
                sha256=source.sha256,
                patches=[patch.stem for patch in source.patches],
            )
            for source in sources.SOURCES
        },
        cells=list(setup.cells),
        networks=setup.networks,
    )


def _dependencies(manifest: Manifest) -> Iterator[tuple[str, object]]:
    if manifest.server and manifest.server.image:
        yield "the server's build", manifest.server.image.build_id
    for name, board in manifest.boards.items():
        yield f"the machine under {name}", board.machine
        yield f"the heap of {name}", board.heap
        for key, image in board.images.items():
            yield f"the {key} build of {name}", image.sha256 or image.build_id


def changes(then: Manifest, now: Manifest) -> list[str]:
    before = dict(_dependencies(then))
    return [
        f"{what} was {before.get(what)} and is now {value}"
        for what, value in _dependencies(now)
        if before.get(what) != value
    ]
