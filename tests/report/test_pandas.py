import inspect
import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import qrig
from qrig.campaign.campaign_file import load_campaign
from support.paths import DATA, ROOT
from support.runs import about, handshake, made_up_run

EXAMPLE = ROOT / "results/example"
QUANTUM, CLASSICAL = handshake("ml-kem-512", "ml-dsa-44"), handshake("p256", "ecdsa-p256")
HYBRID = handshake("ml-kem-512", "ecdsa-p256")


@pytest.fixture(scope="module")
def samples():
    return qrig.load(EXAMPLE)


def test_several_runs_load_under_names_that_tell_them_apart(tmp_path):
    runs = [made_up_run(tmp_path / day / "run", {QUANTUM: about(100)}).path for day in "ab"]
    for loaded in (qrig.load(*runs), qrig.load(runs), qrig.load(tmp_path)):
        assert loaded.groupby(["run", "cell"]).size().to_dict() == {
            (name, QUANTUM.name): 20 for name in ("a/run", "b/run")
        }
    slim = qrig.load(runs, drop_empty=True)
    assert slim.notna().any().all()
    assert "instructions" in slim
    assert list(qrig.summarize(slim).run) == ["a/run", "b/run"]


@pytest.mark.parametrize("stored", sorted(DATA.glob("*/runs/*")), ids=lambda path: path.name)
def test_a_frame_is_summarised_as_its_folder_is(stored):
    pd.testing.assert_frame_equal(
        qrig.summarize(qrig.load(stored, drop_empty=True), drop_empty=True),
        qrig.summarize(stored, drop_empty=True).sort_values(
            "cell", kind="stable", ignore_index=True
        ),
        check_like=True,
    )


def test_filtered_rows_get_their_own_intervals(samples):
    chosen = samples.query("board == 'host' and kex == 'none' and profile == 'fast' and block < 3")
    (row,) = (
        qrig.summarize(chosen.sample(frac=1, random_state=1))
        .query("metric == 'time_us'")
        .itertuples()
    )
    means = chosen.groupby("boot").time_us.mean()
    assert (row.n, row.boots, row.origin) == (15, 3, "Board host (measured)")
    assert row.ci_high == pytest.approx(means.mean() + 4.302653 * means.sem())


def test_an_export_read_by_pandas_works_too(samples):
    qrig.export_csv(EXAMPLE, text := io.StringIO())
    read = pd.read_csv(io.StringIO(text.getvalue()))
    assert list(qrig.rank(read).cell) == list(qrig.rank(samples).cell)


def test_rank_judges_each_cell_against_the_cheapest(tmp_path):
    costs = {CLASSICAL: about(20_000), QUANTUM: about(10_000), HYBRID: about(10_100, 1)}
    costs[handshake("x25519", "ml-dsa-44")] = ["timeout"] * 20
    ranked = qrig.rank(made_up_run(tmp_path, costs).path)
    assert list(ranked.cell[:3]) == [QUANTUM.name, HYBRID.name, CLASSICAL.name]
    assert list(ranked.verdict) == ["lowest mean", "equivalent", "different", "no figure"]
    assert ranked.ratio_low[2] < ranked.ratio[2] == pytest.approx(2, abs=0.01)


def test_boards_and_repeated_runs_are_never_ranked_together(samples):
    twice = pd.concat([samples, samples.assign(run="again")]).query("kex == 'p256'")
    firsts = qrig.rank(twice).query("rank == 1")
    assert sorted(zip(firsts.run, firsts.metric, strict=True)) == [
        (run, metric) for run in ("again", "example") for metric in ("instructions", "time_us")
    ]


def test_plots_are_figures_of_the_chosen_rows(samples):
    chosen = samples.query("board == 'rv32' and profile == 'fast' and verify == True")
    figure = qrig.plot(chosen, metric="heap_peak")
    assert isinstance(figure, Figure)
    bars = [bar.get_width() for bar in figure.axes[0].patches]
    assert bars == pytest.approx(list(chosen.groupby("cell").heap_peak.mean()))
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert qrig.plot(EXAMPLE, "rv32-handshake-grid", width="8cm").get_figwidth() == 8 / 2.54


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="boot"), "lacks boot"),
        (lambda rows: rows[:0], "no rows"),
        (lambda rows: rows.drop(columns=["cell", "kex"]), "an iteration twice"),
        (lambda rows: rows.assign(time_us="slow"), "cannot be used"),
        (lambda rows: rows.time_us, "give the path"),
    ],
)
def test_a_frame_that_cannot_be_used_says_why(samples, change, message):
    with pytest.raises(qrig.InputError, match=message):
        qrig.rank(change(samples))


def test_a_campaign_can_be_a_dict():
    campaign = load_campaign(
        {"Iterations": np.int64(3), "matrix": {"kex": {"P-256"}}, "pool_sizes": range(16, 18)}
    )
    assert (campaign.name, campaign.iterations) == ("run", 3)
    assert campaign.as_table()["matrix"]["kex"] == ("p256",)
    for table, message in (
        ({"matrix": {1: 2}}, "unknown key '1'"),
        ({"boots": object()}, "give text"),
    ):
        with pytest.raises(qrig.InputError, match=message):
            qrig.run_campaign(table)


def arguments():
    for name in qrig.__all__:
        if name.islower() and name in dir(qrig):
            try:
                parameters = inspect.signature(getattr(qrig, name)).parameters
            except qrig.InputError:
                continue  # its workload has been removed
            yield from (
                (name, key) for key, p in parameters.items() if p.kind is not p.VAR_POSITIONAL
            )


@pytest.mark.parametrize(("name", "key"), list(arguments()))
def test_a_wrong_type_is_an_input_error(name, key):
    function = getattr(qrig, name)
    parameters = inspect.signature(function).parameters.values()
    needed = {
        p.name: EXAMPLE
        for p in parameters
        if p.default is p.empty and p.kind is not p.VAR_POSITIONAL
    }
    with pytest.raises(qrig.InputError, match="give "):
        function(**needed | {key: object()})
