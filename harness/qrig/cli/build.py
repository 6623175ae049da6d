from qrig.api.machine import build_images
from qrig.cli.terminal import RigOption


def build(rig: RigOption = None) -> None:
    """Build the server and the firmware, unless the cache has them."""
    for name, program in build_images(rig).items():
        print(f"{name:12} {program}")
