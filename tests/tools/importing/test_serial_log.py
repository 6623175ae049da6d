import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qrig import InputError
from support.importing import BANNER, BODY, columns, imported, serial_log

LOG = serial_log()
FIGURE = ("trial", "op", "time_us", "first_response_time_us")


def test_rows_and_errors_become_samples():
    result = imported(LOG)
    assert columns(result, *FIGURE, "size", "status") == [
        ("pool", "extract", "21", "", "16", "ok"),
        ("pool", "extract", "", "", "16", "pool-error"),
        ("pool", "inject", "33", "", "64", "ok"),
        ("pool", "both", "58", "", "32", "ok"),
        ("handshake", "", "", "310500", "8", "ok"),
        ("handshake", "", "", "", "8", "timeout"),
        ("handshake", "", "", "298250", "8", "ok"),
        ("request", "", "18100", "", "8", "ok"),
        ("request", "", "24900", "", "8", "ok"),
    ]
    assert columns(result, "kex", "sig", "verify", "error", status="timeout") == [
        ("p256", "ml-dsa-44", "false", "handshake_first_req,1,ret=-2")
    ]
    board = result.manifest.boards["devkit"]
    assert (board.handshake_ends, board.heap, board.imported) == ("first_response", 98304, True)
    assert (len(result.manifest.cells), result.manifest.iterations, result.notes) == (5, 3, "")


@pytest.mark.parametrize(
    "saved",
    [
        *(LOG.encode(name) for name in ("utf-16", "utf-16-be", "utf-16-le", "utf-32", "utf-8-sig")),
        *(LOG.replace("\n", end) for end in ("\r\n", "\r\r\n", "\r", " \n")),
        LOG.replace("\n", "\x1b[0m\n\x1b[1;32m"),
        LOG.replace("\n", "\n[2025-03-01 10:15:02.123] "),
        b"\0\0\xff\xfe\x80" + LOG.encode(),
        LOG.rstrip(),
    ],
    ids=lambda _: "",
)
def test_a_terminal_changes_nothing(saved):
    result = imported(saved)
    assert (result.text, result.notes) == (imported(LOG).text, "")


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"transport": "coap"}, ("devkit", "none", "", "")),
        ({"transport": None}, ("devkit-file", "", "", "")),
        ({"cert_verify": None}, ("devkit", "p256", "ml-dsa-44", "")),
        ({"key_exchange": "Kyber768"}, ("devkit", "kyber-768", "ml-dsa-44", "false")),
    ],
)
def test_labels_are_read_and_never_guessed(facts, expected):
    result = imported(serial_log(**facts))
    assert set(columns(result, "board", "kex", "sig", "verify", trial="request")) == {expected}
    assert ("does not state" in result.notes) == (None in facts.values())


def test_a_reboot_starts_a_block_with_its_own_labels():
    result = imported(serial_log(end="") + LOG + serial_log(key_exchange="X25519"))
    assert columns(result, "kex", "boot", "block", "iteration", trial="request") == [
        *[("p256", "1", "0", "0"), ("p256", "1", "0", "1")],
        *[("p256", "2", "1", "2"), ("p256", "2", "1", "3")],
        *[("x25519", "3", "0", "0"), ("x25519", "3", "0", "1")],
    ]
    assert "[BENCH_END] is missing after line 20" in result.notes


def test_a_reboot_whose_start_was_missed_inherits_no_labels():
    result = imported(serial_log(BODY + BODY))
    assert set(columns(result, "boot", "kex", trial="request")) == {("1", "p256"), ("2", "")}


@given(st.integers(LOG.index("[BENCH] entropy_add"), len(LOG)), st.sampled_from(["", LOG]))
def test_a_cut_never_makes_a_new_figure(length, following):
    result = imported(LOG[:length] + following)
    assert set(columns(result, *FIGURE)) <= set(columns(imported(LOG), *FIGURE))
    assert result.notes or length >= len(LOG) - 1


@pytest.mark.parametrize("following", ["", "\n", BANNER, "\n" + BANNER, "[BENCH_START]\n"])
def test_a_shortened_number_is_left_out_and_named(following):
    result = imported(serial_log(end="[BENCH] coap_rtt,49,2,217") + following)
    assert columns(result, "time_us", trial="request") == [("18100",), ("24900",)]
    assert "line 21 ('coap_rtt,49,2,217" in result.notes


def handshakes(times, after=None):
    """Their imported times, and the notes. `after` has what follows some of the rows."""
    row = "[BENCH] dtls_handshake_plus_first_req,48,{},{}\n{}"
    body = "".join(row.format(i, time, (after or {}).get(i, "")) for i, time in enumerate(times))
    result = imported(serial_log(body))
    return [int(time) for (time,) in columns(result, "first_response_time_us")], result.notes


@settings(max_examples=30)
@example([304_000] * 4 + [310_000, 298_000], 4, 2, "[BENCH_WARN] slow\n")
@given(
    times=st.lists(st.integers(200_000, 390_000), min_size=5, max_size=9),
    at=st.integers(0, 4),
    digits=st.integers(1, 5),
    following=st.sampled_from(["", "[BENCH_WARN] slow\n", "NCH] coap_rtt,4\n", "\x7f~\n"]),
)
def test_a_cut_number_is_left_out_wherever_it_stands(times, at, digits, following):
    cut = [*times[:at], str(times[at])[:digits], *times[at + 1 :]]
    found, notes = handshakes(cut, {at: following})
    assert found == times[:at] + times[at + 1 :]
    assert f"garbled: line {12 + at} (" in notes


def test_cut_numbers_do_not_vouch_for_each_other():
    whole = [310_000 + step for step in range(7)]
    warned = dict.fromkeys(range(3), "[BENCH_WARN] slow\n")
    assert handshakes([31_000, 30_000, 29_000, *whole], warned)[0] == whole
    assert handshakes([31, 30, 29, *whole])[0] == whole


@pytest.mark.parametrize(
    "times",
    [
        [101_000, 104_000, 102_000, 99_000],
        [2_300_000, 230_000, 2_310_000, 241_000, 1_290_000],
        [230_000, 235_000, 241_000, *range(2_300_000, 2_300_020)],
    ],
)
def test_a_time_that_is_merely_quick_is_kept(times):
    assert handshakes(times, {3: "[BENCH_WARN] slow\n"} if times[3] == 99_000 else {})[0] == times


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("[BENCH] coap_rtt,49,2,-4", "garbled: line 21"),
        ("NCH] coap_rtt,49,2,20000", "garbled: line 21"),
        ("[BENCH] coap_rtt,47,1,24900", "copy of the line before: line 21"),
        ("[BENCH] sha256,64,0,12", "does not know: line 21"),
        ("[BENCH_WARN] link lost", "warned: line 21 ('link lost')"),
        ("[BENCH_META] handshake_ok,3", "handshake_ok is 3, but the log has 2"),
        ("[BENCH_META] full_cycle_iterations,3", "is 3, but coap_rtt has 2"),
    ],
)
def test_what_is_no_sample_becomes_a_note(line, note):
    result = imported(serial_log(f"{BODY}{line}\n"))
    assert result.text == imported(LOG).text
    assert note in result.notes


def test_a_gap_is_kept_and_named():
    result = imported(LOG.replace("47,1,", "47,4,"))
    assert columns(result, "iteration", trial="request") == [("0",), ("4",)]
    assert "coap_rtt lacks 3 of iterations 0 to 4" in result.notes


@pytest.mark.parametrize(
    ("text", "trial", "status"),
    [
        ("WiFi connection failed", "handshake", "no-wifi"),
        ("Cannot create Phase 2a context (iter 0)", "handshake", "setup-failed"),
        ("Session priming failed: -2", "request", "setup-failed"),
        ("coap_rtt,0,ret=-3", "request", "empty-reply"),
        ("entropy_roundtrip,32,0,ret1=0,ret2=-5", "pool", "pool-error"),
        ("something new", "handshake", "error"),
    ],
)
def test_every_error_is_a_failed_sample(text, trial, status):
    result = imported(serial_log(f"[BENCH_ERR] {text}\n"))
    assert columns(result, "trial", "status", "error") == [(trial, status, text)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_log_in_two_encodings_is_refused(order):
    with pytest.raises(InputError, match="not all in one encoding"):
        imported(b"".join([LOG.encode(), LOG.encode("utf-16")][::order]))
