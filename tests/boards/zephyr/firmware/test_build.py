"""What the module's CMake makes of its options."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml
from elftools.elf.elffile import ELFFile

from qrig.build.elf import heap_of, sizes
from support.lab import simulated_image
from support.zephyr_workspace import ESP32, ESP32C3, ESP32C6, ESP32S3, PORT, library_folders

pytestmark = pytest.mark.builds


def compiler_line(workspace, source):
    commands = json.loads((workspace.folder / "build/compile_commands.json").read_text())
    (command,) = (each["command"] for each in commands if each["file"].endswith(source))
    return shlex.split(command)


def macros(workspace, source, *flags):
    """The macros that are defined by the end of a file."""
    words = compiler_line(workspace, source)
    command = [*words[: words.index("-o")], *flags, "-E", "-dM", words[-1]]
    defined = subprocess.check_output(command, text=True, timeout=60)
    return {line.split()[1] for line in defined.splitlines()}


def configured(workspace, **options):
    done = workspace.configure("app", CMAKE_EXPORT_COMPILE_COMMANDS="ON", **options)
    assert done.returncode == 0, done.stdout
    return workspace


def test_the_agent_builds_without_a_warning(agent):
    assert not re.search("warning:|CMake Warning", (agent.folder / "build.log").read_text())
    for source in ("app/src/main.c", "ports/zephyr/src/wifi.c", "entropy/client.c"):
        flags = set(compiler_line(agent, source))
        assert {"-Wall", "-Wextra", "-Werror"} <= flags
        assert not flags & {"-w", "-Wno-error"}


def test_the_elf_has_fixed_addresses_and_symbols_and_the_binary_has_none(agent):
    for name, has_symbols in [("zephyr.elf", True), ("zephyr.bin", False)]:
        with (agent.out / name).open("rb") as file:
            elf = ELFFile(file)
            assert elf["e_type"] == "ET_EXEC"
            assert (elf.get_section_by_name(".symtab") is not None) == has_symbols


def test_the_libraries_get_zephyrs_options_but_not_its_macros_or_headers(agent):
    assert "__ZEPHYR__" in macros(agent, "ports/zephyr/src/udp.c")
    defined = macros(agent, "coap_net.c")
    assert "CONFIG_QRIG" in defined
    assert "__ZEPHYR__" not in defined
    assert f"-I{agent.folder}/zephyr/include" not in compiler_line(agent, "coap_net.c")


def test_no_target_takes_the_name_of_a_wifi_blob(agent):
    built = {path.name for path in (agent.folder / "build").rglob("*.a")}
    assert built == {"libapp.a", "libkernel.a", "libqrig_firmware.a", "libqrig_port.a"}


def test_the_fast_agent_keeps_full_size_25519_on_xtensa_and_a_product_does_not(agent):
    small = {"CURVE25519_SMALL", "ED25519_SMALL"}
    for source in ("/curve25519.c", "/fe_operations.c", "/ge_operations.c", "entropy/tls.c"):
        assert not small & macros(agent, source, "-D__xtensa__")
    assert small <= macros(agent, "/curve25519.c", "-D__xtensa__", "-UQR_FULL_SIZE_25519")


@pytest.mark.parametrize("profile", ["FAST", "PAPER"])
def test_both_profiles_optimise_for_size_and_leave_aes_hardening_alone(workspace, profile):
    configured(workspace, board=ESP32C3, **{f"CONFIG_QRIG_PROFILE_{profile}": "y"})
    line = compiler_line(workspace, "glue/aes.c")
    assert [word for word in line if word.startswith("-O")] == ["-Os"]
    assert f"-DQR_PROFILE_{profile}" in line
    assert "WOLFSSL_AES_TOUCH_LINES" in macros(workspace, "glue/aes.c", "-D__riscv")


@pytest.mark.parametrize(
    ("board", "address"), [(ESP32, "0x1000"), (ESP32S3, "0x0"), (ESP32C3, "0x0"), (ESP32C6, "0x0")]
)
def test_each_board_has_its_flash_address(workspace, board, address):
    configured(workspace, board=board)
    runners = yaml.safe_load((workspace.out / "runners.yaml").read_text())
    assert f"--esp-app-address={address}" in runners["args"][runners["flash-runner"]]


def test_the_heap_is_what_was_asked_for_or_else_all_that_is_left(agent):
    assert heap_of(agent.out / "zephyr.elf") == 107_520
    image = simulated_image().path
    free_ram = int(re.search(r"free_ram (\d+)", (PORT / "standin/CMakeLists.txt").read_text())[1])
    assert heap_of(image) == free_ram
    assert sizes(image).ram_bytes == pytest.approx(sizes(agent.out / "zephyr.elf")[1], abs=256)


def test_a_product_that_leaves_malloc_alone_gets_a_heap_of_its_own(workspace):
    configured(workspace, CONFIG_COMMON_LIBC_MALLOC_ARENA_SIZE=-1)
    assert "CONFIG_QRIG_HEAP_SIZE=65536\n" in (workspace.out / ".config").read_text()


def test_one_configuration_is_labelled_and_always_as_simulated(workspace):
    one = {"CONFIG_QRIG_KEX": '"ml-kem-768"', "CONFIG_QRIG_SIG": '"ed25519"'}
    configured(workspace, QRIG_SIMULATED="OFF", **one)
    label = '-DQR_LABEL_FIELDS="build=unnamed profile=fast kex=ml-kem-768 sig=ed25519 simulated=1"'
    assert label in compiler_line(workspace, "label.c")


@pytest.mark.parametrize(("kex", "sig"), [("p256", ""), ("", "ed25519"), ("none", "ed25519")])
def test_half_a_configuration_is_refused(workspace, kex, sig):
    done = workspace.configure("app", CONFIG_QRIG_KEX=f'"{kex}"', CONFIG_QRIG_SIG=f'"{sig}"')
    assert done.returncode != 0
    assert "together, or neither" in done.stdout


@pytest.fixture
def bare_path(tmp_path):
    """A PATH that has the build tools and no qrig."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for tool in ("cmake", "ninja", "cc", "as", "ld", "ar", "ranlib", "strip", "git"):
        (folder / tool).symlink_to(shutil.which(tool))
    return folder


def test_the_module_asks_qrig_for_the_sources(workspace, bare_path):
    printed = "".join(f"echo '{name}={path}'\n" for name, path in library_folders().items())
    (bare_path / "qrig").write_text(f'#!/bin/sh\n[ "$1" = sources ] || exit 2\n{printed}')
    (bare_path / "qrig").chmod(0o755)
    configured(workspace, find_sources=True, env={"PATH": os.fspath(bare_path)})
    assert str(library_folders()["WOLFSSL_DIR"]) in compiler_line(workspace, "/dtls13.c")


def test_the_module_says_what_to_do_without_qrig(workspace, bare_path):
    done = workspace.configure(
        "app",
        find_sources=True,
        env={"PATH": os.fspath(bare_path)},
        CMAKE_FIND_USE_CMAKE_SYSTEM_PATH="OFF",
    )
    assert done.returncode != 0
    assert "qrig is not on the PATH" in " ".join(done.stdout.split())
