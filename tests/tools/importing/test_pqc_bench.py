import pytest

from qrig import InputError
from support.importing import BENCH_CSV, BENCH_NAME, columns, imported


@pytest.mark.parametrize(
    "saved",
    [
        BENCH_CSV,
        BENCH_CSV.replace(".", ","),
        BENCH_CSV.replace(";;;", ""),
        BENCH_CSV.replace(";", "\t").encode("utf-16"),
        "sep=,\nA title\n\n" + BENCH_CSV.replace(";", ","),
    ],
    ids=lambda _: "",
)
def test_durations_are_samples_and_statistics_are_not(saved):
    result = imported(saved, name=BENCH_NAME)
    assert columns(result, "time_us", "first_response_time_us") == [
        ("", "52000"),
        ("", "1007000"),
        ("", "60000"),
    ]
    assert result.manifest.boards["libcoap-scenario-a"].handshake_ends == "first_response"
    assert "statistics, not samples" in result.notes
    assert "mean duration" not in result.notes


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (BENCH_NAME, ("libcoap-scenario-a", "kyber-768", "dilithium5", "")),
        (
            "udp_rasp_conv_stats_P256_EC_P256_n3_parallel_pki_client-auth_scenarioC.csv",
            ("libcoap-scenario-c-rasp-parallel-3-client-auth", "p256", "ecdsa-p256", ""),
        ),
        (
            "udp_conv_stats_P256_KYBER_LEVEL1_RSA_2048_n3_pki_scenarioA.csv",
            ("libcoap-scenario-a", "p256_kyber_level1", "rsa_2048", ""),
        ),
        ("udp_conv_stats_n3_psk_scenarioA.csv", ("libcoap-scenario-a", "", "psk", "")),
        (
            "local_0102_smart-home_k3/iter_1/udp_conv_stats_n3_nosec_scenarioA.csv",
            ("libcoap-scenario-a", "none", "", "smart-home"),
        ),
        ("renamed.csv", ("libcoap-renamed", "", "", "")),
    ],
)
def test_the_name_gives_the_cell(name, expected):
    result = imported(BENCH_CSV, name=name)
    assert set(columns(result, "board", "kex", "sig", "network")) == {expected}


def test_a_missing_row_is_noticed():
    notes = imported(BENCH_CSV.replace("1.007;;;\n", ""), name=BENCH_NAME).notes
    assert "says 3 clients, but it has 2" in notes
    assert "mean duration is 0.373 s, but that of the rows is 0.0560 s" in notes


def test_a_cut_duration_is_left_out():
    result = imported(BENCH_CSV[: BENCH_CSV.index("07;")], name=BENCH_NAME)
    assert columns(result, "first_response_time_us") == [("52000",)]
    assert "Line 3 is cut short" in result.notes


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (BENCH_CSV, BENCH_NAME.replace("oA", "oB"), "deliberate waiting"),
        (BENCH_CSV, "udp_mqttsn_stats_n3_nosec.csv", "MQTT-SN"),
        (BENCH_CSV.replace("0.052;;;", "0.052;900;7;2100"), BENCH_NAME, "line 2: .*aggregated"),
        (BENCH_CSV.replace("1.007", "1007"), BENCH_NAME, "line 3: duration '1007' is too long"),
        (BENCH_CSV.replace("1.007", "-1.0"), BENCH_NAME, "line 3: duration '-1.0' is negative"),
        (BENCH_CSV * 2, BENCH_NAME, "line 9: a second table"),
    ],
)
def test_what_would_mislead_is_refused(text, name, message):
    with pytest.raises(InputError, match=message):
        imported(text, name=name)
