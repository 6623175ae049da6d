"""Building images ahead of a run."""

from pathlib import Path

from qrig.boards.zephyr import ZephyrTarget
from qrig.build import tools
from qrig.build.firmware import Firmware
from qrig.build.images import server_image
from qrig.campaign import cells
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.rig_file import Board, load_rig
from qrig.common.algorithms import PROFILES
from qrig.common.contents import Contents
from qrig.runner.setup import firmware_for, tools_for


def usual_images(board: Board) -> list[Firmware]:
    """Its prebuilt images, or else one with every algorithm for each profile."""
    if board.prebuilt and isinstance(board.kind, ZephyrTarget):
        return list(board.kind.prebuilt_images(board))
    return [board.kind.firmware(board, Contents(profile)) for profile in PROFILES]


def build_images(
    rig: str | Path | None = None, campaign: str | Path | None = None
) -> dict[str, Path]:
    """Builds the server, and the images that the rig's boards need for a campaign. With no
    campaign, those are one for each profile. Returns the ELF files by name."""
    loaded = load_rig(rig)
    tools.require(tools_for(loaded))
    if campaign is None:
        firmware = [image for board in loaded.boards.values() for image in usual_images(board)]
    else:
        firmware = list(
            firmware_for(loaded, cells.expand(load_campaign(campaign), loaded)).values()
        )
    built: dict[str, Path] = {}
    for image in dict.fromkeys([server_image(), *firmware]):
        # Two boards may differ only in their heap or their options.
        is_new_name = built.setdefault(image.name, path := image.build()) == path
        built[image.name if is_new_name else f"{image.name}-{image.build_id}"] = path
    return built
