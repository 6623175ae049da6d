import os
import random
import signal

import numpy as np
import pytest

from qrig.tools.assess import wording
from qrig.tools.assess.assessing import Options, assess
from qrig.tools.assess.combination import combine, judge
from qrig.tools.assess.estimation import estimate
from qrig.tools.assess.profile import describe
from qrig.tools.assess.result import Assessment
from support.cli import children_of

pytest.importorskip("sp800_90b", reason="run `make estimators`")

DATA = random.Random(1).randbytes(10_000)


def codes(assessment):
    return [caveat.code for caveat in assessment.caveats]


def test_the_system_pool_is_called_hashed_and_a_short_read_is_told(tmp_path):
    asked = []

    def read_raw(*request):
        asked.append(request)
        return DATA

    assessment, folder = assess("system", Options(), read_raw=read_raw, out=tmp_path)

    assert asked == [("system", 1_000_000)]
    assert codes(assessment) == [
        *("conditioning", "too-little-data", "source-ended", "not-a-validation")
    ]
    assert "The system pool&#39;s output is hashed" in (folder / "report.html").read_text()
    assert Assessment.model_validate_json((folder / "assessment.json").read_text()) == assessment
    # The default claim is shown, but only a given one fails the command.
    assert (assessment.claim.bits, assessment.claim.met) == (7, False)
    assert not assessment.has_failed


def test_a_stuck_source_has_no_entropy(tmp_path):
    assessment, _ = assess(
        "device:stuck", Options(claim=0.1), read_raw=lambda _, count: b"U" * count, out=tmp_path
    )
    assert wording.headline(assessment) == "Min-entropy estimate: 0.0000 bits a byte"
    assert codes(assessment) == ["conditioning", "constant", "not-a-validation"]
    assert assessment.has_failed


def test_an_estimator_that_runs_out_of_time_leaves_only_a_bound(tmp_path):
    others = set(children_of(os.getpid()))

    def freeze_the_child(step, number, total):
        if number == 2:
            (child,) = set(children_of(os.getpid())) - others
            os.kill(child, signal.SIGSTOP)

    assessment, folder = assess(
        "device:noise",
        Options(seconds_a_step=4),
        read_raw=lambda *_: random.Random(1).randbytes(100_000),
        out=tmp_path,
        on_step=freeze_the_child,
    )

    assert (assessment.entropy.min_entropy, assessment.entropy.h_original) == (None, None)
    shown_bound = float(wording.headline(assessment).partition("would be ")[2].split()[0])
    assert 6 < assessment.entropy.at_most <= shown_bound
    assert "estimator-failed" in codes(assessment)
    assert assessment.has_failed
    assert "No estimate" in (folder / "report.html").read_text()
    assert set(children_of(os.getpid())) == others


def test_a_crash_costs_one_step_and_the_estimate():
    others = set(children_of(os.getpid()))

    def kill_the_child(step, number, total):
        if number == 2:
            (child,) = set(children_of(os.getpid())) - others
            os.kill(child, signal.SIGKILL)

    estimates = estimate(
        bytes(random.Random(2).choices(range(4), k=40_000)), 2, on_step=kill_the_child
    )
    entropy = combine(estimates, 2, is_constant=False)

    (failed,) = [each for each in estimates if each.status != "ok"]
    assert "ended by signal 9" in failed.detail
    assert entropy.min_entropy is None
    assert judge(entropy, entropy.at_most / 2, 2).met is None
    assert judge(entropy, 2, 2).met is False


def test_a_figure_is_never_rounded_up_to_the_claim():
    assert wording.figure(6.99999) == "6.9999"
    assert wording.figure(7.0) == "7.0000"


def test_the_profile_shows_an_echo_and_a_step():
    noise = np.random.default_rng(3).integers(0, 64, 100_005, dtype=np.uint8)
    echoing = noise[5:] + noise[:-5]
    profile = describe(echoing.tobytes(), 8)
    assert profile.autocorrelation[:6] == pytest.approx([0, 0, 0, 0, 0.5, 0], abs=0.02)
    assert profile.histogram[63] == np.count_nonzero(echoing == 63)

    echoing[50_000:] = 200
    profile = describe(echoing.tobytes(), 8)
    assert profile.block_means == pytest.approx([63] * 50 + [200] * 50, abs=5)
    assert profile.block_commonest_shares == pytest.approx([0] * 50 + [1] * 50, abs=0.05)
