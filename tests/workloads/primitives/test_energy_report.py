"""What the report says of energy."""

import pytest

import qrig
from qrig.report.published import studies
from qrig.store.run_folder import open_run
from qrig.workloads.primitives import report
from support.meter import KYBER, VOLTS, operations, readings, write_run, write_trace
from support.reports import exhibits, rows_in
from support.runs import handshake, made_up_run


def shown(folder):
    return {each.topic: each for each in exhibits(open_run(folder)) if each.kind.endswith("energy")}


def means(row):
    return [float(field.split()[0]) for field in row[1:4]]


@pytest.mark.parametrize(
    ("settings", "watts", "basis"),
    [
        ({}, 0.792, "3.3 V × 240 mA, the ESP32 study's figures"),
        ({"voltage_v": 5, "current_ma": 600}, 3, "5 V × 600 mA, from the rig file"),
        ({"current_ma": 100}, 0.33, "3.3 V × 100 mA, with the ESP32 study's voltage_v"),
    ],
)
def test_the_estimate_is_time_by_voltage_by_current(tmp_path, settings, watts, basis):
    found = shown(write_run(tmp_path, operations(), settings=settings))
    [row] = rows_in(found["estimated"])
    assert means(row) == pytest.approx([3 * watts, 4 * watts, 5 * watts])
    assert "estimated" in found["estimated"].table.caption
    assert basis in found["estimated"].table.note
    assert not found["assumed"].findings


def test_the_estimates_interval_is_the_times(tmp_path):
    run = write_run(tmp_path, operations(boots=5, spread=1))
    time = qrig.summarize(run).query("op == 'keygen' and metric == 'time_us'").iloc[0]
    reach = float(rows_in(shown(run)["estimated"])[0][1].partition("±")[2])
    assert reach == pytest.approx((time.ci_high - time["mean"]) * 0.792e-3, abs=1e-3)


def test_an_esp32s_draw_on_a_linux_board_is_said_wherever_it_is_used(tmp_path):
    found = shown(write_run(tmp_path / "bare", operations(), target="host"))
    [warning] = found["assumed"].findings
    assert (warning.kind, warning.data["keys"]) == ("borrowed-draw", ["voltage_v", "current_ma"])
    assert all(warning.text in found[topic].table.note for topic in ("estimated", "lattice-esp32"))
    settings = {"voltage_v": 5, "current_ma": 600}
    given = write_run(tmp_path / "given", operations(), target="host", settings=settings)
    assert not shown(given)["assumed"].findings


@pytest.mark.parametrize(
    ("target", "cost", "reason"),
    [("rv32", "instructions", "counts instructions"), ("simulated", "time_us", "no hardware's")],
)
def test_no_estimate_without_real_times(tmp_path, target, cost, reason):
    found = shown(write_run(tmp_path, operations(), target=target, cost=cost))
    assert list(found) == ["assumed"]
    assert reason in rows_in(found["assumed"])[0][1]


def test_a_run_without_primitives_has_no_energy_section(tmp_path):
    assert not shown(made_up_run(tmp_path, {handshake("p256", "ecdsa-p256"): [1, 2]}).path)


def test_published_figures_stand_beside_what_their_own_times_give(tmp_path):
    done = operations(
        {**KYBER, ("dilithium2", "sign"): (0.01, 0.1), ("lightsaber", "keygen"): (1, 1)}
    )
    exhibit = shown(write_run(tmp_path, done))["lattice-esp32"]
    assert [[row[2], *row[4:6]] for row in rows_in(exhibit)] == [
        ["7.60 to 10.6", "13.4", "2.38 to 3.96"],
        ["27.6", "38.6", "7.92"],
    ]
    assert "published" in exhibit.table.caption
    assert "Of the 5 that its text states, 5 do not follow" in exhibit.table.note
    (figures,) = studies(report.__name__)["lattice-esp32"].tables[exhibit.kind].rows.values()
    assert len(figures) == 5
    for figure in figures:
        stated, time_ms, derived = figure.stated
        by_formula = float(time_ms) * 3.3 * 0.240 / figure.parts
        assert float(derived) == pytest.approx(by_formula, abs=0.05)
        ends = [float(end) for end in stated.split(" to ")]
        assert not 0.98 * min(ends) <= by_formula <= 1.02 * max(ends)


def test_samples_too_short_for_the_meter_are_counted_and_their_bias_is_flagged(tmp_path):
    costs = {("falcon-512", "keygen"): (0.01, 0.1), ("falcon-512", "sign"): (7e-4, 0.1)}
    done = operations({**costs, ("falcon-512", "verify"): (3e-4, 0.1)}, spread=1)
    run = write_run(tmp_path / "run", done)
    trace = write_trace(tmp_path / "<b>.csv", readings(done))
    report = qrig.import_energy(run, trace, volts=VOLTS).read_text()
    short = sum(each.sample["time_us"] < 1000 for each in done if not each.is_warmup)
    [[_, keygen, sign, verify, power, samples, too_short]] = rows_in(shown(run)["measured"])
    assert ("‡" in keygen, "‡" in sign, verify) == (False, True, "too short")
    assert (power, samples, too_short) == ("330.0", f"{36 - short} of 36", str(short))
    assert f"{short} were too short" in report
    assert "&lt;b&gt;.csv" in report


def test_an_export_with_energy_can_be_imported_and_compared(tmp_path):
    done = operations(spread=1)
    run = write_run(tmp_path / "run", done)
    qrig.import_energy(run, write_trace(tmp_path / "trace.csv", readings(done)), volts=VOLTS)
    with (tmp_path / "export.csv").open("w") as out:
        qrig.export_csv(run, out)
    again = qrig.import_run(tmp_path / "export.csv", tmp_path / "again")
    assert qrig.load(again).energy_uj.tolist() == qrig.load(run).energy_uj.tolist()
    assert rows_in(shown(again)["measured"]) == rows_in(shown(run)["measured"])
    assert "mJ" in qrig.compare(run, again, metric="energy_uj").markdown()
