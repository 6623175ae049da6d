"""Every shipped image links for every chip. `-k esp32c3_chip` chooses one, and -rP shows sizes."""

import pytest

from qrig.boards.zephyr.settings import PLATFORMS, PortSettings
from qrig.build import elf
from qrig.build.elf import heap_of
from qrig.core.contents import ImageContents

from ..test_failed_build import failure
from .sample import build_sample

pytestmark = pytest.mark.builds


def image_of(workload, name):
    needs = pytest.mark.needs_workload(workload)
    return pytest.param(ImageContents("fast", application=name), marks=needs)


IMAGES = [
    *(ImageContents(profile) for profile in ("fast", "paper")),
    *(ImageContents(profile, "ml-kem-512", "ml-dsa-44") for profile in ("fast", "paper")),
    ImageContents("fast", extras=("mutual",)),
    *(
        image_of("primitives", f"primitives-{name}")
        for name in ("wolfssl", "tuned", "pqclean", "control")
    ),
    image_of("token", "token"),
]
# ML-KEM-512 with ML-DSA-44 needs less than this in the fast profile.
LEAST_HEAP = 40_000

each_chip = pytest.mark.parametrize(
    "platform", PLATFORMS.values(), ids=[f"{chip}_chip" for chip in PLATFORMS]
)


@pytest.fixture
def options(zephyr):
    has_blobs = any(zephyr.projects["hal_espressif"].glob("zephyr/blobs/lib/*/libnet80211.a"))
    return () if has_blobs else ("-DCONFIG_BUILD_ONLY_NO_BLOBS=y",)


def check_sizes(image):
    sizes, heap = elf.sizes(image), heap_of(image)
    print(f"flash {sizes.flash_bytes:,}, static RAM {sizes.ram_bytes:,}, heap {heap:,}")
    assert heap >= LEAST_HEAP
    # No chip has more RAM, and the flashed file pads its two parts to pages of 64 KB.
    assert sizes.ram_bytes + heap <= 520 * 1024
    assert 0 <= image.with_suffix(".bin").stat().st_size - sizes.flash_bytes < 2 * 65_536


@each_chip
@pytest.mark.parametrize("contents", IMAGES, ids=lambda contents: contents.slug)
def test_the_image_links(platform, contents, options):
    settings = PortSettings(platform=platform, build_options=options or None)
    check_sizes(settings.firmware(contents).build())


@each_chip
def test_the_sample_links(zephyr, platform, options, tmp_path, pki):
    network = '-DCONFIG_SAMPLE_WIFI_SSID="lab"'
    check_sizes(build_sample(zephyr, tmp_path, platform, pki, "192.0.2.10", network, *options))


@pytest.mark.needs_workload("primitives")
@pytest.mark.parametrize("platform", [PLATFORMS["esp32c3"]], ids=["esp32c3_chip"])
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"stack": 400_000}, "overflows the memory region dram0_0_seg by"),
        ({"heap": 400_000}, "`heap` is more than the RAM that is left"),
    ],
)
def test_an_image_that_does_not_fit_says_so(platform, settings, cause):
    control = ImageContents("fast", application="primitives-control")
    said, log = failure("zephyr", control, platform=platform, **settings)
    assert cause in said
    assert "collect2" in log
