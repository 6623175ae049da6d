import pytest

import qrig as api
from qrig.tools.importing.folder import write_run
from support.cli import exported, qrig, rows
from support.importing import BENCH_CSV, BENCH_NAME, columns, imported, serial_log


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "board.log"
    path.write_text(serial_log())
    return path


def test_the_command_says_what_it_read_and_writes_a_report(log, tmp_path):
    bench, out = tmp_path / BENCH_NAME, tmp_path / "run"
    bench.write_text(BENCH_CSV)
    done = qrig("import", log, bench, "--out", out)
    assert done.returncode == 0
    assert "samples 9, failed 2, cells 5, boots 1" in done.stdout
    assert "statistics, not samples" in done.stdout
    assert done.stdout.endswith(f"{out / 'report.html'}\n")
    assert len(exported(out)) == 12


def test_the_api_takes_one_path_and_writes_a_report(log, tmp_path):
    folder = api.import_run(str(log), tmp_path / "run")
    summary = rows((folder / "summary.csv").read_text())
    assert [
        (row["metric"], row["n"], row["failed"], row["mean"])
        for row in summary
        if row["trial"] == "handshake"
    ] == [("first_response_time_us", "2", "1", "304375")]


@pytest.mark.parametrize(
    ("content", "message"),
    [(serial_log(), "given already"), ("notes\n", "not recognised"), (None, "No such file")],
    ids=["copy", "other", "missing"],
)
def test_a_bad_second_file_leaves_no_folder(log, tmp_path, content, message):
    if content:
        (tmp_path / "second").write_text(content)
    done = qrig("import", log, tmp_path / "second", "--out", tmp_path / "new" / "run")
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not (tmp_path / "new").exists()


def test_an_imported_run_is_neither_overwritten_nor_resumed(log, tmp_path):
    run, _ = write_run([log], tmp_path / "run")
    before = run.samples.read_bytes()
    again, resumed = qrig("import", log, "--out", run.path), qrig("run", "--resume", run.path)
    assert (again.returncode, "never overwritten" in again.stderr) == (2, True)
    assert (resumed.returncode, "was imported" in resumed.stderr) == (2, True)
    assert run.samples.read_bytes() == before


def test_originals_of_one_name_are_all_kept(log, tmp_path):
    other = tmp_path / "other" / log.name
    other.parent.mkdir()
    other.write_bytes(serial_log(transport="coap").encode("utf-16"))
    run, _ = write_run([log, other], tmp_path / "run")
    kept = {path.name: path.read_bytes() for path in run.logs.iterdir()}
    assert kept == {"board.log": log.read_bytes(), "2-board.log": other.read_bytes()}
    assert not list(run.path.glob("*.partial"))


def test_a_later_file_carries_on_the_numbers():
    result = imported(serial_log(), serial_log().replace("18100", "19100"))
    assert columns(result, "boot", "block", "iteration", trial="request") == [
        *[("1", "0", "0"), ("1", "0", "1")],
        *[("2", "1", "2"), ("2", "1", "3")],
    ]
    assert "pooled with an earlier file's" in result.notes


def test_boards_of_one_name_and_two_kinds_are_not_pooled():
    table = "board,target,trial,profile,status,time_us\ndevkit,host,request,fast,ok,5\n"
    with pytest.raises(api.InputError, match="another target"):
        imported(serial_log(), table)
