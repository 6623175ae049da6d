"""Folders in PQClean's layout."""

import shutil
from pathlib import Path

import pytest

from qrig.build import sources
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.cells import expand
from qrig.campaign.rig_file import load_rig
from support import cli

TOY = Path(__file__).with_name("toy_kem")


def test_a_scheme_that_comes_alone_gets_pqcleans_hashes(bench):
    assert cli.qrig("new", "benchmark", "toy", "--pqclean", TOY).returncode == 0
    planned = expand(load_campaign("toy/campaign.toml"), load_rig(None).select(["rv32"]))
    assert [cell.op for cell in planned] == ["keygen", "encaps", "decaps"]
    run, found = bench.run(benchmarks={"toy": {"pqclean": str(TOY)}})
    decaps = found["toy"].query("op == 'decaps'")
    assert run.ok
    assert list(found["toy"].status) == ["ok"] * 12
    sizes = decaps[["public_key_bytes", "secret_key_bytes", "ciphertext_bytes"]]
    assert sizes.drop_duplicates().to_numpy().tolist() == [[32, 48, 40]]


@pytest.mark.parametrize(
    ("sound", "broken"),
    [
        ("derive(ss, sk, ct);", "derive(ss, sk + 1, ct);"),
        ("both + 32, ct, 40", "both + 32, key, 8"),
    ],
    ids=["the secrets differ", "the ciphertext is ignored"],
)
def test_a_broken_scheme_has_no_valid_sample(bench, sound, broken):
    source = shutil.copytree(TOY, bench.folder / "toy") / "clean/kem.c"
    source.write_text(source.read_text().replace(sound, broken).replace("[72]", "[72] = {0}"))
    run, found = bench.run(benchmarks={"toy": {"pqclean": "toy/clean"}})
    assert (run.ok, set(found["toy"].status)) == (False, {"wrong-result"})


@pytest.mark.needs_workload("primitives")
def test_pqcleans_own_folders_cost_what_they_do_as_primitives(bench):
    from qrig.workloads.primitives.firmware import PQCLEAN

    tree = sources.fetch(PQCLEAN)
    benchmarks = {
        "kyber-512": {"pqclean": str(tree / "crypto_kem/kyber512")},
        "dilithium2": {"pqclean": str(tree / "crypto_sign/dilithium2")},
    }
    matrix = {
        "algorithm": list(benchmarks),
        "implementation": "pqclean",
        "op": ["decaps", "verify"],
    }
    run, found = bench.run(benchmarks=benchmarks, trials=["benchmark", "primitive"], matrix=matrix)
    theirs = [row for row in cli.exported(run.folder) if row["trial"] == "primitive"]
    assert run.ok
    for name, samples in found.items():
        (other, *_) = (row for row in theirs if row["algorithm"] == name)
        assert samples.instructions.mean() == pytest.approx(int(other["instructions"]), rel=0.02)
        assert set(samples.heap_peak) == {int(other["heap_peak"])}
    assert len(found) == 2
