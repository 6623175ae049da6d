"""Images are flashed as their runners.yaml tells west to, or refused."""

import shutil

import pytest
import yaml

import qrig
from qrig.boards.zephyr import west_output
from qrig.boards.zephyr.esp32.runners import read_runners
from qrig.boards.zephyr.prebuilt import PrebuiltImage
from support import cli
from support.lab import simulated_image

TRAILER = b"a signature"


@pytest.fixture
def build(lab):
    return shutil.copytree(simulated_image().path.parent, lab.folder / "build/zephyr")


def edit(build, *arguments, **config):
    runners = yaml.safe_load((build / "runners.yaml").read_text())
    runners["config"] |= config
    runners["args"]["esp32"] += arguments
    (build / "runners.yaml").write_text(yaml.safe_dump(runners))


def sign(build, name="zephyr.signed.bin"):
    (build / name).parent.mkdir(exist_ok=True)
    (build / name).write_bytes(signed := (build / "zephyr.bin").read_bytes() + TRAILER)
    return signed


def test_the_signed_image_is_written_though_its_folder_has_moved(lab, build):
    signed = sign(build)
    # Zephyr gives a signed image's path in full.
    edit(build, bin_file="/where/it/was/built/zephyr/zephyr.signed.bin")
    wire = lab.board(flashed=False)
    assert lab.run(wire, prebuilt="build").statuses() == ["ok"] * 6
    assert wire.chip.rom.image == signed


@pytest.mark.parametrize("name", ["zephyr.signed.bin", "signed/zephyr.bin"])
@pytest.mark.parametrize("in_full", [False, True])
def test_the_cache_keeps_the_file_that_west_would_flash(lab, build, name, in_full):
    signed = sign(build, name)
    (build / "zephyr.elf").rename(build / "agent.elf")
    edit(build, bin_file=str(build / name) if in_full else name, elf_file="agent.elf")
    assert PrebuiltImage.open(build).path == build / "agent.elf"
    entry = west_output.keep(build.parent, lab.folder / "entry")
    shutil.rmtree(build)
    assert read_runners(entry).binary.read_bytes() == signed


@pytest.mark.parametrize("runners", [None, "config: {elf_file: zephyr.elf}\nargs:\n  qemu: []\n"])
def test_a_build_for_an_emulator_needs_no_binary(lab, build, runners):
    (build / ".config").write_text("CONFIG_QEMU_TARGET=y\n")
    (build / "zephyr.bin").unlink()
    (build / "runners.yaml").unlink()
    if runners:
        (build / "runners.yaml").write_text(runners)
    entry = west_output.keep(build.parent, lab.folder / "entry")
    assert PrebuiltImage.open(entry).build_id == simulated_image().build_id
    with pytest.raises(qrig.InputError, match="Is it an ESP32 build"):
        read_runners(entry)


def test_a_missing_signed_image_is_not_replaced_by_the_unsigned_one(build):
    edit(build, bin_file="zephyr.signed.bin")
    with pytest.raises(qrig.InputError, match=r"has no zephyr\.signed\.bin"):
        PrebuiltImage.open(build)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("--esp-flash-bootloader=bootloader.bin", "a boot loader"),
        ("--esp-flash-partition_table=partitions.bin", "a partition table"),
        ("--esp-encrypt", "encrypted flash"),
        ("--erase", "--erase, which qrig does not do"),
        ("--bin-file=other.bin", "--bin-file, which qrig does not do"),
        ("-O=x", "-O, which qrig does not do"),
        ("--esp-baud-rate=fast", "malformed --esp-baud-rate"),
    ],
)
def test_what_would_be_skipped_is_refused(build, argument, cause):
    edit(build, argument)
    with pytest.raises(qrig.InputError, match=cause):
        read_runners(build)


def test_a_refused_image_leaves_the_board_as_it_was(lab, build):
    edit(build, "--esp-flash-bootloader=bootloader.bin")
    wire = lab.board(flashed=False)
    assert "a boot loader" in lab.run(wire, prebuilt="build").problem
    done = cli.qrig("flash", "--rig", "rig.toml")
    assert (done.returncode, wire.chip.rom.image) == (2, b"")


def test_a_sysbuild_folder_is_refused_with_the_way_to_use_it(lab, build):
    top = lab.folder / "system"
    shutil.copytree(build, top / "app/zephyr")
    (top / "zephyr").mkdir()
    (top / "domains.yaml").write_text("default: app\nflash_order: [mcuboot, app]\n")
    with pytest.raises(qrig.InputError, match=r"boot loader with `west flash`.* application's"):
        PrebuiltImage.open(top)
    assert PrebuiltImage.open(top / "app").build_id == simulated_image().build_id
