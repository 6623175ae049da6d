"""mlkem-native and mldsa-native: their checks, their memory, and whose Keccak they run."""

from pathlib import Path

import pytest

from qrig.campaign import cells
from qrig.campaign.campaign_file import load_campaign
from qrig.core.contents import ImageContents
from qrig.report.description import describe
from qrig.report.profiles.notes import arithmetic_note
from qrig.workloads.primitives.algorithms import IMPLEMENTATIONS, PEERS
from qrig.workloads.primitives.sampler import checks
from support.reports import caveats, kinds
from support.settings import rig_of
from workloads.primitives.benches import agent_of, bench_of, chosen, image_of, measured
from workloads.primitives.primitive_runs import primitive, primitive_run

KEM = primitive("ml-kem-512", "keygen", "rv32", "mlkem-native")


@pytest.mark.builds
@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize("target", ["host", "rv32"])
def test_every_parameter_set_agrees_with_another_implementation(target: str, peer: str) -> None:
    against = {"mlkem-native": "liboqs's known answer", "mldsa-native": "cryptography's verifier"}
    names = IMPLEMENTATIONS[peer]
    with agent_of(target, peer, names[0], heap=1_000_000) as agent:
        found = [checks.check(chosen(agent, peer, name), "keygen") for name in names]
        assert found == [against[peer]] * 3
        agent.tell("close")
        assert agent.query("hello")["heap_live"] == "0"


@pytest.mark.builds
def test_a_signature_that_is_cut_short_is_refused() -> None:
    with bench_of("host", "mldsa-native", "ml-dsa-44") as bench:
        bench.run("keygen", "sign", "verify")
        bench.put(output=bench.get("output")[:-1])
        assert not bench.succeeds("verify")


@pytest.mark.builds
@pytest.mark.parametrize(("peer", "step"), [("mlkem-native", 1500), ("mldsa-native", 7000)])
def test_a_heap_that_runs_out_part_way_leaks_nothing(peer: str, step: int) -> None:
    name, statuses = IMPLEMENTATIONS[peer][0], []
    for heap in range(3 * step, 11 * step, step):
        with agent_of("host", peer, name, heap=heap) as agent:
            chosen(agent, peer, name)
            statuses.append(agent.ask("primitive", {"op": "keygen", "burst": 1}, 60)["status"])
            agent.tell("close")
            assert agent.query("hello")["heap_live"] == "0"
    assert list(dict.fromkeys(statuses)) == ["out-of-memory", "ok"]


@pytest.mark.builds
@pytest.mark.usefixtures("blank_plots")
def test_they_run_beside_wolfssl_on_the_least_stack(tmp_path: Path) -> None:
    matrix = {
        "algorithm": ["ml-kem-1024", "ml-dsa-87"],
        "op": ["decaps", "sign", "verify"],
        "implementation": ["wolfssl", *PEERS],
    }
    outcome = measured(tmp_path, {"target": "rv32", "stack": 4096}, matrix, iterations=1, boots=1)
    assert outcome.run.ok
    theirs = {s["op"]: s for s in outcome.samples if s["implementation"] in PEERS}
    assert {op: sample["status"] for op, sample in theirs.items()} == {
        "decaps": "ok",
        "sign": "does-not-fit",
        "verify": "ok",
    }
    assert "exhausts the heap" in theirs["sign"]["error"]
    # ML-DSA-87's matrix has 8 by 7 polynomials of 1,024 bytes.
    assert int(theirs["verify"]["heap_peak"]) > 8 * 7 * 1024
    assert set(outcome.manifest["libraries"]) == {"wolfssl", *PEERS}


@pytest.mark.builds
@pytest.mark.parametrize("profile", ["fast", "stock"])
def test_the_image_holds_the_keccak_that_its_label_names(profile: str) -> None:
    image = image_of("rv32", "mlkem-native", profile=profile).build().read_bytes()
    is_said_to_be_ours = "qrig's Keccak" in describe(KEM.but(profile=profile)).contender
    assert (b"runtime/crypto/sha3.c" in image) == is_said_to_be_ours == (profile == "fast")


@pytest.mark.parametrize(
    ("changes", "keccak"),
    [
        ({}, " with qrig's Keccak"),
        ({"target": "zephyr-qemu"}, " with qrig's Keccak"),
        ({"profile": "mine", "base_profile": "fast"}, " with qrig's Keccak"),
        ({"profile": "paper"}, " with wolfSSL's Keccak"),
        ({"target": "host"}, " with wolfSSL's Keccak"),
        ({"target": "zephyr"}, " with qrig's Keccak if RV32 or else wolfSSL's"),
        ({"profile": "original"}, ""),
    ],
)
def test_labels_say_whose_keccak_ran(changes: dict[str, str], keccak: str) -> None:
    cell = KEM.but(**changes)
    said, image = describe(cell), ImageContents.of(cell, per_config=False)
    assert said.contender == f"ML-KEM-512 (mlkem-native{keccak})"
    assert said.holdings(image) == f"Primitives: mlkem-native{keccak}"


@pytest.mark.parametrize(("board", "differs"), [("rv32", True), ("host", False)])
def test_a_caveat_says_when_profiles_differ_in_keccak(
    tmp_path: Path, board: str, differs: bool
) -> None:
    cell = KEM.but(board=board, target=board)
    run = primitive_run(tmp_path, {cell: [500] * 5, cell.but(profile="stock"): [550] * 5})
    assert ("keccak-by-profile" in kinds(caveats(run))) == differs


def test_their_arithmetic_is_never_called_ours() -> None:
    assert arithmetic_note([KEM]) == ""
    note = arithmetic_note([KEM, KEM.but(implementation="tuned")])
    assert note.endswith("holds only for “wolfSSL with qrig's arithmetic”.")
    assert "native" not in note


def test_the_campaign_gives_each_peer_a_rival_on_the_same_keccak() -> None:
    planned = set(cells.expand(load_campaign("peers"), rig_of()))
    theirs = [cell for cell in planned if cell.implementation in PEERS]
    assert {cell.implementation for cell in theirs} == set(PEERS)
    for cell in theirs:
        assert cell.but(implementation="tuned" if cell.profile == "fast" else "wolfssl") in planned
