"""Recording what a run's figures depend on, and noticing when that has changed."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from qrig.build import sources, tools
from qrig.build.images import Image, server_image
from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.common.cell import Cell
from qrig.store.manifest import BoardRecord, ImageRecord, LibraryRecord, Manifest, ServerRecord
from qrig.trials import TRIALS


def tools_for(rig: Rig) -> list[tools.Tool]:
    per_board = (tool for board in rig.boards.values() for tool in board.kind.all_tools)
    return list(dict.fromkeys([*tools.ALWAYS_NEEDED, *per_board]))


def _image_record(image: Image) -> ImageRecord:
    return ImageRecord(
        build_id=image.build_id, compiler=image.compiler_version, sanitized=image.sanitized
    )


class Setup:
    """The cells of a run, with the boards and images that they need on this machine."""

    def __init__(self, campaign: Campaign, rig: Rig, cells: Sequence[Cell]) -> None:
        self.campaign = campaign
        self.cells = cells
        self.rig = rig.select(list({cell.board for cell in cells}))
        tools.require(tools_for(self.rig))
        self.firmware = {
            (board, profile): self.rig.boards[board].kind.image(profile)
            for board, profile in dict.fromkeys((cell.board, cell.profile) for cell in cells)
        }
        uses_server = any(TRIALS[cell.trial].uses_server for cell in cells)
        self.server = server_image() if uses_server else None

    def build(self) -> None:
        for image in filter(None, [self.server, *self.firmware.values()]):
            image.build()

    def manifest(self, seed: int, only: str | None) -> Manifest:
        return Manifest(
            qrig_version=version("qeaas-rig"),
            started=datetime.now(UTC).replace(microsecond=0),
            campaign=self.campaign.model_dump(),
            rig=self.rig.model_dump(exclude_none=True),
            seed=seed,
            only=only,
            boards={name: self._board_record(name) for name in self.rig.boards},
            server=self.server
            and ServerRecord(image=_image_record(self.server), source=self.rig.server.source),
            libraries={
                source.name: LibraryRecord(
                    version=source.version,
                    sha256=source.sha256,
                    patches=[patch.stem for patch in source.patches],
                )
                for source in sources.SOURCES
            },
            cells=list(self.cells),
        )

    def _board_record(self, name: str) -> BoardRecord:
        board = self.rig.boards[name]
        return BoardRecord(
            target=board.target,
            cost=board.kind.cost,
            emulated=board.kind.emulated,
            meaning=board.kind.meaning,
            machine=board.kind.machine(),
            heap=board.heap_bytes,
            images={
                profile: _image_record(image)
                for (owner, profile), image in self.firmware.items()
                if owner == name
            },
        )


def _dependencies(manifest: Manifest) -> Iterator[tuple[str, object]]:
    if manifest.server:
        yield "the server's build", manifest.server.image.build_id
    for name, board in manifest.boards.items():
        yield f"the machine under {name}", board.machine
        yield f"the heap of {name}", board.heap
        for profile, image in board.images.items():
            yield f"the {profile} build of {name}", image.build_id


def changes(then: Manifest, now: Manifest) -> list[str]:
    before = dict(_dependencies(then))
    return [
        f"{what} was {before.get(what)} and is now {value}"
        for what, value in _dependencies(now)
        if before.get(what) != value
    ]
