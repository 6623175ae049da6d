"""Made-up samples of the leakage trial."""

import json

import numpy as np

from qrig.core.cell import Cell
from qrig.store.run_folder import create_run
from qrig.workloads.primitives.algorithms import CONTROL, CONTROLS, PRIMITIVES
from support.runs import made_up_run

BOOTS = 5


def times(seed, n=20_000, leak=0.0, step=0.001):
    """Blocks of (is corrupted, µs): about 50 µs, skewed, drifting, and at times interrupted."""
    chance, size, blocks = np.random.default_rng(seed), n // BOOTS, []
    for _ in range(BOOTS):
        level = 50 * chance.lognormal(0, 0.05) * (1 + np.linspace(0, chance.normal(0, 0.01), size))
        stalls = (chance.random(size) < 0.02) * 20 * chance.pareto(1.5, size)
        is_corrupted = chance.random(size) < 0.5
        true = level + chance.lognormal(0, 0.5, size) + stalls + leak * is_corrupted
        blocks.append((is_corrupted, np.floor(true / step + chance.random(size)) * step))
    return blocks


def counts(seed, n=400, leak=0, every=1, between_keys=0):
    """Exact instruction counts. One corrupted input in `every` takes `leak` more."""
    chance, blocks = np.random.default_rng(seed), []
    for key in range(BOOTS):
        is_corrupted = chance.random(n // BOOTS) < 0.5
        leaks = is_corrupted & (np.cumsum(is_corrupted) % every == 0)
        blocks.append((is_corrupted, 900_000 + key * between_keys + leak * leaks))
    return blocks


def split(blocks):
    return [(costs[~is_corrupted], costs[is_corrupted]) for is_corrupted, costs in blocks]


def cell(algorithm, board="rv32", profile="fast"):
    return Cell(
        board=board,
        target="rv32" if board == "rv32" else "host",
        trial="leakage",
        profile=profile,
        algorithm=algorithm,
        op=PRIMITIVES[algorithm].ops[-1],
        implementation=CONTROL if algorithm in CONTROLS else "wolfssl",
    )


def _samples(blocks, metric):
    if isinstance(blocks, str):
        yield {"boot": 1, "block": 0, "status": blocks, "error": "the heap is too small"}
        return
    for block, (kinds, costs) in enumerate(blocks):
        for is_corrupted, cost in zip(kinds, costs.tolist(), strict=True):
            kind = "corrupted" if is_corrupted else "valid"
            yield {"boot": block + 1, "block": block, "status": "ok", "input": kind, metric: cost}


def leakage_run(folder, cells):
    """`cells` gives each one's blocks, or a failure's status. Only the board rv32 counts."""
    manifest = made_up_run(folder / "pattern", {each: [1] for each in cells}).manifest
    for name, board in manifest.boards.items():
        if name != "rv32":
            manifest.boards[name] = board.model_copy(update={"cost": "time_us", "emulated": False})
    with create_run(folder / "run", manifest) as run, run.samples.open("w") as file:
        for each, blocks in cells.items():
            for iteration, sample in enumerate(_samples(blocks, manifest.boards[each.board].cost)):
                print(json.dumps({**each.columns(), "iteration": iteration, **sample}), file=file)
    return run
