"""What `qrig doctor` tries of a west workspace."""

import os
from collections.abc import Iterator

from qrig.boards.zephyr import workspace
from qrig.core.checks import Check


def check_workspace(found: workspace.Workspace, *, needs_blobs: bool) -> Iterator[Check]:
    wanted, where = workspace.ZEPHYR_RELEASE, f"in {found.top}"
    is_right = found.version.startswith(f"{wanted}.")
    advice = (
        ""
        if is_right
        else f". The port is written for {wanted}: run `west update` with our west.yml"
    )
    yield Check("Zephyr", is_right, f"{found.version} {where}{advice}")
    hal = found.projects.get("hal_espressif")
    has_blobs = bool(hal and any(hal.glob("zephyr/blobs/lib/*/libnet80211.a")))
    fetch = f"run `west update` and `west blobs fetch hal_espressif` {where}"
    if needs_blobs:
        yield Check("Wi-Fi blobs", has_blobs, "found" if has_blobs else fetch)
    if (variant := os.environ.get("ZEPHYR_TOOLCHAIN_VARIANT", "zephyr")) != "zephyr":
        yield Check("Zephyr toolchain", True, f"{variant}, by ZEPHYR_TOOLCHAIN_VARIANT")
        return
    sdks = workspace.sdk_folders()
    yield Check("Zephyr SDK", bool(sdks), ", ".join(sdks) or f"run `west sdk install` {where}")
