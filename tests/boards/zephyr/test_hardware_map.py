"""twister's hardware maps, to and from rig files."""

import itertools

import pytest
import yaml

import qrig
from qrig.boards.zephyr.esp32.usb import CONSOLE_ON_THE_CHIP
from qrig.boards.zephyr.hardware_map import read_map
from qrig.campaign.rig_file import load_rig
from support import cli
from support.lab import PLATFORM

# From Zephyr's scripts/schemas/twister/hwmap-schema.yaml.
REQUIRED_IN_A_MAP = {"connected", "id", "platform", "product", "runner"}
ALLOWED_IN_A_MAP = REQUIRED_IN_A_MAP | {"serial", "baud", "flash_before", "notes", "runner_params"}
SCANNED_MAP = """\
- connected: true
  id: 0001
  platform: esp32_devkitc/esp32/procpu
  product: CP2102 USB to UART Bridge Controller
  runner: esp32
  serial: null
- connected: true
  id: /dev/ttyACM0
  platform: [esp32c3_devkitm]
  product: USB JTAG/serial debug unit
  runner: esp32
  serial: /dev/ttyACM0
  baud: 460800
- {connected: false, id: x, platform: esp32c3_devkitm, product: x, runner: esp32}
- {connected: true, id: "683", platform: nrf52840dk/nrf52840, product: J-Link, runner: nrfjprog}
"""
C6 = "esp32c6_devkitc/esp32c6/hpcore"
JTAG_LINK = "/dev/serial/by-id/usb-Espressif_USB_JTAG_serial_debug_unit_F4:12:FA:00:00:01-if00"


def entry(serial, /, **keys):
    usual = {"connected": True, "id": serial, "platform": PLATFORM, "product": "unknown"}
    return usual | {"runner": "esp32", "serial": serial} | keys


@pytest.fixture
def boards_of(lab):
    def read(*entries):
        (lab.folder / "map.yaml").write_text(yaml.safe_dump(list(entries)))
        return read_map(lab.folder / "map.yaml").boards

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hardware_map_becomes_a_rig_file(lab, encoding):
    (lab.folder / "map.yaml").write_text(SCANNED_MAP, encoding, newline="\r\n")
    done = cli.qrig("boards", "--from-map", "map.yaml")
    assert done.returncode == 0
    assert "entry 3 is left out" in done.stderr
    assert "entry 4 is left out" in done.stderr
    first, second = load_rig("rig.toml").boards.values()
    assert (first.usb_serial, first.platform) == ("0001", PLATFORM)
    assert (second.port, second.platform, second.baud) == (
        "/dev/ttyACM0",
        "esp32c3_devkitm",
        460800,
    )


def test_a_rig_survives_the_trip_through_a_hardware_map(lab):
    boards = {
        'größe: "1"': lab.entry(target="zephyr", images=None, port="/dev/qrig-a", baud=9600),
        "far": lab.entry(target="zephyr", images=None, port="rfc2217://127.0.0.1:1"),
        "unplugged": lab.entry(
            target="zephyr",
            images=None,
            port="/dev/qrig-b",
            build_options=CONSOLE_ON_THE_CHIP,
            flash_baud=460800,
        ),
    }
    rig = lab.rig(boards | {"local": {"target": "host"}})
    assert cli.qrig("boards", "--rig", rig, "--write-map", "map.yaml").returncode == 0
    for entry in yaml.safe_load((lab.folder / "map.yaml").read_text()):
        assert REQUIRED_IN_A_MAP <= entry.keys() <= ALLOWED_IN_A_MAP
        assert (entry["runner"], entry["id"], entry["flash_before"]) == (
            "esp32",
            entry["serial"],
            True,
        )
    assert cli.qrig("boards", "--from-map", "map.yaml", "--write", "back.toml").returncode == 0
    assert load_rig("back.toml").boards == load_rig(rig).select(list(boards)).boards


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- id: [", "not valid YAML"),
        ("id: x", "a list, with an entry for each board"),
        ("- {connected: true, id: /dev/x, platform: unknown}", "no connected ESP32 board"),
        ("- {id: /dev/x, platform: p}", "`connected` must be true or false"),
        ("- {connected: false}", "no connected ESP32 board"),
        ("- {connected: true, id: /dev/x, platform: p, baud: {a: b}}", "entry 1: `baud` must be"),
        ("- {connected: true, id: [1], platform: p}", "entry 1: `id` must be one value"),
    ],
)
def test_a_bad_hardware_map_names_the_cause(tmp_path, text, cause):
    (tmp_path / "map.yaml").write_text(text)
    with pytest.raises(qrig.InputError, match=cause):
        read_map(tmp_path / "map.yaml")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"platform": "unknown", "runner": "unknown"}, "its `platform` is not filled in"),
        ({"platform": f"{PLATFORM} esp32c3_devkitm"}, "it has several platforms"),
        ({"platform": "esp32_devkitc/esp32/appcpu"}, "its platform is a second core"),
        ({"id": None, "serial": None}, "it has neither `serial` nor `id`"),
        ({"serial": None, "serial_pty": "./console.py"}, "its console is a `serial_pty` program"),
    ],
)
def test_an_unusable_entry_is_named_and_spoils_no_other(boards_of, caplog, keys, reason):
    (board,) = boards_of(entry("/dev/qrig-0", **keys), entry("/dev/qrig-1")).values()
    assert board.port == "/dev/qrig-1"
    assert f"entry 1 is left out, because {reason}" in caplog.text


def test_of_a_chips_two_cores_the_main_one_is_taken(boards_of):
    both = ["esp32c6_devkitc/esp32c6/lpcore", C6]
    (board,) = boards_of(entry("/dev/qrig-0", platform=both)).values()
    assert board.platform == C6


def test_names_stay_with_their_boards_in_any_order(boards_of):
    entries = [
        entry("/dev/qrig-0", id="0001"),
        entry("/dev/qrig-1", id="0001"),
        entry(JTAG_LINK, platform=C6),
        entry("/dev/qrig-2", notes="qrig board: left"),
        entry("/dev/qrig-3", notes="qrig board: Left"),
    ]
    first = boards_of(*entries)
    assert len(first) == len(entries)
    assert all(boards_of(*order) == first for order in itertools.permutations(entries))


def test_a_name_follows_its_adapter_to_another_port(boards_of):
    before = boards_of(entry("/dev/qrig-0", id="A5"), entry("/dev/qrig-1", id="B6"))
    after = boards_of(entry("/dev/qrig-0", id="B6"))
    assert before["esp32_devkitc-B6"].port == "/dev/qrig-1"
    assert list(after) == ["esp32_devkitc-B6"]


@pytest.mark.parametrize(
    ("keys", "is_on_the_chip", "mac"),
    [
        ({"product": "USB JTAG/serial debug unit"}, True, None),
        ({"id": "F4:12:FA:00:00:01"}, True, "f4:12:fa:00:00:01"),
        ({"id": JTAG_LINK, "serial": JTAG_LINK}, True, "f4:12:fa:00:00:01"),
        ({"product": "Olimex OpenOCD JTAG ARM-USB-OCD-H"}, False, None),
        (
            {"id": JTAG_LINK, "serial": "/dev/ttyUSB70", "product": "USB JTAG/serial debug unit"},
            False,
            "f4:12:fa:00:00:01",
        ),
    ],
)
def test_a_chips_own_usb_port_is_recognised(boards_of, keys, is_on_the_chip, mac):
    (board,) = boards_of(entry("/dev/ttyACM70", **keys)).values()
    assert (board.build_options == (CONSOLE_ON_THE_CHIP,), board.mac) == (is_on_the_chip, mac)


def test_a_port_that_is_plugged_in_says_itself_what_it_is(lab, boards_of):
    lab.plug_in(wire := lab.board(flashed=False), ids=(0x303A, 0x1001))
    (board,) = boards_of(entry(wire.port)).values()
    assert board.build_options == (CONSOLE_ON_THE_CHIP,)


@pytest.mark.parametrize(
    "keys",
    [
        {"id": "/dev/qrig-1"},
        {"probe_id": "/dev/qrig-1"},
        {"id": "A5", "runner_params": ["--esp-device=/dev/qrig-1"]},
        {"id": "A5", "runner_params": ["--esp-device", "/dev/qrig-1"]},
    ],
)
def test_a_second_port_for_flashing_is_named(boards_of, caplog, keys):
    (board,) = boards_of(entry("/dev/qrig-0", **keys)).values()
    assert board.port == "/dev/qrig-0"
    assert "is flashed through /dev/qrig-1, but qrig flashes through its console" in caplog.text


def test_every_fact_is_carried_over_or_named(lab, boards_of, caplog):
    (link := lab.folder / "link").symlink_to("/dev/qrig-0")
    parameters = ["--esp-baud-rate=460800"]
    (board,) = boards_of(entry("/dev/qrig-0", id=str(link), runner_params=parameters)).values()
    assert (board.flash_baud, caplog.text) == (460800, "")
    boards_of(entry("/dev/qrig-0", runner_params=["--erase"], pre_script="on.sh", fixtures=["x"]))
    assert "has no place for its fixtures, pre_script, --erase" in caplog.text


def test_entries_may_share_keys_through_an_anchor(tmp_path):
    (tmp_path / "map.yaml").write_text(
        "- &kit {connected: true, id: /dev/qrig-0, platform: p}\n- {<<: *kit, id: /dev/qrig-1}"
    )
    boards = read_map(tmp_path / "map.yaml").boards.values()
    assert [board.port for board in boards] == ["/dev/qrig-0", "/dev/qrig-1"]
