"""Turns a board, its overlays and its .conf files into the files that a build reads.

It is stricter than Zephyr, so that it serves as lint: any warning fails, and so does a setting that
did not take effect.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import kconfiglib
import yaml
from devicetree import dtlib, edtlib

_BASE = Path(__file__).resolve().parent.parent


class ConfigurationError(Exception):
    pass


@dataclass(frozen=True)
class Board:
    soc: str
    flash_address: int
    flash_megabytes: int
    flash_frequency: str


_BOARDS = {
    "esp32_devkitc/esp32/procpu": Board("esp32", 0x1000, 4, "40m"),
    "esp32s3_devkitc/esp32s3/procpu": Board("esp32s3", 0x0, 8, "80m"),
    "esp32c3_devkitm": Board("esp32c3", 0x0, 4, "80m"),
    "esp32c3_devkitm/esp32c3": Board("esp32c3", 0x0, 4, "80m"),
    "esp32c6_devkitc/esp32c6/hpcore": Board("esp32c6", 0x0, 8, "80m"),
}


@dataclass(frozen=True)
class Module:
    cmake: Path
    kconfig: Path
    dts: Path

    @classmethod
    def read(cls, root: Path) -> "Module":
        build = yaml.safe_load((root / "zephyr/module.yml").read_text())["build"]
        dts = root / build["settings"]["dts_root"] / "dts"
        return cls((root / build["cmake"]).resolve(), root / build["kconfig"], dts)


def _token(name: str) -> str:
    return re.sub(r"\W", "_", name)


def read_devicetree(board: Board, module: Module, overlays: list[Path], out: Path) -> edtlib.EDT:
    includes = "".join(f'#include "{path}"\n' for path in [_BASE / "dts/board.dts", *overlays])
    command = ["cc", "-E", "-nostdinc", "-undef", "-x", "assembler-with-cpp", "-"]
    command += [
        f"-DSOC_{board.soc.upper()}",
        "-isystem",
        str(module.dts),
        "-o",
        f"{out}/zephyr.dts",
    ]
    subprocess.run(command, input=includes, text=True, check=True, timeout=60)
    folders = [_BASE / "dts/bindings", module.dts / "bindings"]
    vendors: dict[str, str] = {}
    for folder in folders:
        vendors |= edtlib.load_vendor_prefixes_txt(str(folder / "vendor-prefixes.txt"))
    tree = edtlib.EDT(
        f"{out}/zephyr.dts", list(map(str, folders)), vendor_prefixes=vendors, werror=True
    )
    for node in tree.nodes:
        if node.compats and not node.matching_compat:
            raise ConfigurationError(f"{node.path} has no binding")
    return tree


def devicetree_header(tree: edtlib.EDT) -> str:
    """A node's identifier is its place in dependency order. Disabled nodes get no device."""
    lines = [f"#define DT_CHOSEN_{_token(k)} {n.dep_ordinal}" for k, n in tree.chosen_nodes.items()]
    for compatible, nodes in tree.compat2okay.items():
        for index, node in enumerate(nodes):
            lines.append(f"#define DT_N_INST_{index}_{_token(compatible)} {node.dep_ordinal}")
            lines.append(f"extern const struct device __device_dts_ord_{node.dep_ordinal};")
    for node in tree.nodes:
        lines += [f"#define DT_N_NODELABEL_{label} {node.dep_ordinal}" for label in node.labels]
        lines += [
            f"#define DT_N_{node.dep_ordinal}_P_{_token(name)} {value.val.dep_ordinal}"
            for name, value in node.props.items()
            if value.type == "phandle"
        ]
    return "\n".join(lines) + "\n"


def read_kconfig(root: Path, fragments: list[Path]) -> kconfiglib.Kconfig:
    kconfig = kconfiglib.Kconfig(str(root), warn_to_stderr=False)
    kconfig.warn_assign_undef = True
    kconfig.warn_assign_override = kconfig.warn_assign_redun = False
    for fragment in fragments:
        kconfig.load_config(str(fragment), replace=False)
    for symbol in kconfig.unique_defined_syms:
        asked = kconfiglib.TRI_TO_STR.get(symbol.user_value, symbol.user_value)
        replaced = symbol.choice and symbol.choice.user_selection is not symbol
        if asked not in (None, symbol.str_value) and not replaced:
            kconfig.warnings.append(f"{symbol.name} was set to {asked} but is {symbol.str_value!r}")
    if kconfig.warnings:
        raise ConfigurationError("\n".join(kconfig.warnings))
    return kconfig


def cmake_variables(kconfig: kconfiglib.Kconfig, module: Module) -> str:
    values = {
        f"CONFIG_{symbol.name}": symbol.str_value
        for symbol in kconfig.unique_defined_syms
        if symbol.config_string.startswith("CONFIG_")
    }
    values["standin_module_cmake"] = str(module.cmake)
    return "".join(f"set({name} [==[{value}]==])\n" for name, value in values.items())


def runners(name: str, board: Board) -> str:
    esp32 = [
        "--esp-monitor-baud=115200",
        f"--esp-idf-path={_BASE.parent}/modules/hal/espressif",
        f"--esp-app-address={board.flash_address:#x}",
        f"--esp-flash-size={board.flash_megabytes}MB",
        f"--esp-flash-freq={board.flash_frequency}",
        "--esp-flash-mode=dio",
    ]
    document = {
        "runners": ["esp32", "openocd"],
        "flash-runner": "esp32",
        "debug-runner": "openocd",
        "config": {
            "board_dir": f"{_BASE}/boards/espressif/{name.partition('/')[0]}",
            "elf_file": "zephyr.elf",
            "bin_file": "zephyr.bin",
        },
        "args": {
            "esp32": esp32,
            "openocd": ["--no-init", "--no-halt", "--no-targets", "--no-load"],
        },
    }
    return yaml.safe_dump(document, sort_keys=False)


def configure(args: argparse.Namespace) -> None:
    if args.board not in _BOARDS:
        raise ConfigurationError(f"No board named '{args.board}' found. Try {', '.join(_BOARDS)}.")
    board, module, out = _BOARDS[args.board], Module.read(args.module), args.out
    out.mkdir(parents=True, exist_ok=True)

    tree = read_devicetree(board, module, args.overlays, out)
    (out / "devicetree_generated.h").write_text(devicetree_header(tree))
    (out / "Kconfig.generated").write_text(
        "".join(
            f"config DT_HAS_{_token(name).upper()}_ENABLED\n\tdef_bool {'y' if okay else 'n'}\n"
            for name in tree.compat2nodes
            for okay in [tree.compat2okay.get(name)]
        )
        + f'source "{module.kconfig}"\n'
    )
    os.environ.update(
        srctree=str(_BASE),
        KCONFIG_STRICT="y",
        GENERATED=str(out / "Kconfig.generated"),
        BOARD_TARGET=args.board,
        SOC=board.soc,
        FLASH_SIZE=str(board.flash_megabytes << 20),
    )
    own = args.application / "Kconfig"
    kconfig = read_kconfig(own if own.exists() else _BASE / "Kconfig.zephyr", args.fragments)
    kconfig.write_config(str(out / ".config"), save_old=False)
    kconfig.write_autoconf(str(out / "autoconf.h"))
    (out / "config.cmake").write_text(cmake_variables(kconfig, module))
    (out / "runners.yaml").write_text(runners(args.board, board))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--board", required=True)
    for folder in ("--application", "--module", "--out"):
        parser.add_argument(folder, type=Path, required=True)
    for files in ("--overlays", "--fragments"):
        parser.add_argument(files, type=Path, nargs="*", default=[])
    try:
        configure(parser.parse_args())
    except (
        ConfigurationError,
        OSError,
        dtlib.DTError,
        edtlib.EDTError,
        kconfiglib.KconfigError,
        subprocess.SubprocessError,
    ) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
