import pytest
from hypothesis import given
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
