"""The whole path of a real board: west, esptool, pyserial, Wi-Fi and the live server."""

import dataclasses
import itertools
import json
import os
import shutil
import signal
import subprocess
import threading

import pytest

import qrig
from qrig.boards.zephyr import workspace
from qrig.boards.zephyr.settings import PortSettings
from qrig.core.contents import ImageContents
from qrig.device.target import targets
from support import cli
from support.lab import (
    PASSWORD,
    PLATFORM,
    at_trials,
    outcome_of,
    put_in_flash,
    simulated_image,
    tamper,
)
from support.reports import data_of
from support.runs import handshake, pool_cells


def test_two_blank_boards_are_flashed_and_measured(lab):
    wires = {"left": lab.board(flashed=False), "right": lab.board(flashed=False, remote=True)}
    boards = {name: lab.entry(wire) for name, wire in wires.items()}
    campaign = {"iterations": 100, "boots": 5, "trials": ["handshake", "refill"]}
    outcome = lab.run_boards(boards, campaign)

    assert outcome.run.ok
    binary = simulated_image().path.with_suffix(".bin").read_bytes()
    for name, wire in wires.items():
        samples = outcome.of(name)
        assert [sample["status"] for sample in samples] == ["ok"] * 200
        assert {(s["target"], s["negotiated_kex"], s["power_save"]) for s in samples} == {
            ("simulated", "ml-kem-512", "false")
        }
        assert all(int(s["rssi_dbm"]) < 0 < int(s["channel"]) for s in samples)
        assert wire.chip.rom.image == binary
        assert outcome.record(name)["flashes"] == 1
        assert outcome.log(name).count(b"Hash of data verified") == 1
        boot_ids = {
            line.split()[3] for line in outcome.log(name).splitlines() if b"heap_after" in line
        }
        assert len(boot_ids) == 5
        assert f"Board {name} (simulated)" in outcome.report
    assert len({outcome.record(name)["mac"] for name in wires}) == 2
    assert "(measured)" not in outcome.report
    assert data_of(outcome.caveats, "simulated") == {"boards": ["left", "right"]}


def test_no_board_waits_for_another(lab):
    """Each board's first reply is held until the other's has come."""
    barrier, wires = threading.Barrier(2, timeout=20), [lab.board(), lab.board()]
    for wire in wires:
        at_trials(wire, {1}, lambda line: (barrier.wait(), line)[1])
    outcome = lab.run_boards({f"b{n}": lab.entry(wire) for n, wire in enumerate(wires)})
    assert not barrier.broken
    assert [sample["status"] for sample in outcome.samples] == ["ok"] * 12


def test_the_password_is_in_no_image_log_or_result_even_if_the_board_echoes_it(lab, caplog):
    wire, typed = lab.board(flashed=False), []
    receive = wire.chip.receive
    wire.chip.receive = lambda data: (typed.append(data), receive(data))
    secret = PASSWORD.encode()

    def echo(line):
        return (typed[-1] + b"psk " + secret + b"\n") * (b" wifi " in typed[-1]) + line

    tamper(wire, echo)
    outcome = lab.run(wire, reset_command=["env"])
    assert outcome.statuses() == ["ok"] * 6
    assert b"psk [hidden]" in outcome.log()
    files = [*outcome.run.folder.rglob("*.*"), *simulated_image().path.parent.iterdir()]
    for data in [caplog.text.encode(), *(file.read_bytes() for file in files)]:
        assert secret not in data
        assert secret.hex().encode() not in data


def test_a_wrong_password_is_named_and_not_retried(lab):
    outcome = lab.run(lab.board(password="another one"))
    assert "Check QRIG_WIFI_SSID and QRIG_WIFI_PASSWORD" in outcome.problem
    assert outcome.log().count(b"wifi [hidden]") == 1


def test_a_dropped_link_is_joined_again_and_marks_its_block(lab):
    wire = lab.board()
    at_trials(wire, {2}, lambda line: (os.kill(wire.chip.firmware.pid, signal.SIGUSR1), line)[1])
    outcome = lab.run(wire, {"iterations": 12, "timeout_s": 3})
    assert outcome.statuses()[-5:] == ["ok"] * 5
    assert {sample["block_disturbance"] for sample in outcome.of("sim")} == {"wifi-rejoin"}
    assert {sample["boot"] for sample in outcome.of("sim")} == {"1"}


def test_zephyr_boards_get_an_image_for_each_configuration(lab):
    campaign = {"trials": ["request", "pool"], "pool_sizes": 32, "boots": 3}
    campaign["matrix"] = {"kex": ["ml-kem-512", "none"]}
    outcome = lab.run(lab.board(flashed=False), campaign, images=None)
    assert set(outcome.statuses()) == {"ok"}
    images = outcome.record()["images"]
    assert images["fast/none"]["flash_bytes"] < images["fast/ml-kem-512+ml-dsa-44"]["flash_bytes"]
    visits = [
        line.split()[-1] for line in outcome.log().splitlines() if line.startswith(b"--- boot")
    ]
    assert sorted(map(visits.count, set(visits))) == [3, 3]
    # Where two rounds meet on one image, it is not flashed again.
    assert outcome.record()["flashes"] == len(list(itertools.groupby(visits)))


def test_per_config_images_on_rv32_hold_only_their_algorithms(lab):
    matrix = {"kex": ["ml-kem-512", "p256", "none"], "sig": "ml-dsa-44", "verify": [False, True]}
    boards = {"own": {"target": "rv32", "images": "per-config"}, "all": {"target": "rv32"}}
    outcome = lab.run_boards(boards, {"iterations": 2, "boots": 2, "matrix": matrix})
    assert [sample["status"] for sample in outcome.samples] == ["ok"] * 20
    own = outcome.record("own")["images"]
    assert list(own) == ["fast/ml-kem-512+ml-dsa-44", "fast/p256+ml-dsa-44", "fast/none"]
    assert {sample["image"] for sample in outcome.of("own")} == own.keys()
    sizes = [image["flash_bytes"] for image in own.values()]
    assert len(set(sizes)) == 3
    assert max(sizes) < outcome.record("all")["images"]["fast"]["flash_bytes"]
    assert all(f"{size:,}" in outcome.report for size in sizes)

    program = targets()["rv32"].image("fast", "ml-kem-512", "ml-dsa-44").path
    symbols = subprocess.check_output(["nm", program], text=True, timeout=60).lower()
    assert "mlkem" in symbols
    assert not any(other in symbols for other in ("wc_ecc_", "curve25519", "wc_ed25519", "sp_256"))
    text, data, bss = map(int, subprocess.check_output(["size", program], timeout=60).split()[6:9])
    record = own["fast/ml-kem-512+ml-dsa-44"]
    assert (record["flash_bytes"], record["ram_bytes"]) == (text + data, data + bss)


@pytest.fixture
def prebuilt(lab):
    return shutil.copytree(simulated_image().path.parent, lab.folder / "build/zephyr")


def test_a_prebuilt_image_is_flashed_as_its_runners_file_says(lab, prebuilt):
    (prebuilt / "runners.yaml").write_text(
        "args:\n  esp32:\n    - --esp-monitor-baud=\n    - --esp-app-address\n    - 0x0\n"
        "    - --esp-flash-size=4MB\n    - --esp-flash-freq=80m\n    - --esp-flash-mode=dout\n"
    )
    wire = lab.board(flashed=False, family="esp32c3")
    outcome = lab.run(wire, prebuilt="build", platform=None, images=None)
    assert outcome.statuses() == ["ok"] * 6
    assert b"--flash-mode dout --flash-freq 80m --flash-size 4MB 0x0 " in outcome.log()
    assert outcome.record()["images"]["fast"]["sha256"][:16] in outcome.report


def test_a_prebuilt_image_without_an_id_is_always_flashed(lab, prebuilt):
    binary, label = prebuilt / "zephyr.bin", f"build={simulated_image().build_id} profile=fast"
    unnamed = "build=unnamed profile=fast padding=".ljust(len(label), "0")
    binary.write_bytes(binary.read_bytes().replace(label.encode(), unnamed.encode()))
    wire = lab.board(flashed=False)
    put_in_flash(wire.chip, binary.read_bytes())
    outcome = lab.run(wire, {"boots": 2}, prebuilt="build")
    assert (outcome.statuses(), outcome.record()["flashes"]) == (["ok"] * 6, 1)


def test_a_prebuilt_image_is_never_taken_for_what_it_is_not(lab, prebuilt):
    wire = lab.board()
    with pytest.raises(qrig.InputError, match="one image must serve paper, and these hold: fast"):
        lab.run(wire, {"matrix": {"profile": "paper"}}, prebuilt="build")
    with pytest.raises(qrig.InputError, match=r'for a simulated board. Set target = "simulated"'):
        lab.run(wire, prebuilt="build", target="zephyr")


def test_a_prebuilt_image_of_one_configuration_serves_where_shared_is_usual(lab):
    image = simulated_image("ml-kem-512", "ml-dsa-44")
    target = dataclasses.replace(targets()["simulated"], default_images="shared")
    settings = PortSettings(prebuilt=(str(image.path),))
    for cell in (handshake("ml-kem-512", "ml-dsa-44"), *pool_cells(1)):
        assert target.contents_for(settings, cell) == image.contents


@pytest.fixture
def users_workspace(lab):
    """A git checkout, as `west update` leaves one."""
    top = shutil.copytree(workspace.stand_in().top, lab.folder / "workspace")
    git = ["git", "-C", top / "zephyr", "-c", "user.name=test", "-c", "user.email=test@qrig.test"]
    for step in (["init"], ["add", "."], ["commit", "--message=start"]):
        subprocess.run([*git, *step], check=True, capture_output=True, timeout=60)
    return top


def test_the_build_id_follows_the_workspace_and_the_options(lab, users_workspace):
    def build_id(**settings):
        board = PortSettings(platform=PLATFORM, workspace=str(users_workspace), **settings)
        return board.firmware(ImageContents("fast")).build_id

    fragment = lab.folder / "extra.conf"
    fragment.write_text("CONFIG_A=y\n")
    option = {"build_options": f"-DEXTRA_CONF_FILE={fragment}"}
    ids = [build_id(), build_id(heap=60_000), build_id(**option)]
    assert build_id() == ids[0]
    fragment.write_text("CONFIG_A=n\n")
    ids.append(build_id(**option))
    with (users_workspace / "zephyr/src/kernel.c").open("a") as source:
        source.write("/* edited */\n")
    assert len({*ids, build_id()}) == 5


def test_a_simulation_is_never_measured_as_hardware(lab, users_workspace):
    campaign = {"trials": "pool", "pool_sizes": 32}
    settings = {"target": "zephyr", "workspace": users_workspace, "images": None}
    outcome = lab.run(lab.board(flashed=False), campaign, **settings)
    assert "says that it is simulated. Its figures would be mislabelled" in outcome.problem
    assert (outcome.statuses(), outcome.record()["flashes"]) == ([], 1)
    assert outcome.record()["images"]["fast/none"]["zephyr"] == "4.3.0"


def test_a_run_resumes_on_its_own_chip_only(lab):
    wire, link = lab.board(), lab.folder / "port"
    link.symlink_to(wire.port)
    first = lab.run(port=link)
    samples = first.run.folder / "samples.jsonl"
    samples.write_text("".join(samples.read_text().splitlines(True)[2:]))

    def resume_on(port):
        link.unlink()
        link.symlink_to(port)
        return outcome_of(qrig.resume_run(first.run.folder))

    assert f"began on the chip {first.record()['mac']}" in resume_on(lab.board().port).problem
    last = resume_on(wire.port)
    assert (last.run.ok, last.statuses()) == (True, ["ok"] * 6)


def test_ctrl_c_stops_every_board_and_frees_it(lab):
    wires = [lab.board(), lab.board()]
    rig = lab.rig({f"b{n}": lab.entry(wire) for n, wire in enumerate(wires)})
    command = [*cli.QRIG, "run", "quick", "--rig", rig, "--iterations", "5000", "--out", "run"]
    samples = lab.folder / "run/samples.jsonl"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        cli.wait_until(lambda: samples.exists() and samples.stat().st_size > 5000)
        refused = cli.qrig("boards", "--rig", rig)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert f"(process {process.pid})" in refused.stderr
    assert (process.returncode, "Traceback" in said) == (130, False)
    assert {json.loads(line)["status"] for line in samples.read_text().splitlines()} == {"ok"}
    assert cli.qrig("boards", "--rig", rig).returncode == 0


def test_simulate_and_flash_as_a_newcomer_would(lab):
    simulated_image()
    with subprocess.Popen([*cli.QRIG, "simulate"], stdout=subprocess.DEVNULL) as simulator:
        try:
            cli.wait_until((lab.folder / "simulated.toml").exists, 60)
            cli.wait_until((lab.folder / "simulated.toml").read_text, 60)
            first, second = (cli.qrig("flash", "--rig", "simulated.toml") for _ in range(2))
        finally:
            simulator.terminate()
    assert (first.returncode, second.returncode, simulator.returncode) == (0, 0, 0)
    assert "sim-1 now runs" in first.stdout
    assert "sim-1 already runs" in second.stdout
