"""The benchmark agent on the stand-in, against the live server."""

import os
import re
import signal
import subprocess
import time

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PublicKey

from qrig.device.seal import Purpose, seal
from qrig.services.pki import DOMAIN
from support.cli import wait_until
from support.udp import open_socket

NETWORK = {"ssid": "lab network", "password": "correct horse"}
JOIN_FAILED, JOIN_TIMED_OUT = 1, 4
REFUSED = "bad-argument"
BEACON_NS = 102_400_000


def fresh_key(console):
    return X25519PublicKey.from_public_bytes(bytes.fromhex(console.ask("seal")["key"]))


def sealed_password(console, password, purpose=Purpose.WIFI_PASSWORD):
    return seal(fresh_key(console), purpose, password.encode())


def join(console, *, power_save=0, timeout_ms=60_000, sealed=None, **network):
    ssid, password = (NETWORK | network).values()
    sealed = sealed_password(console, password) if sealed is None else sealed
    fields = {"ssid": ssid.encode().hex(), "sealed": sealed.hex()}
    return console.ask("wifi", power_save=power_save, timeout_ms=timeout_ms, **fields)


def aim(console, port, kex="none", sig="none", verify=0, timeout_ms=60_000):
    where = {"address": "7f000001", "port": port, "name": f"{sig}.{DOMAIN}"}
    console.tell("configure", kex=kex, sig=sig, verify=verify, timeout_ms=timeout_ms, **where)


@pytest.fixture
def online(start, server):
    """Starts a board that has joined and is aimed at the server's plain port."""

    def started(**faults):
        console = start(**NETWORK, **faults)
        assert join(console)["status"] == "ok"
        aim(console, server.coap_port)
        return console

    return started


def test_the_greeting_says_that_the_board_is_simulated(start):
    greeting = start().wait_for("@0 hello")
    assert {"build=test", "profile=fast", "simulated=1", "network=1"} <= set(greeting.split())


def test_there_is_no_link_before_a_join(start):
    assert start().ask("link")["status"] == "no-wifi"


def test_without_noise_there_is_no_key_material(start, server):
    console = start(adc_noise=0)
    assert console.ask("seal")["status"] == "no-entropy"
    aim(console, server.coaps_port, "ml-kem-512", "ml-dsa-44")
    assert console.ask("handshake", size=32)["status"] == "no-entropy"


def test_a_join_turns_power_save_off_and_reports_the_link(online):
    link = online().ask("link")
    expected = {"address": "127.0.0.1", "rssi_dbm": -52, "channel": 6, "power_save": 0, "joins": 1}
    assert expected.items() <= link.items()


def test_joining_again_keeps_the_link_and_sets_power_save(online):
    console = online()
    for power_save in (1, 0):
        assert join(console, power_save=power_save, timeout_ms=0)["status"] == "ok"
        link = console.ask("link")
        assert (link["joins"], link["power_save"]) == (1, power_save)


@pytest.mark.parametrize(
    "wrong", [{"password": "wrong horse"}, {"password": ""}, {"ssid": "other"}]
)
def test_a_refused_join_fails_and_the_right_one_then_works(online, wrong):
    console = online()
    reply = join(console, **wrong)
    assert (reply["status"], reply["detail"]) == ("no-wifi", JOIN_FAILED)
    assert console.ask("link")["status"] == "no-wifi"
    assert join(console)["status"] == "ok"
    assert console.ask("request", size=32)["status"] == "ok"
    assert not re.search(f"horse|{b'horse'.hex()}", "".join(console.seen))


def test_a_join_that_runs_out_of_time_goes_on_in_the_background(start):
    console = start()
    reply = join(console, timeout_ms=0)
    assert (reply["status"], reply["detail"]) == ("no-wifi", JOIN_TIMED_OUT)
    wait_until(lambda: console.ask("link")["status"] == "ok", 60)


@pytest.mark.parametrize("bad", [{"password": "short"}, {"ssid": ""}])
def test_a_network_that_cannot_exist_is_a_bad_argument(start, bad):
    assert join(start(), **bad)["status"] == REFUSED


@pytest.mark.parametrize("position", [0, 32, -1], ids=["sender", "ciphertext", "tag"])
def test_a_changed_seal_is_refused_and_spends_the_key(start, position):
    console = start(**NETWORK)
    intact = sealed_password(console, NETWORK["password"])
    changed = bytearray(intact)
    changed[position] ^= 1
    assert [join(console, sealed=each)["status"] for each in (changed, intact)] == [REFUSED] * 2
    assert join(console)["status"] == "ok"


def test_a_seal_opens_once_with_the_latest_key_and_for_its_own_purpose(start):
    console, password = start(**NETWORK), NETWORK["password"]
    earlier, _ = (sealed_password(console, password) for _ in range(2))
    assert join(console, sealed=earlier)["status"] == REFUSED
    assert join(console, sealed=sealed_password(console, password, 2))["status"] == REFUSED
    assert join(console, sealed=sealed_password(console, password)[:63])["status"] == REFUSED
    sealed = sealed_password(console, password)
    assert [join(console, sealed=sealed)["status"] for _ in range(2)] == ["ok", REFUSED]


def test_a_password_in_the_clear_is_refused(start):
    clear = {key: text.encode().hex() for key, text in NETWORK.items()}
    reply = start(**NETWORK).ask("wifi", power_save=0, timeout_ms=60_000, **clear)
    assert reply["status"] == REFUSED


def test_the_longest_password_joins_and_takes_no_heap(start):
    console = start(password="5a" * 32)
    before = console.ask("hello")["heap_live"]
    assert join(console, password="5a" * 32)["status"] == "ok"
    assert console.ask("hello")["heap_live"] == before


def test_a_dropped_link_is_rejoined_unasked_each_time(online):
    console = online()
    for joins in (2, 3):
        os.kill(console.child.pid, signal.SIGUSR1)
        wait_until(lambda joins=joins: console.ask("link")["joins"] == joins, 60)
        assert console.ask("link")["power_save"] == 0
        assert console.ask("request", size=32)["status"] == "ok"


def test_no_traffic_gets_out_without_a_link(start, server):
    console = start()
    aim(console, server.coap_port, timeout_ms=200)
    reply = console.ask("request", size=32)
    assert reply["status"] != "ok"
    assert reply["tx_datagrams"] == 0


def test_a_silent_server_is_a_timeout(online):
    console = online()
    with open_socket() as silent:
        aim(console, silent.getsockname()[1], timeout_ms=100)
        assert console.ask("request", size=32)["status"] == "timeout"


@pytest.mark.parametrize(
    ("kex", "sig"),
    [("ml-kem-512", "ml-dsa-44"), ("x25519", "ecdsa-p256"), ("ml-kem-1024", "ml-dsa-87")],
)
def test_a_verified_handshake_is_measured_in_silence(online, server, pki, kex, sig):
    console = online()
    console.tell("time", unix=int(time.time()))
    ca = pki.ca(f"{sig}.{DOMAIN}")
    # Lines close to the longest that the agent takes, far beyond the UART's own buffer.
    for offset in range(0, len(ca), 360):
        console.tell("ca", offset=offset, hex=ca[offset : offset + 360].hex())
    aim(console, server.coaps_port, kex, sig, verify=1)
    reply = console.ask("handshake", size=32)

    assert (reply["status"], reply["negotiated_kex"], reply["negotiated_sig"]) == ("ok", kex, sig)
    assert 20_000 < reply["heap_peak"] < reply["heap_needed"] <= 107_520
    assert reply["stack_peak"] > 2000
    assert reply["time_ns"] > 0
    assert "instructions" not in reply
    assert console.ask("refill", size=32)["status"] == "ok"
    assert all(line.startswith("@") for line in console.seen[1:])


def test_power_save_that_stays_on_is_reported_and_holds_replies_for_a_beacon(online):
    console = online(power_save="stuck")
    assert console.ask("link")["power_save"] == 1
    first = console.ask("clock")["ns"]
    assert [console.ask("request", size=32)["status"] for _ in range(4)] == ["ok"] * 4
    # A lower bound, which a busy machine cannot break.
    assert console.ask("clock")["ns"] - first > 3 * BEACON_NS


def test_a_fast_clock_runs_ahead_of_the_host(start):
    console = start(clock_rate=1.54)
    first, began = console.ask("clock")["ns"], time.monotonic_ns()
    time.sleep(0.3)
    at_least = time.monotonic_ns() - began
    assert console.ask("clock")["ns"] - first > 1.5 * at_least


def test_a_dead_counter_reads_zero(start):
    assert start(clock_rate=0).ask("clock")["ns"] == 0


def test_a_leak_in_the_system_heap_shows(online):
    console = online(leak=96)
    free = [console.ask("handshake", size=32)["system_heap_free"] for _ in range(3)]
    assert free == [51_200 - 96 * sockets for sockets in (1, 2, 3)]


def test_an_allocation_error_reaches_the_console_during_its_trial(online):
    console = online(allocation_error=2)
    for _ in range(2):
        console.tell("handshake", size=32)
    assert console.seen[-3].startswith("@")
    assert console.seen[-2].endswith("<err> esp32_wifi_adapter: memory allocation failed")


def test_a_crash_prints_a_backtrace_that_the_elf_decodes_and_then_hangs(online, agent):
    console = online(crash=1)
    console.send("handshake", size=32)
    addresses = re.findall(r"(0x\w+):", console.wait_for("Backtrace:"))
    console.wait_for("Halting system")
    command = ["addr2line", "-f", "-e", agent.out / "zephyr.elf", *addresses]
    names = subprocess.check_output(command, text=True, timeout=60).splitlines()[::2]
    assert names[:2] == ["zsock_socket", "open_to"]
    assert "qr_client_connect" in names
    assert console.child.ending() is None
    assert console.child.stop(patience=60) == 0


def test_a_reboot_ends_the_program_with_status_3(start):
    console = start()
    console.send("reboot")
    assert console.child.stop(patience=60) == 3


def test_the_end_of_input_ends_the_program(start):
    assert start().child.stop(patience=60) == 0
