"""What earlier versions wrote. Never make it anew: add to it for each release."""

import json
import re
import shutil
import tomllib

import pytest

import qrig
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.cells import expand
from qrig.campaign.rig_file import load_rig
from qrig.core.schema import installed_schema
from qrig.store.run_folder import open_run
from support.cli import exported, rows
from support.paths import DATA
from support.reports import caveats, exhibits, kinds

from .removable import REMOVED

RUNS = sorted(DATA.glob("*/runs/*"))
UNLABELLED = "labels of its workload missing"


def assert_holds(now, then):
    """Later versions may add columns, but keep every value. A removed workload takes its empty
    columns with it."""
    assert len(now) == len(then) > 0
    for new, old in zip(now, then, strict=True):
        for column, value in old.items():
            found = new.get(column, "") if REMOVED else new[column]
            assert found == value or float(found) == pytest.approx(float(value))


def assert_has_plain_tables(folder, samples):
    run, trials = open_run(folder), {row["trial"] for row in samples}
    assert {each.topic for each in exhibits(run, "cost")} == trials
    assert kinds(caveats(run)).count("not-installed") == len(trials)


@pytest.mark.parametrize("stored", RUNS, ids=lambda path: path.name)
def test_a_stored_run_opens_whole(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "run")
    then = rows((stored / "export.csv").read_text())
    assert_holds(exported(folder), then)
    report = qrig.write_report(folder).read_text()
    assert all(row["status"] in report for row in then if row["status"] != "ok")
    assert len(qrig.load(folder)) == len(then)
    samples = then
    now, then = (rows((each / "summary.csv").read_text()) for each in (folder, stored))
    if any(stored.name in parts.runs for parts in REMOVED):
        assert_has_plain_tables(folder, samples)
        # Only the workload knew that its own columns were metrics.
        then = [row for row in then if row["metric"] in installed_schema().metrics]
        for row in then:
            row["origin"] = f"{row['origin'].partition(' with ')[0]} with {UNLABELLED}"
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
    folder = shutil.copytree(DATA / "two-boards", tmp_path / "run")
    manifest = json.loads((folder / "manifest.json").read_text()) | {"format": written_as}
    manifest["boards"]["small"]["target"] = target
    manifest["boards"]["small"]["images"]["paper"] |= {"ram_bytes": 300_000, "heap": 100_000}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    image = open_run(folder).manifest.boards["small"].images["paper"]
    assert (image.ram_bytes, image.heap) == (ram_bytes, 100_000)


def test_an_unfinished_run_opens_and_says_why_it_cannot_go_on(tmp_path):
    folder = shutil.copytree(DATA / "88d5b1c/runs/entropy", tmp_path / "run")
    lines = (folder / "samples.jsonl").read_text().splitlines(keepends=True)
    (folder / "samples.jsonl").write_text("".join(lines[:10]))
    # That release stored the keys of every workload in each campaign.
    cause = "its campaign:" if REMOVED else "the fast build of host was"
    with pytest.raises(qrig.InputError, match=rf"(?s){cause} .* start a new run"):
        qrig.resume_run(folder)
    assert len(exported(folder)) == 10


@pytest.mark.parametrize("file", sorted(DATA.glob("*/campaigns/*")), ids=lambda path: path.stem)
def test_a_stored_campaign_has_the_cells_that_it_had(file):
    if any(file.stem in parts.campaigns for parts in REMOVED):
        with pytest.raises(qrig.InputError, match="unknown trial"):
            load_campaign(file)
        return
    surface = (file.parents[1] / "surface.txt").read_text()
    then = re.findall(rf"^cells {file.stem}::(.+)", surface, re.M)
    assert sorted(cell.name for cell in expand(load_campaign(file), load_rig(None))) == then


@pytest.mark.parametrize("file", sorted(DATA.glob("*/rigs/*")), ids=lambda path: path.stem)
def test_a_stored_rig_keeps_every_setting(file):
    now = load_rig(file).model_dump(mode="json")
    for name, board in tomllib.loads(file.read_text())["boards"].items():
        assert board.items() <= now["boards"][name].items()


@pytest.mark.needs_workload("primitives", "qkd", "token")
@pytest.mark.parametrize("stored", sorted(DATA.glob("*/runs/*")), ids=lambda path: path.name)
def test_columns_keep_their_places(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "run")
    for name, now in (("export", exported(folder)[0]), ("summary", qrig.summarize(folder))):
        then = list(rows((stored / f"{name}.csv").read_text())[0])
        assert list(now)[: len(then)] == then
