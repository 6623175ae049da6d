"""The output folder, in which nothing is ever overwritten."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from qrig.core.errors import InputError, QrigError
from qrig.store.run_folder import new_folder
from qrig.tools.assess.result import Assessment

RESULT = "assessment.json"
PAGE = "report.html"


def _prepare(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise InputError(
                f"{out} is not empty, and is never overwritten. Give --out a new folder."
            )
    except OSError as error:
        raise InputError(f"--out: cannot make the folder {out}: {error.strerror}") from error


@contextlib.contextmanager
def reserved(out: Path | None, name: str) -> Iterator[Path]:
    """Made before the slow work, so that a bad --out is found early. Removed if it stays empty."""
    was_there = out is not None and out.is_dir()
    if out is None:
        out = new_folder(f"assess-{Path(name).name}")
    else:
        _prepare(out)
    try:
        yield out
    finally:
        if not was_there:
            with contextlib.suppress(OSError):
                out.rmdir()


def save(assessment: Assessment, folder: Path) -> None:
    # Late, because the plotting library takes a second to load.
    from qrig.tools.assess.page import render

    texts = {RESULT: assessment.model_dump_json(indent=2) + "\n", PAGE: render(assessment)}
    for name, text in texts.items():
        try:
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise QrigError(f"cannot write {folder / name}: {error.strerror}") from error
