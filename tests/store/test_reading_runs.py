"""Exporting and loading a run without holding its rows."""

import io
import json
import tracemalloc
import warnings
from types import SimpleNamespace

import pytest

import qrig
from qrig.report import frames
from support.cli import rows
from support.runs import handshake, made_up_run

CELL = handshake("p256", "ecdsa-p256")


def change(run, index, **columns):
    lines = run.samples.read_text().splitlines()
    lines[index] = json.dumps(json.loads(lines[index]) | columns)
    run.samples.write_text("\n".join([*lines, ""]))


def export_to_nowhere(folder):
    qrig.export_csv(folder, SimpleNamespace(write=len))


@pytest.mark.parametrize(("read", "most_bytes"), [(export_to_nowhere, 50), (qrig.load, 500)])
def test_no_row_is_kept(tmp_path, monkeypatch, read, most_bytes):
    def peak(count):
        run = made_up_run(tmp_path / str(count), {CELL: range(count)})
        tracemalloc.start()
        try:
            read(run.path)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.setattr(frames, "_ROWS_AT_A_TIME", 200)
    _, few, many = peak(1), peak(400), peak(1400)
    assert many - few < 1000 * most_bytes


def test_late_rows_bear_on_early_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_ROWS_AT_A_TIME", 2)
    run = made_up_run(tmp_path / "run", {CELL: range(6)}, boots=2)
    change(run, 2, disturbance="wifi-rejoin")
    change(run, 5, mine=7, timestamp="2026-01-02T03:04:05.678Z")
    qrig.export_csv(run.path, out := io.StringIO())
    exported, loaded = rows(out.getvalue()), qrig.load(run.path)

    marks = ["wifi-rejoin"] * 3 + [""] * 3
    assert [row["block_disturbance"] for row in exported] == marks
    assert loaded.block_disturbance.fillna("").tolist() == marks
    assert [row["mine"] for row in exported] == [""] * 5 + ["7"]
    assert (loaded.mine.dtype, loaded.mine.sum()) == ("float64", 7)
    assert loaded.timestamp.max().isoformat() == "2026-01-02T03:04:05.678000+00:00"


def test_samples_that_arrive_during_an_export_are_left_out(tmp_path):
    run = made_up_run(tmp_path / "run", {CELL: range(5)})
    lines, more = [], run.samples.read_text()

    def write(line):
        lines.append(line)
        with run.samples.open("a") as file:
            file.write(more if len(lines) == 1 else "")

    qrig.export_csv(run.path, SimpleNamespace(write=write))
    assert len(lines) == 1 + 5


def test_a_loaded_column_can_be_changed_without_changing_another(tmp_path):
    samples = qrig.load(made_up_run(tmp_path / "run", {CELL: range(5)}).path)
    samples.loc[0, "time_us"], samples.loc[1, "error"] = 3, "mine"
    assert (samples.time_us.count(), samples.error.count()) == (1, 1)
    assert (samples.cycles.count(), samples.governor.count()) == (0, 0)
    with warnings.catch_warnings(action="error"):
        samples["ms"] = samples.time_us / 1000
