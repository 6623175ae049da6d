"""`west build`, with the few options of Zephyr's that qrig uses."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from west.commands import WestCommand

_BASE = Path(__file__).resolve().parent.parent
_SECONDS = 1500


class Build(WestCommand):  # type: ignore[misc]
    def __init__(self) -> None:
        summary = "compile an application against the stand-in"
        super().__init__("build", summary, summary, accepts_unknown_args=True)

    def do_add_parser(self, parser_adder: Any) -> argparse.ArgumentParser:
        parser: argparse.ArgumentParser = parser_adder.add_parser(self.name, help=self.help)
        parser.add_argument("-b", "--board", required=True)
        parser.add_argument("-d", "--build-dir", type=Path, default=Path("build"))
        parser.add_argument("-p", "--pristine", choices=["auto", "always", "never"])
        parser.add_argument("-c", "--cmake-only", action="store_true")
        return parser

    def do_run(self, args: argparse.Namespace, unknown: list[str]) -> None:
        if not unknown or unknown[0].startswith("-"):
            self.die("usage: west build -b BOARD [-d BUILD] APPLICATION [-- CMAKE_OPTION...]")
        application, *options = (word for word in unknown if word != "--")
        if args.pristine == "always" and (args.build_dir / "CMakeCache.txt").exists():
            shutil.rmtree(args.build_dir)
        self._cmake(
            *("-GNinja", "-S", application, "-B", str(args.build_dir)),
            *(f"-DBOARD={args.board}", f"-DWEST_PYTHON={sys.executable}", *options),
        )
        if not args.cmake_only:
            self._cmake("--build", str(args.build_dir))

    def _cmake(self, *arguments: str) -> None:
        env = {**os.environ, "ZEPHYR_BASE": str(_BASE)}
        done = subprocess.run(["cmake", *arguments], env=env, timeout=_SECONDS, check=False)
        if done.returncode != 0:
            self.die(f"command exited with status {done.returncode}: cmake {' '.join(arguments)}")
