"""Folders written by earlier versions. Never regenerate them: add one for each new format."""

import shutil
from pathlib import Path

import pytest

import qrig
from support.cli import exported, rows

RUNS = sorted((Path(__file__).parent.parent / "data").glob("run-format-*"))


def assert_holds(now, then):
    """Later versions may add columns, but keep every value."""
    assert len(now) == len(then) > 0
    for new, old in zip(now, then, strict=True):
        for column, value in old.items():
            assert new[column] == value or float(new[column]) == pytest.approx(float(value))


@pytest.mark.parametrize("stored", RUNS, ids=lambda path: path.name)
def test_a_stored_run_opens_whole(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "run")
    then = rows((stored / "export.csv").read_text())
    if "session" not in then[0]:
        for row in then:
            row["negotiated_cipher"] = row.pop("cipher")
    assert_holds(exported(folder), then)
    assert "out-of-memory" in qrig.write_report(folder).read_text()
    assert_holds(*(rows((each / "summary.csv").read_text()) for each in (folder, stored)))
