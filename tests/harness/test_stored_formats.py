"""Folders written by earlier versions. Never regenerate them: add one for each new format."""

import json
import shutil
from pathlib import Path

import pytest

import qrig
from qrig.store.run_folder import open_run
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
    now, then = (rows((each / "summary.csv").read_text()) for each in (folder, stored))
    # The success rate's interval is worked out anew, and may only have widened.
    for new, old in zip(now, then, strict=True):
        assert float(new["success_low"] or 0) <= float(old.pop("success_low", 1) or 1)
        assert float(new["success_high"] or 1) >= float(old.pop("success_high", 0) or 0)
    assert_holds(now, then)


@pytest.mark.parametrize(
    ("written_as", "target", "ram_bytes"),
    [(1, "zephyr", 200_000), (1, "rv32", 300_000), (2, "zephyr", 300_000)],
)
def test_only_format_1_counted_zephyrs_heap_as_static_ram(tmp_path, written_as, target, ram_bytes):
    folder = shutil.copytree(RUNS[0], tmp_path / "run")
    manifest = json.loads((folder / "manifest.json").read_text()) | {"format": written_as}
    manifest["boards"]["small"]["target"] = target
    manifest["boards"]["small"]["images"]["paper"] |= {"ram_bytes": 300_000, "heap": 100_000}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    image = open_run(folder).manifest.boards["small"].images["paper"]
    assert (image.ram_bytes, image.heap) == (ram_bytes, 100_000)
