"""The zephyr-qemu board, against the live server."""

import os
import statistics
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest

from qrig.boards.zephyr import qemu as zephyr_qemu
from qrig.core.processes import Child, run_tool
from support.zephyr_workspace import PORT, Console, library_folders

from .sample import build_sample

pytestmark = pytest.mark.builds

BOARDS = {"qemu": {"target": "zephyr-qemu"}}
PAIR = {"kex": "ml-kem-512", "sig": "ml-dsa-44", "verify": True, "profile": "fast"}


def run(lab, boards=BOARDS, **campaign):
    outcome = lab.run_boards(boards, campaign)
    assert outcome.run.ok, outcome.run.problems
    assert {sample["status"] for sample in outcome.samples} == {"ok"}
    return outcome


def numbers(samples, column):
    return [int(sample[column]) for sample in samples]


def test_the_clients_trials_give_memory_bytes_and_instructions_and_never_time(lab):
    trials = ["handshake", "request", "pool", "refill"]
    outcome = run(lab, trials=trials, iterations=3, matrix=PAIR)
    assert {sample["trial"] for sample in outcome.samples} == set(trials)
    for sample in outcome.samples:
        assert sample["target"] == "zephyr-qemu"
        assert int(sample["instructions"]) > 0
        assert not [key for key, value in sample.items() if value and key.endswith("time_us")]
    handshakes = [sample for sample in outcome.samples if sample["trial"] == "handshake"]
    for column in ("heap_needed", "stack_peak", "rx_bytes"):
        assert min(numbers(handshakes, column)) > 1000
    assert outcome.record("qemu")["images"]["fast"]["heap"] > 0
    assert "Board qemu (zephyr-qemu, emulated)" in outcome.report


def test_waiting_is_left_out_and_the_rest_is_close_to_bare_metal(lab):
    networks = {"near": {"delay_ms": 1}, "far": {"delay_ms": 100}}
    boards = BOARDS | {"rv32": {"target": "rv32"}}
    outcome = run(lab, boards, matrix=PAIR | {"network": list(networks)}, networks=networks)

    def mean(board, network):
        chosen = [sample for sample in outcome.of(board) if sample["network"] == network]
        return statistics.mean(numbers(chosen, "instructions"))

    # Counted, the far network's waits would add 400 million.
    assert mean("qemu", "far") == pytest.approx(mean("qemu", "near"), rel=0.01)
    assert mean("qemu", "near") == pytest.approx(mean("rv32", "near"), rel=0.25)


@pytest.mark.parametrize("mtu", [576, 1400])
def test_the_longest_flight_fits_zephyrs_buffers(lab, mtu):
    largest = PAIR | {"kex": "ml-kem-1024", "sig": "ml-dsa-87"}
    outcome = run(lab, iterations=20, mtu=mtu, matrix=largest)
    assert set(numbers(outcome.samples, "retransmissions")) == {0}
    assert len(set(numbers(outcome.samples, "rx_datagrams"))) == 1


@pytest.mark.needs_workload("token")
def test_the_token_runs_on_zephyrs_own_nvs(lab):
    from qrig.workloads.token import algorithms as tokens

    outcome = run(lab, trials="token", iterations=2, matrix={"algorithm": list(tokens.ALGORITHMS)})
    assert len(outcome.samples) == 2 * len(tokens.ALGORITHMS) * len(tokens.OPS)


@pytest.mark.needs_workload("primitives")
def test_no_interrupt_adds_to_a_primitives_count(lab):
    matrix = {"algorithm": "ml-kem-512", "implementation": "wolfssl"}
    outcome = run(lab, trials=["primitive", "leakage"], iterations=40, matrix=matrix)
    chosen = ("leakage", "ml-kem-512")
    counts = [s["instructions"] for s in outcome.samples if (s["trial"], s["algorithm"]) == chosen]
    assert len(counts) == 40
    assert len(set(counts)) == 1


def test_pytest_measures_it(lab):
    campaign = lab.write(
        "c.toml", {"name": "c", "iterations": 2, "trials": "refill", "matrix": PAIR}
    )
    command = [sys.executable, "-m", "pytest", "--rig", lab.rig(BOARDS), "--campaign", campaign]
    said = subprocess.check_output(command, text=True, timeout=1100)
    assert "1 passed" in said


def test_the_sample_refills_its_pool(zephyr, tmp_path, pki, server):
    port = f"-DCONFIG_SAMPLE_SERVER_PORT={server.coaps_port}"
    address = zephyr_qemu.TARGET.address_to_reach("127.0.0.1")
    image = build_sample(zephyr, tmp_path, "qemu_riscv32", pki, address, port)
    qemu = Child(zephyr_qemu.command(image), subprocess.DEVNULL)
    try:
        assert '256 bits from source "system"' in Console(qemu).wait_for("credited")
    finally:
        qemu.stop()


def test_twister_runs_every_scenario(zephyr, tmp_path, monkeypatch):
    # Twister starts the first pytest on the PATH, which must have qrig.
    folders = [*map(os.path.dirname, (sys.executable, zephyr.program[0])), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    monkeypatch.delenv("QRIG_SANITIZE")
    command = [*zephyr.program, "twister", "-p", "qemu_riscv32", "-T", PORT / "app", "-O", tmp_path]
    command += [f"--extra-args={name}={path}" for name, path in library_folders().items()]
    run_tool([*command, "--inline-logs"], seconds=1150, cwd=zephyr.top)
    cases = list(ET.parse(tmp_path / "twister_report.xml").iter("testcase"))
    assert len(cases) == 12
    assert not [case.attrib for case in cases if len(case)]


def test_a_client_certificate_and_a_pre_shared_key_over_ipv6(lab):
    matrix = PAIR | {"intermediates": 1, "client_sig": "same", "session": ["full", "psk"]}
    outcome = lab.run_boards(BOARDS, {"iterations": 2, "matrix": matrix}, {"bind": "::1"})
    found = {
        (s["status"], s["negotiated_session"], s["negotiated_client_sig"]) for s in outcome.samples
    }
    assert found == {("ok", "full", "ml-dsa-44"), ("ok", "psk", "")}
