"""Which files share a cell."""

import pytest

from qrig.tools.importing import serial_log as serial_reader
from support.importing import BENCH_CSV, BENCH_NAME, columns, imported, serial_log

BOARD = "libcoap-scenario-a"
SLOWER = BENCH_CSV.replace("0.052", "0.520")
TABLE = "board,target,trial,profile,status,time_us\npi,host,request,fast,ok,{}\n"


def places(result, **where):
    return list(dict.fromkeys(columns(result, "board", "network", **where)))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("bench-data-fiducial", "bench-data-smarthome", [("", "fiducial"), ("", "smart-home")]),
        ("bench-data-pll-15", "bench-data-pll-25", [("-pll-15", ""), ("-pll-25", "")]),
        (
            "a/bench-data-fiducial",
            "b/bench-data-fiducial",
            [("-a-fiducial", "fiducial"), ("-b-fiducial", "fiducial")],
        ),
        ("a/b", "a-b", [("-a-b", ""), ("-a-b-2", "")]),
        (".", "far", [("-in", ""), ("-far", "")]),
        ("local_0102_fiducial_k3/iter_1", "local_0102_fiducial_k3/iter_2", [("", "fiducial")]),
        ("bench-data-P256_0102_k3-1", "bench-data-P256_0102_k3-2", [("", "")]),
    ],
)
def test_of_two_folders_only_the_repeats_of_a_session_are_pooled(one, other, expected):
    result = imported(BENCH_CSV, SLOWER, names=[f"{each}/{BENCH_NAME}" for each in (one, other)])
    assert places(result) == [(BOARD + ending, network) for ending, network in expected]
    assert len(result.manifest.cells) == len(expected)
    assert set(result.manifest.boards) == {board for board, _ in places(result)}


def test_a_filtered_file_is_not_pooled_with_its_original():
    names = [BENCH_NAME, BENCH_NAME.replace(".csv", "_filtered.csv")]
    assert places(imported(BENCH_CSV, SLOWER, names=names)) == [
        (BOARD, ""),
        (f"{BOARD}-filtered", ""),
    ]


def test_exports_from_two_folders_are_two_boards():
    result = imported(*map(TABLE.format, (33, 330)), names=["near/a.csv", "far/a.csv"])
    assert columns(result, "board", "time_us") == [("pi-near", "33"), ("pi-far", "330")]
    assert "Board pi is named pi-far" in result.notes


@pytest.mark.parametrize(
    ("governor", "boards"),
    [("performance", ["pi"]), ("", ["pi"]), ("powersave", ["pi-a", "pi-b"])],
)
def test_exports_in_one_folder_are_pooled_unless_they_disagree(governor, boards):
    table = TABLE.replace("time_us", "time_us,governor")
    result = imported(*map(table.format, ("33,performance", f"330,{governor}")), names=["a", "b"])
    assert list(result.manifest.boards) == boards


@pytest.mark.parametrize(
    ("names", "facts", "boards"),
    [
        (["near/a", "far/a"], {"note": "x"}, ["devkit-near", "devkit-far"]),
        (["a", "b"], {"note": "x"}, ["devkit"]),
        (["a", "b"], {"proxy_backend": "http://q/random_number/8"}, ["devkit-a", "devkit-b"]),
        (["a", "b"], {"key_exchange": "X25519", "heap_pool_size": 9}, ["devkit"]),
        (["p/a", "x/a"], {"key_exchange": "X25519"}, ["devkit-p", "devkit-x"]),
    ],
)
def test_logs_get_boards_of_their_own_only_where_a_cell_would_be_mixed(names, facts, boards):
    result = imported(serial_log(), serial_log(**facts), names=names)
    assert [board for board, _ in places(result)] == list(result.manifest.boards) == boards


def test_each_of_several_files_is_parsed_once(monkeypatch):
    parsed, read = [], serial_reader.read

    def counting(source):
        parsed.append(source.name)
        return read(source)

    monkeypatch.setattr(serial_reader, "read", counting)
    result = imported(serial_log(), serial_log(board="other"), names=["a", "b"])
    assert (parsed, list(result.manifest.boards)) == (["a", "b"], ["devkit", "other"])
