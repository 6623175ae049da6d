"""Which commit qrig, and the user's own repository, are at."""

import functools
import subprocess
from pathlib import Path

EDITED = "+edits"  # ends the commit of a tree whose files have changed since
_PACKAGE = Path(__file__).resolve().parent.parent


def commit_in(folder: Path) -> str | None:
    """None outside a git repository."""
    command = ["git", "describe", "--always", "--exclude=*", "--abbrev=40", f"--dirty={EDITED}"]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=20, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.strip()


@functools.cache
def own_commit() -> str | None:
    """A wheel is told its commit when it is built, since it may be installed in any repository."""
    if (stamp := _PACKAGE / "_commit.txt").exists():
        return stamp.read_text().strip()
    root = _PACKAGE.parent.parent
    return (
        commit_in(root) if _PACKAGE.parent.name == "harness" and (root / ".git").exists() else None
    )


def short(commit: str) -> str:
    return commit.removesuffix(EDITED)[:10] + " with uncommitted edits" * commit.endswith(EDITED)
