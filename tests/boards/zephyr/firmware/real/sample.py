"""Building the sample, which needs a site's settings."""

from qrig.services.pki import DOMAIN
from support.zephyr_workspace import PORT, library_folders

_NAME = f"ml-dsa-44.{DOMAIN}"


def build_sample(zephyr, folder, platform, pki, address, *options):
    (folder / "ca.der").write_bytes(pki.ca(_NAME))
    texts = {"SERVER_ADDRESS": address, "SERVER_NAME": _NAME, "CA_FILE": folder / "ca.der"}
    zephyr.west(
        *("build", "-b", platform, "-d", folder / "build", PORT / "sample", "--", *options),
        *(f'-DCONFIG_SAMPLE_{name}="{text}"' for name, text in texts.items()),
        *(f"-D{name}={path}" for name, path in library_folders().items()),
        seconds=1100,
    )
    return folder / "build/zephyr/zephyr.elf"
