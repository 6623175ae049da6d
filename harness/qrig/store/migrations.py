"""Bringing a manifest that an earlier release wrote up to today's format."""

from qrig.store.manifest import FORMAT, Manifest


def _leave_heaps_out_of_ram(manifest: Manifest) -> None:
    """Format 1 counted a Zephyr image's heap as static RAM."""
    for board in manifest.boards.values():
        for image in board.images.values():
            if board.target in ("zephyr", "simulated") and image.ram_bytes and image.heap:
                image.ram_bytes -= image.heap


def migrated(manifest: Manifest) -> Manifest:
    if manifest.format < 2:
        _leave_heaps_out_of_ram(manifest)
    manifest.format = FORMAT
    return manifest
