"""Boards between a reset and the agent's first answer. docs/faults.md lists the faults."""

import shutil

import pytest

from qrig.boards.zephyr.settings import PLATFORMS, PortSettings
from qrig.core.contents import ImageContents
from qrig.device import symptoms
from support.lab import simulated_image

OPTION = "CONFIG_ESP32_USE_UNSUPPORTED_REVISION"
BANNER = "rst:0x1 (POWERON),boot:0xc (SPI_FAST_FLASH_BOOT)"
WATCHDOG = "rst:0x7 (TG0WDT_SYS_RST),boot:0xc (SPI_FAST_FLASH_BOOT)"
# A healthy simple boot prints these too. The second complaint is for an old ESP32 with the option.
LOADED = [
    "SHA-256 comparison failed:",
    "Attempting to boot anyway...",
    "entry 0x403778e4",
    "E (62) soc_init: You are using ESP32 chip revision (1) that is unsupported. While it may",
    "E (63) soc_init: Proceeding with this ESP32 chip revision is not recommended unless you",
]
ABORT = f"E (64) soc_init: If you choose to continue, please enable '{OPTION}=y' in your project"


@pytest.mark.parametrize("resets", ["by its lines", "by command"])
def test_nothing_is_sent_to_a_chip_that_is_booting(lab, resets):
    wire = lab.board(flashed=False, remote=True, family="esp32c3")
    wire.chip.on_own_usb = True
    # A command that does nothing leaves the reset to the agent.
    settings = {"reset_command": "true"} if resets == "by command" else {}
    outcome = lab.run(wire, {"boots": 2}, platform=PLATFORMS["esp32c3"], **settings)
    assert outcome.statuses() == ["ok"] * 6, outcome.run.problems
    assert (b" reboot " in outcome.log()) == (resets == "by command")
    assert outcome.record()["faults"] == []


def test_a_boot_whose_greeting_is_lost_is_asked_all_the_same(lab):
    wire = lab.board(remote=True)
    wire.chip.send = lambda data: wire.send(data.replace(b"@0 hello", b""))
    outcome = lab.run(wire, {"boots": 2})
    assert (outcome.statuses(), outcome.record()["flashes"]) == (["ok"] * 6, 0)


@pytest.mark.parametrize("remote", [False, True])
def test_a_rom_that_cannot_boot_the_image_is_named(lab, remote):
    build = shutil.copytree(simulated_image().path.parent, lab.folder / "build")
    runners = build / "runners.yaml"
    runners.write_text(runners.read_text().replace("address=0x1000", "address=0x20000"))
    with (build / ".config").open("a") as settings:
        settings.write("CONFIG_BOOTLOADER_MCUBOOT=y\n")
    problem = lab.run(lab.board(flashed=False, remote=remote), prebuilt="build").problem
    assert "the ROM cannot boot the image, and keeps resetting" in problem
    assert "'invalid header: 0xffffffff'" in problem
    assert "This image needs MCUboot" in problem


@pytest.mark.parametrize(
    ("heard", "cause"),
    [
        (
            [WATCHDOG, "flash read err, 1000", "ets_main.c 371 ", "ets Jun  8 2016 00:22:57"] * 2,
            "ROM cannot boot the image, and keeps resetting. It says 'flash read err, 1000'",
        ),
        (
            [BANNER, "Invalid image block, can't boot.", "ets_main.c 333", WATCHDOG, "SPIWP:0xee"],
            'It says "Invalid image block, can\'t boot."',
        ),
        (
            [BANNER, "load:0x3fcd6100,len:0x16b4", "ets_loader.c 78"],
            "ROM cannot boot the image. It says 'ets_loader.c 78'",
        ),
        (
            [BANNER, "flash read err, 1000", WATCHDOG, *LOADED, "*** Booting Zephyr OS ***"],
            "did not answer in 5 s. The last output was '*** Booting Zephyr OS ***'",
        ),
        (
            [BANNER, *LOADED, "\x1b[0;31mE (70) boot: HW init failed, aborting\x1b[0m", "bye"],
            "Its first error was 'E (70) boot: HW init failed, aborting'",
        ),
        (
            [BANNER, *LOADED, "[00:00:00.100,000] <err> wifi: no memory", "<inf> net: up"],
            "Its first error was '[00:00:00.100,000] <err> wifi: no memory'",
        ),
        (
            [BANNER, *[*LOADED, "E (70) flash_init: Failed to init flash chip", WATCHDOG] * 3],
            "keeps resetting (reset reason TG0WDT_SYS_RST). Its first error was 'E (70) flash_init",
        ),
        (["rst:0xf (LP_BOD_SYS),boot:0xc (SPI_FAST_FLASH_BOOT)"] * 4, "its power supply sagged"),
    ],
)
def test_a_board_that_never_starts_is_explained_by_the_telling_line(heard, cause):
    assert cause in str(symptoms.explain_no_greeting("\r\n".join(heard).encode(), 5))


def test_the_hals_abort_is_named_where_the_images_settings_are_gone(lab):
    board = PortSettings(
        target="simulated", platform=PLATFORMS["esp32"], build_options=f"-D{OPTION}=n"
    )
    image = board.firmware(ImageContents("fast")).build()
    build = shutil.copytree(image.parent, lab.folder / "build")
    (build / ".config").unlink()
    wire = lab.board(flashed=False, remote=True)
    wire.chip.rom.revision = 1
    outcome = lab.run(wire, prebuilt="build")
    assert "after flashing, this image aborts on an ESP32 below revision 3" in outcome.problem
    # Our own images have the option.
    assert lab.run(wire).statuses() == ["ok"] * 6


def test_only_the_hals_abort_ends_a_boot_on_an_old_esp32():
    said = [line.encode() for line in (BANNER, *LOADED, ABORT)]
    assert [line for line in said if symptoms.ends_the_boot(line, starting=True)] == said[-1:]
    then = b"E: >>> ZEPHYR FATAL ERROR 4: Kernel panic on CPU 0"
    fault = symptoms.explain_ending([*said, then], "while starting", None)
    assert f"below revision 3. Build it with {OPTION}=y" in str(fault)


@pytest.mark.parametrize(
    ("family", "revision", "setting", "is_refused"),
    [
        ("esp32", 1, f"# {OPTION} is not set", True),
        ("esp32", 2, f"# {OPTION} is not set", True),
        ("esp32", 1, f"{OPTION}=y", False),
        ("esp32", 3, f"# {OPTION} is not set", False),
        ("esp32c3", 0, f"# {OPTION} is not set", False),
    ],
)
def test_an_image_that_would_abort_on_an_old_esp32_is_not_flashed(
    lab, family, revision, setting, is_refused
):
    build = shutil.copytree(simulated_image().path.parent, lab.folder / "build")
    (build / ".config").write_text(f"CONFIG_QRIG=y\n{setting}\n")
    if family != "esp32":
        (build / "runners.yaml").write_text("args: {esp32: [--esp-app-address=0]}")
    wire = lab.board(flashed=False, family=family)
    wire.chip.rom.revision = revision
    outcome = lab.run(wire, prebuilt="build", platform=None)
    assert f"(revision v{revision}.0)" in outcome.record()["chip"]
    if is_refused:
        assert f"below revision 3. Build it with {OPTION}=y" in outcome.problem
        assert wire.chip.rom.image == b""
    else:
        assert outcome.statuses() == ["ok"] * 6
