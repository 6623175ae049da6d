"""Putting an image on boards, outside a run."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from qrig.build import tools
from qrig.build.firmware import Firmware
from qrig.campaign.rig_file import load_rig
from qrig.core import algorithms, profiles, threads
from qrig.core.configuration import PLAIN
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError, QrigError
from qrig.device.target import BoardSettings
from qrig.runner.setup import separate_boards


def _contents(profile: str, kex: str | None, sig: str | None) -> ImageContents:
    try:
        contents = ImageContents(
            profiles.shipped_name(profile),
            kex and algorithms.kex_name(kex),
            sig and algorithms.sig_name(sig),
        )
    except ValueError as error:
        raise InputError(str(error)) from None
    if bool(contents.sig) != (contents.kex not in (None, PLAIN)):
        raise InputError("give --kex and --sig together, or neither, or only --kex none.")
    return contents


def _flash(
    name: str, board: BoardSettings, contents: ImageContents, image: Firmware | None
) -> tuple[bool, str]:
    """A remote board has no image yet, since that depends on what it turns out to be."""
    try:
        if image is None:
            board.kind.survey(board)
            image = board.firmware(contents)
            image.build()
        with board.kind.attach(name, board, io.BytesIO()) as device, device.boot(image):
            done = (
                "has" if board.kind.is_remote else "now runs" if device.flashes else "already runs"
            )
            return True, f"{name} {done} {image.name}, build {image.build_id}"
    except QrigError as error:
        return False, f"{name}: {error}"


def flash_boards(
    rig: Path | None, names: Sequence[str], profile: str | None, kex: str | None, sig: str | None
) -> list[tuple[bool, str]]:
    """For each board, whether it now runs the image, and a sentence."""
    contents = _contents(profile or "fast", kex, sig)
    boards = separate_boards(load_rig(rig).select(names))
    tools.require(tools.ALWAYS_NEEDED)
    images = {}
    for name, board in boards.items():
        if not board.kind.is_remote:
            ready = board.kind.ready_images(board)
            is_obvious = len(ready) == 1 and not (profile or kex)
            images[name] = ready[0] if is_obvious else board.firmware(contents)
    for name, image in images.items():
        image.build()
        # An image that is refused is a mistake in the input, so no board is touched.
        boards[name].kind.check_image(boards[name], image)
    return threads.side_by_side(
        [partial(_flash, name, boards[name], contents, images.get(name)) for name in boards]
    )
