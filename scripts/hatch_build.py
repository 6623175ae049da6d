"""Writes the commit into wheels and source distributions, for the runs that they record."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CommitStamp(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = Path(self.root, "harness/qrig")
        # A checkout is asked at each run, and a source distribution has its stamp already.
        if version == "editable" or (package / "_commit.txt").exists():
            return
        if commit := runpy.run_path(str(package / "core/commits.py"))["own_commit"]():
            self._folder = tempfile.TemporaryDirectory()
            (stamp := Path(self._folder.name, "commit")).write_text(f"{commit}\n")
            inside = "qrig" if self.target_name == "wheel" else "harness/qrig"
            build_data["force_include"][str(stamp)] = f"{inside}/_commit.txt"
