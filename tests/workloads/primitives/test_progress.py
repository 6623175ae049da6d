"""What a run says that it has done."""

import pytest

import qrig
from support.lab import toml

pytestmark = [pytest.mark.builds, pytest.mark.usefixtures("blank_plots")]

CAMPAIGN = {
    "trials": "primitive",
    "iterations": 100_000,
    "boots": 2,
    "block_limit_s": 0.05,
    "matrix": {"algorithm": "ml-kem-512", "op": "keygen", "implementation": "wolfssl"},
}


def test_iterations_that_a_time_limit_waives_are_not_counted_as_samples(tmp_path):
    (campaign := tmp_path / "campaign.toml").write_text(toml(CAMPAIGN))
    seen = []
    run = qrig.run_campaign(campaign, boards="host", out=tmp_path / "run", on_progress=seen.append)
    samples = run.folder / "samples.jsonl"
    lines = samples.read_text().splitlines(keepends=True)
    assert str(seen[-1]).startswith(f"{len(lines):,}/{len(lines):,} samples")

    samples.write_text("".join(line for line in lines if '"block":0' in line))
    assert qrig.resume_run(run.folder, on_progress=seen.append).ok
    assert seen[-1].done == seen[-1].total == len(samples.read_text().splitlines())
