"""Building images ahead of a run."""

from pathlib import Path

from qrig.build import tools
from qrig.build.firmware import Firmware
from qrig.campaign import cells
from qrig.campaign.campaign_file import Campaign, load_campaign
from qrig.campaign.rig_file import Rig, load_rig
from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.core.errors import QrigError
from qrig.core.files import Source
from qrig.core.profiles import FAST, PAPER
from qrig.core.workload import workloads
from qrig.device.faults import BoardUnusableError
from qrig.device.target import BoardSettings
from qrig.runner.setup import firmware_for, survey_boards, tools_for
from qrig.runner.workload import runner_of


def usual_images(board: BoardSettings) -> list[Firmware]:
    """Its prebuilt images, or else one with every algorithm for paper and for fast."""
    usual = (board.firmware(ImageContents(profile)) for profile in (PAPER, FAST))
    return [*(board.kind.ready_images(board) or usual)]


def _images_for(
    rig: Rig, board: str, campaign: Campaign | None, planned: list[Cell]
) -> list[Firmware]:
    if campaign is None:
        return usual_images(rig.boards[board])
    return list(firmware_for(campaign, rig, [c for c in planned if c.board == board]).values())


def build_images(rig: Source | None = None, campaign: Source | None = None) -> dict[str, Path]:
    """Builds the server, and the images that the rig's boards need for a campaign. With no
    campaign, those are paper's and fast's. Returns the ELF files by name.

    A board behind SSH gets its copy too. If one cannot, the rest are built before the error.
    """
    loaded = load_rig(rig)
    tools.require(tools_for(loaded))
    settings = None if campaign is None else load_campaign(campaign)
    planned = cells.expand(settings, loaded) if settings else []
    troubles = survey_boards(loaded)
    wanted = {
        name: _images_for(loaded, name, settings, planned)
        for name in loaded.boards
        if name not in troubles
    }
    local = (image for name in workloads() for image in runner_of(name).local_images())
    built = {image.name: image.build() for image in local}
    for board, images in wanted.items():
        try:
            for image in images:
                # Two boards may differ only in their heap or their options.
                is_new_name = built.setdefault(image.name, path := image.build()) == path
                built[image.name if is_new_name else f"{image.name}-{image.build_id}"] = path
        except BoardUnusableError as error:
            troubles[board] = str(error)
    if troubles:
        raise QrigError("\n".join(f"{board}: {why}" for board, why in troubles.items()))
    return built
