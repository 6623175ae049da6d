"""Reading meters' files, and what is stored of them."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import qrig
from qrig.tools.energy import trace_file
from support import cli
from support.meter import (
    IDLE_AMPS,
    KYBER,
    VOLTS,
    operations,
    readings,
    write_run,
    write_trace,
)
from support.reports import data_of, exhibits

DONE = operations()
READ = readings(DONE, drift=2e-4)
PROFILER = "Timestamp(ms),Current(uA),D0-D7"


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    """Its plots take most of a second. The command's test has one."""
    monkeypatch.setattr("qrig.tools.energy.api.write_report", lambda folder: None)


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "run", DONE, settings={"voltage_v": VOLTS})


@pytest.fixture
def trace(tmp_path):
    return write_trace(tmp_path / "trace.csv", READ)


def truth(done=DONE):
    return np.array([each.energy_uj for each in done if not each.is_warmup])


def energies(run):
    return qrig.load(run).energy_uj.to_numpy()


def traces(run):
    return json.loads((run / "energy.json").read_text())["traces"]


def test_the_command_puts_energy_in_the_export_the_summary_and_the_report(run, trace):
    before = (run / "samples.jsonl").read_bytes()
    done = cli.qrig("energy", run, trace)
    assert (done.returncode, done.stdout) == (0, f"{run / 'report.html'}\n")
    assert "42 of its 42 pulses are operations of boots 1, 2, and give 36 samples" in done.stderr
    assert [float(row["energy_uj"]) for row in cli.exported(run)] == pytest.approx(truth(), 1e-3)
    summary = cli.rows((run / "summary.csv").read_text())
    means = {row["op"]: float(row["mean"]) for row in summary if row["metric"] == "energy_uj"}
    assert means == pytest.approx({"keygen": 594, "encaps": 924, "decaps": 1320}, 1e-3)
    assert (run / "samples.jsonl").read_bytes() == before
    assert (run / "report.html").stat().st_mtime >= (run / "energy.json").stat().st_mtime


@pytest.mark.needs_workload("primitives")
def test_the_report_says_what_the_board_drew_between_pulses(run, trace):
    qrig.import_energy(run, trace)
    (shown,) = exhibits(run, "energy", topic="measured")
    idle_mw = 1e3 * IDLE_AMPS * VOLTS
    assert data_of(shown.findings, "trace")["trace"].quiet_mw == pytest.approx(idle_mw, abs=0.5)


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        (PROFILER, "{ms:.2f},{ua:.3f},00{m}00001", {"marker": "D2"}),
        (PROFILER, "{ms:.2f},{ua:.3f},{m}00001", {"marker": "d2"}),
        (f"{PROFILER},D0,D1", "{ms:.2f},{ua:.3f},-{m}------,-,{m}", {"marker": "D1"}),
        (
            "# time,JS220-001234.i,JS220-001234.v,JS220-001234.0",
            "{s:.7f},{a},3.3,{m}",
            {"marker": "JS220-001234.0"},
        ),
        (
            "Timestamp (S),Arc Main Current (A),Arc Main Voltage (V),Arc GPI1",
            "{s:.7f},{a},3.3,{m}",
            {},
        ),
        ("Bench 3\n\nTIME [ms];Power [W];Trigger;", "{ms:.4f};{w:.5f};{level};", {}),
        ("t_ms\tI_µA\tvoltage_mV\tmarker", "{ms:.4f}\t{ua:.0f}\t3300\t{m}", {}),
        (
            "clock,ch1,ch2",
            "{ms:.4f},{w},{level}",
            {"time": "clock", "time_unit": "ms", "power": "ch1", "power_unit": "W"}
            | {"marker": "ch2", "threshold": 1.6},
        ),
    ],
)
def test_meters_formats_give_the_true_energy(run, tmp_path, header, row, options):
    qrig.import_energy(run, write_trace(tmp_path / "t.csv", READ, header, row), **options)
    assert energies(run) == pytest.approx(truth(), 1e-3)


def test_an_otii_has_its_marker_in_a_file_of_changes(run, tmp_path):
    header = '"Timestamp","Value"'
    power = write_trace(tmp_path / "Main power - Ace.csv", READ, header, "{s:.7f},{w}")
    changes = np.r_[0, 1 + np.flatnonzero(np.diff(READ[2]))]
    marker = [column[changes] for column in READ]
    marker = write_trace(tmp_path / "GPI 1 - Ace.csv", marker, header, "{s:.7f},{m}")
    with pytest.raises(qrig.InputError, match="--marker-file"):
        qrig.import_energy(run, power)
    qrig.import_energy(run, power, marker_file=marker)
    assert energies(run) == pytest.approx(truth(), 1e-3)


def averaged_readings(period_us, window):
    """Each is the mean of the `window` of microseconds around its time."""
    seconds, amps, marker = readings(DONE, period=1e-6, drift=1.2345e-4)
    rows, charge = np.arange(300, len(amps) - 300, period_us), np.r_[0, np.cumsum(amps)]
    means = (charge[rows + window[1]] - charge[rows + window[0]]) / np.ptp(window)
    return seconds[rows], means, marker[rows]


WINDOWS = [(0, 1), (-249, 1), (-125, 125), (0, 250)]


@pytest.mark.parametrize("window", WINDOWS)
def test_a_meter_that_averages_brings_no_idle_draw_in(run, tmp_path, window):
    trace = write_trace(tmp_path / "trace.csv", averaged_readings(250, window))
    qrig.import_energy(run, trace, volts=VOLTS)
    assert energies(run) == pytest.approx(truth(), 1e-4)


@pytest.mark.parametrize(
    ("power_us", "window", "marker_us"),
    [*((250, window, None) for window in WINDOWS), (250, (0, 1), 250), (50, (0, 1), 250)],
)
def test_a_marker_in_a_file_of_its_own_brings_no_idle_draw_in(
    run, tmp_path, power_us, window, marker_us
):
    read = averaged_readings(power_us, window)
    power = write_trace(tmp_path / "power.csv", read, "time (s),power (W)", "{s:.7f},{w}")
    seconds, amps, marker = readings(DONE, period=1e-6, drift=1.2345e-4)
    changes = np.r_[0, 1 + np.flatnonzero(np.diff(marker))]
    rows = np.arange(7, len(amps), marker_us) if marker_us else changes
    read = seconds[rows], amps[rows], marker[rows]
    edges = write_trace(tmp_path / "marker.csv", read, "time (s),marker", "{s:.7f},{m}")
    qrig.import_energy(run, power, marker_file=edges)
    assert energies(run) == pytest.approx(truth(), 1e-4)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\n,,\n").encode(),
        lambda text: text.replace(",1\n", ",TRUE\n").replace(",0\n", ",FALSE\n").encode(),
        lambda text: text.encode()[:-19],
    ],
)
def test_however_it_was_saved(run, trace, save):
    trace.write_bytes(save(trace.read_text()))
    qrig.import_energy(run, trace)
    assert energies(run) == pytest.approx(truth(), 1e-3)


def test_pieces_join_without_a_seam(run, trace, monkeypatch):
    qrig.import_energy(run, trace)
    whole = energies(run)
    monkeypatch.setattr(trace_file, "_ROWS_AT_A_TIME", 37)
    qrig.import_energy(run, trace)
    assert energies(run) == pytest.approx(whole, 1e-6)


def test_a_software_logger_may_read_at_uneven_times(run, tmp_path):
    fine = readings(DONE, period=1e-5)
    rows = np.cumsum(np.random.default_rng(0).integers(5, 20, len(fine[0])))
    uneven = [column[rows[rows < len(column)]] for column in fine]
    qrig.import_energy(run, write_trace(tmp_path / "t.csv", uneven))
    assert energies(run) == pytest.approx(truth(), 1e-3)


def test_a_varying_draw_is_integrated(run, tmp_path):
    seconds, _, marker = readings(DONE)
    qrig.import_energy(run, write_trace(tmp_path / "t.csv", (seconds, 1 + seconds, marker)))
    timed = [each for each in DONE if not each.is_warmup]
    expected = [(1 + (o.rise + o.fall) / 2) * VOLTS * o.sample["time_us"] for o in timed]
    assert energies(run) == pytest.approx(expected, 2e-4)


@pytest.mark.parametrize(
    ("header", "row", "options", "message"),
    [
        ("time,current (A),marker", "{s},{a},{m}", {}, "Give --time-unit"),
        ("time (s),current,marker", "{s},{a},{m}", {}, "Give --current-unit"),
        ("time (s),current (mAh),marker", "{s},{a},{m}", {}, "not a unit of current"),
        ("time (s),current (A),marker", "{s},{a},{m}", {"current_unit": "mA"}, "contradicts"),
        ("time (ms),current (A),marker", "{s},{a},{m}", {}, "check --marker and the time's unit"),
        ("time (s),current (A),GPI1,GPI2", "{s},{a},{m},0", {}, "Name one with --marker"),
        (PROFILER, "{ms},{ua},{m}0000000", {}, "as in --marker D0"),
        (PROFILER, "{ms},{ua},{m}0000000", {"marker": "D1"}, "no whole pulse"),
        ("time (s),current (A),marker", "{s},-{a},{m}", {}, "wrong way round"),
        ("time (s),current (A),marker", "{s},{a} A,{m}", {}, "line 2: '0.04 A' in"),
        ("time (s),current (A),marker", "{s},inf,{m}", {}, "line 2: 'inf' in"),
        ("time (s),current (A),marker", "{s:.2f},{a},{m}", {}, "lost digits"),
        ("time (s),current (A),marker", "-{s},{a},{m}", {}, "line 3: the time goes backwards"),
        ("time (s),current (A),marker", "{s},0,04,{m}", {}, "wider than the header"),
        ("time (s);current (mA);marker", "{m};1,234;{m}", {}, "thousands separator"),
        ("time (s),current (A),marker", "", {}, "no readings"),
        ("", "{s},{a},{m}", {}, "no header"),
        ("time (s),current (A),marker", "{s},{a},{m}", {"volts": 0}, "--volts"),
        ("time (s),current (A),marker", "{s},{a},{m}", {"board": "right"}, "are: left"),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(run, tmp_path, header, row, options, message):
    with pytest.raises(qrig.InputError, match=message):
        qrig.import_energy(run, write_trace(tmp_path / "t.csv", READ, header, row), **options)
    assert not (run / "energy.json").exists()


def test_the_default_voltage_is_never_part_of_a_measurement(tmp_path, trace):
    run = write_run(tmp_path / "bare", DONE)
    with pytest.raises(qrig.InputError, match="--volts"):
        qrig.import_energy(run, trace)
    qrig.import_energy(run, trace, volts=5)
    assert energies(run) == pytest.approx(truth() * 5 / VOLTS, 1e-3)


def test_instruction_counts_take_no_trace(tmp_path, trace):
    run = write_run(tmp_path / "rv32", DONE, target="rv32", cost="instructions")
    with pytest.raises(qrig.InputError, match="no timed sample with a marker"):
        qrig.import_energy(run, trace, volts=VOLTS)


def test_lost_readings_cost_only_their_own_samples(run, tmp_path):
    seconds = readings(DONE)[0]
    is_kept = (seconds < DONE[3].rise + 1e-3) | (seconds > DONE[5].rise + 1e-3)
    qrig.import_energy(run, write_trace(tmp_path / "t.csv", [each[is_kept] for each in READ]))
    expected = truth()
    expected[2:5] = np.nan
    assert energies(run) == pytest.approx(expected, 1e-3, nan_ok=True)


def test_traces_of_parts_add_up_and_a_repeat_replaces(run, tmp_path):
    middle = DONE[21].rise - 1e-3
    early = write_trace(tmp_path / "early.csv", readings(DONE, stop=middle))
    late = write_trace(tmp_path / "late.csv", readings(DONE, start=middle))
    qrig.import_energy(run, early, volts=5)
    assert np.isfinite(energies(run)).tolist() == [True] * 18 + [False] * 18
    assert traces(run)[0]["absent_boots"] == [2]
    for each in (late, early):
        qrig.import_energy(run, each)
    assert energies(run) == pytest.approx(truth(), 1e-3)
    assert [each["file"] for each in traces(run)] == ["late.csv", "early.csv"]


def test_a_slower_meter_does_not_take_figures_away(run, trace, tmp_path):
    qrig.import_energy(run, trace)
    qrig.import_energy(run, write_trace(tmp_path / "slow.csv", readings(DONE, period=3.5e-4)))
    assert [sum(figure[2] is None for figure in each["figures"]) for each in traces(run)] == [0, 12]
    assert energies(run) == pytest.approx(truth(), 1e-3)


def test_operations_that_the_meter_cannot_see_do_not_spoil_the_rest(tmp_path):
    done = operations({**KYBER, ("ed25519", "sign"): (3e-5, 0.1)})
    run = write_run(tmp_path / "mixed", done)
    qrig.import_energy(run, write_trace(tmp_path / "t.csv", readings(done)), volts=VOLTS)
    expected = np.where(truth(done) > 100, truth(done), np.nan)
    assert energies(run) == pytest.approx(expected, 1e-3, nan_ok=True)


def test_two_boards_can_be_imported_at_once_and_are_not_mixed_up(tmp_path, trace):
    right = operations(seed=1, board="right", spread=1)
    run = write_run(tmp_path / "two", DONE + right, settings={"voltage_v": VOLTS})
    files = {"left": trace, "right": write_trace(tmp_path / "right.csv", readings(right))}
    for board, message in ((None, "left, right"), ("right", "another run or board")):
        with pytest.raises(qrig.InputError, match=message):
            qrig.import_energy(run, trace, board=board)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda board: qrig.import_energy(run, files[board], board=board), files))
    assert energies(run) == pytest.approx(truth(DONE + right), 1e-3)


@pytest.mark.parametrize(("content", "message"), [("{", "damaged"), ('{"format": 2}', "newer")])
def test_a_stored_file_that_cannot_be_read_is_not_overwritten(run, trace, content, message):
    (run / "energy.json").write_text(content)
    with pytest.raises(qrig.InputError, match=message):
        qrig.import_energy(run, trace)
    assert (run / "energy.json").read_text() == content
