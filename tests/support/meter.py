"""A made-up board under a made-up power meter, where each operation's true energy is known."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from qrig.core.cell import Cell
from qrig.store.manifest import BoardRecord, Manifest
from qrig.store.run_folder import create_run
from support.settings import campaign_of

_CELL = ("board", "target", "trial", "profile", "algorithm", "op", "implementation")
VOLTS, IDLE_AMPS = 3.3, 0.04
# Each operation's seconds and amperes.
KYBER = {
    ("kyber-512", "keygen"): (0.003, 0.06),
    ("kyber-512", "encaps"): (0.004, 0.07),
    ("kyber-512", "decaps"): (0.005, 0.08),
}


@dataclass
class Operation:
    sample: dict
    is_warmup: bool
    rise: float  # in true seconds
    fall: float
    amps: float

    @property
    def energy_uj(self):
        return self.sample["time_us"] * self.amps * VOLTS


def operations(costs=KYBER, *, seed=0, boots=2, block=6, jitter=2e-3, spread=0.0, board="left"):
    """The blocks' order is the same for every seed, as when a campaign is run again."""
    chance, shuffler = np.random.default_rng(seed), np.random.default_rng(0)
    found, now = [], 0.0
    for boot in range(1, boots + 1):
        now += 0.1
        origin = now - chance.uniform(0, 1e4)
        for index in shuffler.permutation(len(costs)):
            (algorithm, op), (seconds, amps) = list(costs.items())[index]
            cell = {"board": board, "target": "zephyr", "trial": "primitive", "profile": "fast"}
            cell |= {"algorithm": algorithm, "op": op, "implementation": "pqclean"}
            for step in range(-1, block):
                now += 2e-3 + chance.uniform(0, jitter)
                start = now + chance.uniform(1e-6, 8e-6)
                time = seconds * (1 + chance.uniform(0, spread))
                sample = {**cell, "boot": boot, "block": boot - 1, "status": "ok"}
                sample["iteration"] = 0 if step < 0 else (boot - 1) * block + step
                sample["time_us"] = round(time * 1e6, 3)
                sample["marked_at_us"] = round((start - origin) * 1e6)
                found.append(Operation(sample, step < 0, now, start + time + 3e-6, amps))
                now = found[-1].fall
    return found


def write_run(folder, done, *, settings=None, target="zephyr", cost="time_us"):
    samples = [{**each.sample, "target": target} for each in done]
    if cost == "instructions":
        for sample in samples:
            sample["instructions"] = round(sample.pop("time_us"))
    # Not by Cell.of, since a trace is added in the same way if the workload is not installed.
    found = dict.fromkeys(Cell(**{key: sample[key] for key in _CELL}) for sample in samples)
    cells = sorted(found, key=lambda cell: cell.algorithm)
    board = BoardRecord(
        target=target,
        cost=cost,
        emulated=target == "rv32",
        simulated=target == "simulated",
        meaning="Made up.",
        machine="none",
        heap=None,
        images={},
    )
    boards = {cell.board: board for cell in cells}
    iterations = max(sample["iteration"] for sample in samples) + 1
    manifest = Manifest(
        qrig_version="0",
        started=datetime.now(UTC),
        campaign=campaign_of(name="made-up", iterations=iterations).as_table(),
        rig={"boards": dict.fromkeys(boards, settings or {})},
        seed=0,
        only=None,
        boards=boards,
        server=None,
        libraries={},
        cells=cells,
    )
    with create_run(folder, manifest) as run:
        for path, is_warmup in ((run.samples, False), (run.warmups, True)):
            pairs = zip(samples, done, strict=True)
            path.write_text(
                "".join(f"{json.dumps(s)}\n" for s, o in pairs if o.is_warmup == is_warmup)
            )
    return folder


def readings(done, *, period=1e-4, drift=0.0, start=0.0, stop=None, glitches=()):
    """The meter's seconds, amperes and marker. A glitch is a rise and a fall."""
    true = np.arange(start, stop or done[-1].fall + 0.05, period)
    amps, marker = np.full(len(true), IDLE_AMPS), np.zeros(len(true), int)
    for each in done:
        during = slice(*np.searchsorted(true, [each.rise, each.fall]))
        amps[during], marker[during] = each.amps, 1
    for glitch in glitches:
        marker[slice(*np.searchsorted(true, glitch))] = 1
    return (true - start) * (1 + drift), amps, marker


def write_trace(path, read, header="time (s),current (A),marker", row="{s:.7f},{a:.5f},{m}"):
    rows = (
        row.format(s=s, ms=s * 1e3, a=a, ua=a * 1e6, w=a * VOLTS, m=m, level=0.02 + 3.2 * m)
        for s, a, m in zip(*(column.tolist() for column in read), strict=True)
    )
    path.write_text("\n".join([header, *rows, ""]))
    return path
