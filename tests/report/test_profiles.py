"""What the report says of a campaign's own profiles."""

import numpy as np
import pytest

from qrig.build import sources
from qrig.report.profiles.comparison import pairs
from qrig.report.profiles.notes import description
from qrig.report.results import load_results
from qrig.stats.verdicts import Verdict
from support.reports import data_of, exhibits, patching
from support.runs import handshake, made_up_run

STOCK = handshake("p256", "ecdsa-p256", "stock")
MINE = STOCK.but(profile="mine", base_profile="stock")


def test_qrigs_own_patches_are_not_the_users(tmp_path):
    manifest = made_up_run(tmp_path, {MINE: [1]}).manifest
    manifest.profiles = {"mine": patching(sources.LIBCOAP)}
    assert len(manifest.profiles["mine"].libraries["libcoap"].patches) > 1
    assert " patched by faster (" in description(manifest, "mine")


@pytest.mark.parametrize(("cost", "verdict"), [(2500, "equivalent"), (1500, "cheaper")])
def test_waits_for_a_processor_decide_no_verdict(tmp_path, cost, verdict):
    chance = np.random.default_rng(1)

    def samples(time_us, wait_us):
        waits = [wait_us * (at % 2) for at in range(100)]
        return [{"time_us": chance.normal(time_us, 9) + w, "cpu_wait_us": w} for w in waits]

    run = made_up_run(tmp_path, {STOCK: samples(2500, 0), MINE: samples(cost, 4000)})
    run.manifest.boards["rv32"].cost = "time_us"
    results = load_results(run)
    ((pair,),) = pairs(results, "rv32").values()
    assert (pair.measured.verdict, pair.measured.sign) == (Verdict.DIFFERENT, 1)
    (exhibit,) = exhibits(results, "profiles")
    verdicts = data_of(exhibit.findings, "profile")["verdicts"]
    assert verdicts == {f"{verdict} without the waits for a processor": 1}
