"""Bringing what an earlier release wrote up to today's format."""

from qrig.core.capabilities import Capabilities
from qrig.store.manifest import FORMAT, Manifest

# A manifest of format 1 has only the name of each board's target, and so has an imported file.
_CAPABILITIES = {
    "host": Capabilities(runs_linux=True),
    "rv32": Capabilities(is_32_bit=True, is_bare_metal=True),
    "zephyr": Capabilities(is_32_bit=True),
    "zephyr-qemu": Capabilities(is_32_bit=True),
}


def _leave_heaps_out_of_ram(manifest: Manifest) -> None:
    """Format 1 counted a Zephyr image's heap as static RAM."""
    for board in manifest.boards.values():
        for image in board.images.values():
            if board.target in ("zephyr", "simulated") and image.ram_bytes and image.heap:
                image.ram_bytes -= image.heap


def migrated(manifest: Manifest) -> Manifest:
    if manifest.format < 2:
        _leave_heaps_out_of_ram(manifest)
    for board in manifest.boards.values():
        board.capabilities = board.capabilities or _CAPABILITIES.get(board.target)
    manifest.format = FORMAT
    return manifest
