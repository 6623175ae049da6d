"""Run folders with made-up samples, for testing what reads them."""

import json
import random
from datetime import UTC, datetime

from qrig.core.cell import Cell
from qrig.store.manifest import BoardRecord, ImageRecord, Manifest
from qrig.store.run_folder import create_run, open_run
from support.settings import campaign_of


def handshake(kex, sig, profile="fast", verify=True, board="rv32"):
    return Cell(
        board=board,
        target="rv32",
        trial="handshake",
        kex=kex,
        sig=sig,
        verify=verify,
        profile=profile,
    )


def pool_cells(count):
    cell = handshake(None, None, verify=None).but(trial="pool", op="extract")
    return [cell.but(size=size) for size in range(1, count + 1)]


def edit_manifest(run, **changes):
    """Each is a new value, or a function that changes the old one in place."""
    stored = open_run(getattr(run, "path", run))
    for key, change in changes.items():
        if callable(change):
            change(getattr(stored.manifest, key))
        else:
            setattr(stored.manifest, key, change)
    stored.save_manifest()
    return stored


def about(mean, seed=0, count=20):
    """Costs that vary by a fifth of a percent."""
    chance = random.Random(seed)
    return [round(mean * chance.gauss(1, 0.002)) for _ in range(count)]


def made_up_run(folder, costs, *, name="made-up", boots=5, machine="none", **columns):
    """`costs` gives each cell's instruction counts in order. Text stands for a failure's status,
    and a dict for some columns."""
    iterations = max(map(len, costs.values()))
    image = ImageRecord(build_id="0" * 16, compiler="none", sanitized=False)
    board = BoardRecord(
        target="rv32",
        cost="instructions",
        emulated=True,
        meaning="Made up.",
        machine=machine,
        heap=107_520,
        images=dict.fromkeys((cell.profile for cell in costs), image),
    )
    manifest = Manifest(
        qrig_version="0",
        started=datetime.now(UTC),
        campaign=campaign_of(name=name, iterations=iterations, boots=boots).as_table(),
        rig={},
        seed=0,
        only=None,
        boards={c.board: board.model_copy(update={"target": c.target}) for c in costs},
        server=None,
        libraries={},
        cells=list(costs),
    )
    with create_run(folder, manifest) as run, run.samples.open("w") as file:
        for cell, values in costs.items():
            for iteration, value in enumerate(values):
                block = iteration * boots // iterations
                sample = {
                    **cell.columns(),
                    "boot": block + 1,
                    "block": block,
                    "iteration": iteration,
                }
                if isinstance(value, str):
                    sample |= {"status": value, "error": f"because {value}", "instructions": 1}
                else:
                    own = value if isinstance(value, dict) else {"instructions": value}
                    sample |= {"status": "ok", **own, **columns}
                print(json.dumps(sample), file=file)
    return run
