"""A tool's output folder, in which nothing is ever overwritten."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from qrig.core.errors import InputError, QrigError
from qrig.store.run_folder import new_folder


def _prepare(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(entry.suffix != ".partial" for entry in out.iterdir()):
            what = "already holds a run" if (out / "manifest.json").exists() else "is not empty"
            raise InputError(f"{out} {what}, and is never overwritten. Give --out a new folder.")
    except OSError as error:
        raise InputError(f"--out: cannot make the folder {out}: {error.strerror}") from error
    if not os.access(out, os.W_OK):
        raise InputError(f"--out: cannot write in {out}.")


@contextlib.contextmanager
def reserved(out: Path | None, name: str) -> Iterator[Path]:
    """Made before the slow work, so that a bad --out is found early. Removed if it stays empty.
    Without `out`, it is a new folder under results/ that has `name` in its own."""
    if out is None:
        made = [out := new_folder(name)]
    else:
        made = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    try:
        _prepare(out)
        yield out
    finally:
        for folder in made:
            with contextlib.suppress(OSError):
                folder.rmdir()


def write_files(folder: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        try:
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise QrigError(f"cannot write {folder / name}: {error.strerror}") from error
