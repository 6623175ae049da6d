"""Simulated boards, the files that describe them, and ways to make them misbehave."""

import contextlib
import csv
import io
import itertools
import json
import os
from dataclasses import dataclass
from types import SimpleNamespace

from serial.tools import list_ports

import qrig
from qrig.boards.zephyr.settings import PLATFORMS, PortSettings
from qrig.boards.zephyr.simulator.chip import Chip
from qrig.boards.zephyr.simulator.terminal import Terminal
from qrig.core.contents import ImageContents
from support import reports
from support.rfc2217 import Rfc2217Server

PLATFORM = PLATFORMS["esp32"]
SSID, PASSWORD = "lab net", "c0rrect h*rse"
HANDSHAKES = {"name": "faults", "iterations": 6, "boots": 1, "trials": "handshake"}


def simulated_image(*contents):
    image = PortSettings(target="simulated", platform=PLATFORM).firmware(
        ImageContents("fast", *contents)
    )
    image.build()
    return image


def toml(table, path=()):
    plain = {k: v for k, v in table.items() if not isinstance(v, dict) and v is not None}
    text = f"[{'.'.join(map(json.dumps, path))}]\n" if path else ""
    for key, value in plain.items():
        text += f"{key} = {json.dumps(value, default=os.fspath, ensure_ascii=False)}\n"
    return text + "".join(toml(v, (*path, k)) for k, v in table.items() if isinstance(v, dict))


def put_in_flash(chip, binary):
    chip.rom.flash.data[0x1000 : 0x1000 + len(binary)] = binary
    chip.reset()


def tamper(wire, change):
    """Passes what the firmware prints through `change`, a line at a time."""
    chip, pending = wire.chip, b""

    def send(data):
        nonlocal pending
        if chip.firmware is None:
            pending = b""
            return wire.send(data)
        *lines, pending = (pending + data).split(b"\n")
        for line in lines:
            wire.send(change(line + b"\n"))
        return None

    chip.send = send


def at_trials(wire, numbers, change):
    """`change` gets the replies of these trials, once each. The proof of reach is number 0, and
    warm-ups count too."""
    counter, seen = itertools.count(), set()

    def each_line(line):
        if b"heap_after=" not in line or line in seen:
            return line
        seen.add(line)
        return change(line) if next(counter) in numbers else line

    tamper(wire, each_line)


@dataclass
class Outcome:
    run: qrig.Run
    samples: list
    manifest: dict

    def of(self, board):
        return [sample for sample in self.samples if sample["board"] == board]

    def statuses(self, board="sim"):
        return [sample["status"] for sample in self.of(board)]

    def record(self, board="sim"):
        return self.manifest["boards"][board]

    def log(self, board="sim"):
        return next(self.run.folder.glob(f"logs/board-*-{board}.log")).read_bytes()

    @property
    def report(self):
        return self.run.report.read_text()

    @property
    def caveats(self):
        return reports.caveats(self.run.folder)

    @property
    def problem(self):
        (only,) = self.run.problems
        return only


def outcome_of(run):
    table = io.StringIO()
    qrig.export_csv(run.folder, table)
    samples = list(csv.DictReader(io.StringIO(table.getvalue())))
    return Outcome(run, samples, json.loads((run.folder / "manifest.json").read_text()))


def measured(folder, board, matrix, **campaign):
    """Runs a campaign on one board, which is named `sim`."""
    settings = {"iterations": 4, "boots": 2, "matrix": matrix} | campaign
    (folder / "campaign.toml").write_text(toml(settings))
    (folder / "rig.toml").write_text(toml({"boards": {"sim": board}}))
    run = qrig.run_campaign(folder / "campaign.toml", rig=folder / "rig.toml", out=folder / "run")
    return outcome_of(run)


class Lab:
    def __init__(self, folder, monkeypatch, stack):
        self.folder, self._stack = folder, stack
        self._numbers = itertools.count(1)
        # What the kernel would list. No real adapter of this machine is ever seen or opened.
        self.usb = []
        monkeypatch.setattr(list_ports, "comports", lambda: [_Usb(**each) for each in self.usb])
        monkeypatch.setenv("QRIG_WIFI_SSID", SSID)
        monkeypatch.setenv("QRIG_WIFI_PASSWORD", PASSWORD)
        monkeypatch.chdir(folder)

    def keep(self, closeable):
        return self._stack.enter_context(contextlib.closing(closeable))

    def board(self, *, flashed=True, remote=False, family="esp32", **faults):
        """`faults` are the stand-in's QRIG_STANDIN_* settings."""
        chip = self.keep(Chip(family, next(self._numbers)))
        settings = {"ssid": SSID, "password": PASSWORD, **faults}
        chip.environment = {f"QRIG_STANDIN_{k.upper()}": str(v) for k, v in settings.items()}
        if flashed:
            put_in_flash(chip, simulated_image().path.with_suffix(".bin").read_bytes())
        return self.keep(Rfc2217Server(chip) if remote else Terminal(chip))

    def plug_in(self, wire, *, serial="0001", location=None, ids=(0x10C4, 0xEA60)):
        # Locks go by location, and tests run side by side.
        location = location or f"{os.getpid()}-{next(self._numbers)}"
        entry = {"device": wire.port, "vid": ids[0], "pid": ids[1], "serial_number": serial}
        self.usb.append(entry | {"location": location})
        return location

    def write(self, name, table):
        (path := self.folder / name).write_text(toml(table))
        return path

    @staticmethod
    def entry(wire=None, **settings):
        board = {"target": "simulated", "platform": PLATFORM, "images": "shared"}
        return board | ({"port": wire.port} if wire else {}) | settings

    def rig(self, boards, server=None):
        return self.write("rig.toml", {"boards": boards, "server": server})

    def run_boards(self, boards, campaign=None, server=None):
        # Patient, so that a busy machine causes no retransmission.
        file = self.write("campaign.toml", HANDSHAKES | {"least_retry_ms": 1000} | (campaign or {}))
        out = self.folder / f"run-{next(self._numbers)}"
        return outcome_of(qrig.run_campaign(file, rig=self.rig(boards, server), out=out))

    def run(self, wire=None, campaign=None, server=None, **settings):
        """Runs the board `sim`, and checks that a healthy one beside it carried on."""
        boards = {"sim": self.entry(wire, **settings), "other": {"target": "host"}}
        outcome = self.run_boards(boards, campaign, server)
        planned = len(outcome.manifest["cells"]) // 2 * outcome.manifest["campaign"]["iterations"]
        assert outcome.statuses("other") == ["ok"] * planned
        return outcome


class _Usb(SimpleNamespace):
    def __lt__(self, other):
        return self.device < other.device
