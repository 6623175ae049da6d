"""`qrig boards` and `qrig doctor`."""

import shutil

import pytest
from typer.testing import CliRunner

import qrig
from qrig.boards.zephyr import workspace
from qrig.boards.zephyr.settings import PLATFORMS
from qrig.campaign.rig_file import load_rig
from qrig.cli.app import app
from qrig.core.paths import CONFIGS
from support import cli


def in_process(*arguments):
    """So that the command sees the lab's adapters, and never this machine's."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_boards_are_found_and_nothing_else_is_touched(lab):
    kinds = [("esp32", 0x10C4, 0xEA60), ("esp32", 0x10C4, 0xEA60), ("esp32", 0x1A86, 0x7523)]
    kinds += [("esp32s3", 0x0403, 0x6001), ("esp32c3", 0x303A, 0x1001)]
    kinds += [("esp32c6", 0x303A, 0x1001)]
    wires = [lab.board(flashed=False, family=family) for family, *_ in kinds]
    for wire, (_, *ids), serial in zip(
        wires, kinds, ["0001", "0001", None, "A5", "F4", "C6"], strict=True
    ):
        lab.plug_in(wire, ids=ids, serial=serial)
    modem, heard = lab.board(flashed=False), []
    modem.chip.receive = heard.append
    lab.plug_in(modem, ids=(0x2341, 0x0043))

    done = in_process("boards")
    assert (done.exit_code, heard) == (0, [])
    assert modem.port + " " not in done.output
    for shown in ("CP210x", "CH340", "FTDI", "USB-JTAG", "ESP32-C3", "02:00:00:00:00:05"):
        assert shown in done.output
    rig = load_rig("rig.toml")
    boards = sorted(rig.boards.values(), key=lambda board: board.mac)
    assert [board.platform for board in boards] == [PLATFORMS[family] for family, *_ in kinds]
    assert rig.boards["esp32c6-000006"].mac == "02:00:00:00:00:06"
    assert [board.usb_serial for board in boards] == [None, None, None, "A5", "F4", "C6"]
    assert all(board.usb_location for board in boards[:3])
    assert [bool(board.build_options) for board in boards] == [False] * 4 + [True] * 2
    assert rig.server.bind == "127.0.0.1"

    assert in_process("boards", "--rig", "rig.toml").exit_code == 0
    (lab.folder / "rig.toml").write_text("mine")
    assert "rig.toml is left as it is" in in_process("boards").output
    with pytest.raises(qrig.InputError, match="never overwritten"):
        in_process("boards", "--write", "rig.toml")
    assert (lab.folder / "rig.toml").read_text() == "mine"


def test_a_kit_that_is_plugged_in_by_both_ports_is_one_board(lab):
    bridge, own = (lab.board(flashed=False, family="esp32c6") for _ in range(2))
    own.chip.rom = bridge.chip.rom
    lab.plug_in(bridge, serial="A5")
    lab.plug_in(own, serial="C6", ids=(0x303A, 0x1001))
    assert in_process("boards").exit_code == 0
    (board,) = load_rig("rig.toml").boards.values()
    assert (board.usb_serial, board.build_options) == ("A5", None)


def test_finding_no_board_says_what_to_try(lab):
    with pytest.raises(qrig.QrigError, match="Check the cable"):
        in_process("boards")


def test_doctor_says_all_that_is_missing(lab, monkeypatch):
    monkeypatch.delenv("QRIG_WIFI_SSID")
    real = {"target": "zephyr", "workspace": lab.folder}
    boards = {
        "good": lab.entry(lab.board(flashed=False)),
        "gone": lab.entry(port="/dev/qrig-none", power_command="qrig-no-relay off", **real),
        "built": lab.entry(port="/dev/qrig-none-2", prebuilt="nowhere"),
    }
    done = cli.qrig("doctor", "--rig", lab.rig(boards))
    lines = {" ".join(line.split()) for line in done.stdout.splitlines()}
    assert done.returncode == 1
    for start in (
        "ok good: port ESP32-D0WDQ6-V3 (revision v3.0), MAC 02:00:00:00:00:01",
        "MISSING gone: port there is no port /dev/qrig-none",
        "MISSING gone: power_command qrig-no-relay is missing",
        "MISSING built: prebuilt",
        f"MISSING Zephyr {lab.folder} is not in a west workspace",
        "MISSING Wi-Fi set QRIG_WIFI_SSID",
        "MISSING server the server's address is loopback",
    ):
        assert any(line.startswith(start) for line in lines), done.stdout


def test_doctor_looks_inside_a_workspace(lab, monkeypatch):
    top = shutil.copytree(workspace.stand_in().top, lab.folder / "workspace")
    version = top / "zephyr/VERSION"
    version.write_text(version.read_text().replace("MINOR = 3", "MINOR = 1"))
    monkeypatch.setenv("ZEPHYR_BASE", str(top / "zephyr"))
    checks = {
        c.name: c for c in qrig.diagnose(lab.rig({"b": lab.entry(target="zephyr", port="none")}))
    }
    assert (checks["Zephyr"].ok, checks["Zephyr"].detail[:5]) == (False, "4.1.0")
    assert "west blobs fetch hal_espressif" in checks["Wi-Fi blobs"].detail


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        ({"target": "zephyr", "port": "/dev/x"}, "give its `platform`"),
        ({"target": "zephyr", "platform": "p"}, "say where it is"),
        ({"target": "rv32", "port": "/dev/x"}, "'port' is not for target 'rv32'"),
        ({"port": "rfc2217://lab"}, "give a host and a TCP port"),
        ({"port": "/dev/x", "place": "p"}, "'port' has no effect beside 'place'"),
        ({"place": "--kick"}, "give a name of letters"),
        ({"mac": "24:0a"}, "six bytes"),
        ({"port": "/dev/x", "prebuilt": "b", "heap": 2000}, "'heap' has no effect"),
        ({"port": "/dev/x", "reset_command": "off && on"}, "there is no shell"),
        ({"port": "/dev/x", "reset_command": "say 'half"}, "No closing quotation"),
        ({"port": "/dev/x", "images": "per-confg"}, "Did you mean 'per-config'"),
        (
            {"port": "/dev/x", "build_options": "-DCONFIG_QRIG_KEX=x"},
            "the campaign does not choose",
        ),
    ],
)
def test_a_bad_board_names_the_cause(lab, board, cause):
    table = board if "target" in board else {"target": "zephyr", "platform": "p", **board}
    with pytest.raises(qrig.InputError, match=cause):
        load_rig(lab.rig({"b": table}))


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ({"url": "https://lab"}, "give coaps://HOST"),
        ({"url": "coaps://lab:99999"}, "give coaps://HOST"),
        ({"url": "coaps://lab", "source": "system"}, "Keep one of them"),
        ({"ca": "ca.pem"}, "Give its `url` too"),
        ({"url": "coaps://lab", "name": "coaps://lab"}, "give a host name"),
    ],
)
def test_a_bad_server_names_the_cause(lab, server, cause):
    with pytest.raises(qrig.InputError, match=cause):
        load_rig(lab.rig({"b": {"target": "host"}}, server))


def test_paths_start_from_the_rig_file_and_two_boards_cannot_share_a_port(lab):
    (lab.folder / "lab").mkdir()
    board = lab.entry(port="tty", prebuilt="build", reset_command="./reset 1")
    (loaded,) = load_rig(lab.write("lab/rig.toml", {"boards": {"a": board}})).boards.values()
    expected = [str(lab.folder / "lab" / name) for name in ("tty", "build", "reset")]
    assert [loaded.port, *loaded.prebuilt, loaded.reset_command[0]] == expected
    with pytest.raises(qrig.InputError, match="'a' and 'b' have the same port"):
        load_rig(lab.rig({"a": board, "b": board}))


def test_the_shipped_rigs_load():
    assert all(load_rig(path).boards for path in [*(CONFIGS / "rigs").iterdir()])
