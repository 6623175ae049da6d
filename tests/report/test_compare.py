import numpy as np
import pytest

import qrig as api
from support.cli import qrig
from support.runs import about, edit_manifest, handshake, made_up_run, pool_cells
from support.synthetic import skewed

QUANTUM, CLASSICAL = handshake("ml-kem-512", "ml-dsa-44"), handshake("p256", "ecdsa-p256")


@pytest.fixture
def noisy():
    chance = np.random.default_rng(1)
    return lambda median=1000, **design: skewed(chance, median=median, **design).values.tolist()


@pytest.fixture
def runs(tmp_path):
    def make(base, new, **of_new):
        return made_up_run(tmp_path / "base", base).path, made_up_run(
            tmp_path / "new", new, **of_new
        ).path

    return make


def test_a_slowdown_fails_the_gate_in_every_view(runs, noisy, tmp_path):
    pair = runs({QUANTUM: noisy(), CLASSICAL: noisy()}, {QUANTUM: noisy(1100), CLASSICAL: noisy()})
    files = tmp_path / "c.md", tmp_path / "c.html"
    done = qrig("compare", *pair, "--fail-above", "5%", "--markdown", files[0], "--html", files[1])
    assert done.returncode == 1
    for text in (done.stdout, *(file.read_text() for file in files)):
        assert "Regression: 1 cell credibly more than 5% worse" in text
        assert f"{QUANTUM.name}: instructions is up by" in text
        assert "1 worse, 1 equivalent within 5%" in text
        assert "Board rv32 (emulated)" in text
    assert api.compare(*pair).ok
    assert api.compare(*pair, fail_above=15).ok
    assert api.compare(*reversed(pair), fail_above=0).ok
    assert api.compare(*pair).table().ratio[0] == pytest.approx(1.1, abs=0.02)


@pytest.mark.parametrize(("failures", "passes"), [(1, True), (15, False), (100, False)])
def test_more_failures_fail_the_gate(runs, noisy, failures, passes):
    new = ["timeout"] * failures + noisy()[failures:]
    found = api.compare(*runs({QUANTUM: noisy()}, {QUANTUM: new}), fail_above=5)
    assert found.ok is passes
    assert passes or f"fails more often, {failures} of 100 against 0 of 100" in found.markdown()


def test_a_cell_that_stopped_working_fails_however_few_its_samples(runs):
    assert not api.compare(*runs({QUANTUM: [5]}, {QUANTUM: ["crash"]}), fail_above=5).ok


def test_one_sample_decides_nothing_and_says_so(runs):
    found = api.compare(*runs({QUANTUM: [5]}, {QUANTUM: [50]}), fail_above=5)
    (row,) = found.table().itertuples()
    assert (found.ok, row.verdict, row.more_samples) == (False, "not enough data", 9)
    assert "too little data, with 1 valid" in found.html()


@pytest.mark.parametrize(
    ("samples", "boots", "why"),
    [
        (None, 5, "missing from the new run"),
        ([], 5, "missing from the new run"),
        ([50_000, 51_000, 49_000], 1, "too little data, with 3 valid against the base's 100"),
        ([30_000, 70_000], 100, "too little data, with 2 valid against the base's 100"),
    ],
)
def test_a_gate_that_could_not_check_a_cell_does_not_pass(runs, noisy, samples, boots, why):
    new = {CLASSICAL: noisy()} | ({} if samples is None else {QUANTUM: samples})
    pair = runs({QUANTUM: noisy(), CLASSICAL: noisy()}, new, boots=boots)
    found = api.compare(*pair, fail_above=5)
    assert (found.ok, found.regressions, len(found.unchecked)) == (False, (), 1)
    assert f"{QUANTUM.name}: {why}" in found.markdown()
    assert "Passed" not in found.markdown()
    assert api.compare(*pair, fail_above=5, only="p256").ok
    assert api.compare(*pair).ok


def test_a_metric_that_was_lost_is_unchecked_and_one_that_does_not_apply_is_not(runs):
    (pool,), with_heap = pool_cells(1), [{"instructions": 1, "heap_peak": 9}] * 5
    base = {QUANTUM: with_heap, CLASSICAL: with_heap, pool: [1] * 5}
    done = qrig(
        "compare", *runs(base, base | {QUANTUM: [1] * 5}), "--fail-above=5", "--metric=heap"
    )
    assert (done.returncode, "could not check 1 cell," in done.stdout) == (1, True)
    assert f"{QUANTUM.name}: only one of the runs has heap_peak" in done.stdout


def test_one_wrong_result_fails_the_gate(runs, noisy):
    pair = runs({QUANTUM: noisy()}, {QUANTUM: ["bad-entropy", *noisy()[1:]]})
    (regression,) = api.compare(*pair, fail_above=5).regressions
    assert "gave 1 wrong result: bad-entropy" in regression


def sized_run(folder, flash, ram, heap):
    run = made_up_run(folder, {QUANTUM: [100] * 10, CLASSICAL: [100] * 10}, heap_peak=heap)
    image = run.manifest.boards["rv32"].images["fast"]
    image.flash_bytes, image.ram_bytes = flash, ram
    run.save_manifest()
    return run.path


def test_changes_in_memory_are_shown_and_can_be_the_metric(tmp_path):
    base = sized_run(tmp_path / "base", 200_000, 30_000, 0)
    new = sized_run(tmp_path / "new", 258_000, 29_000, 512)
    found = api.compare(base, new, fail_above=5)
    assert found.ok
    for text in (found.markdown(), found.html()):
        assert (
            "flash +58,000 bytes (+29.0%), static RAM −1,000 bytes (−3.3%), heap in use +5" in text
        )
        assert text.count("258,000") == 1
    assert list(found.table().new_flash_bytes) == [258_000] * 2

    flash, ram, heap = (
        api.compare(base, new, fail_above=5, metric=m) for m in ("flash", "RAM", "heap")
    )
    assert flash.regressions[0].endswith("flash_bytes is up by +29.00%")
    assert ram.ok
    assert heap.regressions[0].endswith("heap_peak is up from nothing")
    assert "flash none, static RAM none" in api.compare(base, base).markdown()


def test_constant_counts_are_judged_exactly(runs):
    base, new = ({QUANTUM: [100] * 10, CLASSICAL: [each] * 10} for each in (100, 101))
    found = api.compare(*runs(base, new), fail_above=0)
    assert list(found.table().verdict) == ["equivalent", "different"]
    assert list(found.table().regression) == [False, True]


def test_another_metric(runs):
    costs = {QUANTUM: [100] * 10}
    base, new = runs(costs, costs, heap_peak=2000)
    with pytest.raises(api.InputError, match="no cell has heap_peak in both"):
        api.compare(base, new, metric="heap-peak")
    lean = made_up_run(base.parent / "lean", costs, heap_peak=1000).path
    (regression,) = api.compare(lean, new, metric="heap_peak", fail_above=5).regressions
    assert regression.endswith("heap_peak is up by +100.00%")


def log(path, values):
    facts = "board,esp32", "transport,coaps", "key_exchange,ML-KEM-512", "signature,ML-DSA-44"
    lines = ["[BENCH_START]", *(f"[BENCH_META] {fact}" for fact in facts)]
    lines += [f"[BENCH] dtls_handshake_plus_first_req,49,{i},{v:.0f}" for i, v in enumerate(values)]
    path.with_suffix(".log").write_text("\n".join([*lines, "[BENCH_END]", ""]))
    return api.import_run(path.with_suffix(".log"), path)


def test_imported_logs_are_judged_with_a_warning(tmp_path, noisy):
    base, same, slow = (
        log(tmp_path / name, noisy(median, sizes=(100,), correlation=0.4))
        for name, median in (("base", 2e5), ("same", 2e5), ("slow", 2.2e5))
    )
    assert api.compare(base, same, fail_above=5).ok
    done = qrig("compare", base, slow, "--fail-above", 5)
    assert done.returncode == 1
    assert "Boot-to-boot variation is unmeasured" in done.stdout
    assert "handshake with its first request" in done.stdout


def test_our_handshake_meets_an_imported_one_at_the_first_response(tmp_path):
    header = "board,target,trial,kex,sig,profile,status,time_us,first_response_time_us\n"
    row = "left,zephyr,handshake,ml-kem-512,ml-dsa-44,paper,ok,150,200\n"
    (tmp_path / "ours.csv").write_text(header + row * 9)
    ours = api.import_run(tmp_path / "ours.csv", tmp_path / "ours")
    (found,) = api.compare(log(tmp_path / "log", [200] * 9), ours).table().itertuples()
    assert (found.metric, found.ratio) == ("first_response_time_us", 1)


@pytest.mark.parametrize("board", ["rv32", "other"])
def test_unlike_targets_are_refused(runs, board):
    done = qrig("compare", *runs({QUANTUM: [1]}, {QUANTUM.but(board=board, target="host"): [1]}))
    assert (done.returncode, "unlike targets" in done.stderr) == (2, True)


def test_differences_and_missing_cells_are_listed(runs, noisy):
    added, never_run = pool_cells(2)
    base = {QUANTUM: noisy(), CLASSICAL: noisy(), never_run: noisy()}
    new = {QUANTUM: noisy(), added: noisy(), never_run: []}
    text = api.compare(*runs(base, new, machine="another")).markdown()
    assert f"new run (2)</summary>\n\n- {CLASSICAL.name}\n- {never_run.name}" in text
    assert f"base run (1)</summary>\n\n- {added.name}" in text
    assert "| machine | none | another |" in text
    assert "New: This run is incomplete" in text


def test_one_profile_against_another(tmp_path, noisy):
    run = made_up_run(tmp_path, {QUANTUM: noisy(500), QUANTUM.but(profile="paper"): noisy()})
    found = api.compare(run.path, run.path, base_only="paper", new_only="fast")
    assert list(found.table().ratio) == [pytest.approx(0.5, abs=0.02)]
    assert "fast against paper profile" in found.markdown()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fail_above": -1}, "--fail-above: give a percentage"),
        ({"fail_above": float("nan")}, "--fail-above: give a percentage"),
        ({"metric": "heep_peak"}, "Did you mean 'heap_peak'"),
        ({"only": "x25519"}, "matches no cell"),
        ({"base_only": "nothing"}, "matches no cell"),
    ],
)
def test_bad_input(runs, options, message):
    costs = {QUANTUM: [1], CLASSICAL: [1]}
    with pytest.raises(api.InputError, match=message):
        api.compare(*runs(costs, costs), **options)


def test_one_configuration_can_be_set_against_another(tmp_path):
    run = made_up_run(tmp_path, {QUANTUM: about(10_000), CLASSICAL: about(20_000)}).path
    found = api.compare(run, run, base_only="p256", new_only="ml-kem-512")
    (row,) = found.table().itertuples()
    assert (row.base_cell, row.new_cell) == (CLASSICAL.name, QUANTUM.name)
    assert row.ratio == pytest.approx(0.5, abs=0.01)
    assert "ML-DSA-44, verified against P-256" in found._repr_html_()


@pytest.mark.parametrize(
    ("image", "words"),
    [
        ({"compiler": "gcc 14", "code_sha256": "b"}, "It differs in compiler."),
        ({"code_sha256": "b"}, "own sources or patches have changed"),
        ({}, "its code is the same"),
    ],
)
def test_other_builds_are_explained_in_words(tmp_path, image, words):
    def built(**fields):
        return lambda boards: vars(boards["rv32"].images["fast"]).update(fields)

    base = made_up_run(tmp_path / "base", {QUANTUM: about(10_000)})
    new = made_up_run(tmp_path / "new", {QUANTUM: about(10_000)}, negotiated_cipher="aes-128-gcm")
    edit_manifest(base, boards=built(code_sha256="a"), campaign=lambda table: table.pop("mtu"))
    edit_manifest(new, boards=built(**{"code_sha256": "a", "build_id": "f" * 16} | image))
    said = qrig("compare", base.path, new.path).stdout
    assert words in said
    assert not any(each in said for each in ("f" * 8, "mtu", "negotiated_cipher"))
