"""Run folders with made-up samples of primitives."""

import json

from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.store.run_folder import open_run
from qrig.workloads.primitives.algorithms import PRIMITIVES
from support.runs import made_up_run

# The public key, the secret key, and the ciphertext or signature, from the specifications.
SIZES = {
    "ml-kem-512": (800, 1632, 768),
    "kyber-512": (800, 1632, 768),
    "lightsaber": (672, 1568, 736),
    "dilithium2": (1312, 2528, 2420),
}


def primitive(algorithm, op, board="host", implementation="wolfssl", profile="fast"):
    return Cell(
        board=board,
        target="rv32" if board == "rv32" else "host",
        trial="primitive",
        algorithm=algorithm,
        op=op,
        implementation=implementation,
        profile=profile,
    )


def every_op(algorithm, costs, **cell):
    first = primitive(algorithm, "keygen", **cell)
    return {first.but(op=op): costs for op in PRIMITIVES[algorithm].ops}


def _measured(cell, value, sizes):
    public, secret, output = sizes.get(cell.algorithm, (32, 32, 64))
    found = {"public_key_bytes": public, "secret_key_bytes": secret, "stack_peak": 3000}
    if PRIMITIVES[cell.algorithm].kind == "kem":
        found["ciphertext_bytes"] = output
    elif cell.op != "keygen":
        found["signature_bytes"] = output
    cost = "instructions" if cell.target == "rv32" else "time_us"
    found |= {"status": "ok", "heap_peak": 0, "checked_against": "a made-up answer"}
    return found | (value if isinstance(value, dict) else {cost: value})


def primitive_run(folder, costs, *, sizes=SIZES, **campaign):
    """`costs` gives each cell's samples: a cost, some columns, or a status. They are instructions
    on the board rv32, and microseconds elsewhere. A short cell has waived the rest."""
    run = made_up_run(folder, {cell: [1] * len(values) for cell, values in costs.items()})
    manifest, iterations = run.manifest.model_dump(mode="json"), run.manifest.iterations
    manifest["campaign"] |= campaign
    for name, board in manifest["boards"].items():
        image, *_ = board["images"].values()
        keys = (
            ImageContents.of(cell, per_config=False).key for cell in costs if cell.board == name
        )
        board["images"] = dict.fromkeys(keys, image | {"flash_bytes": 90_000})
        if name != "rv32":
            board |= {"cost": "time_us", "emulated": False}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with run.samples.open("w") as file:
        for cell, values in costs.items():
            for iteration, value in enumerate(values):
                block = iteration * 5 // len(values)
                sample = {"boot": block + 1, "block": block, "iteration": iteration}
                if isinstance(value, str):
                    sample |= {"status": value, "error": f"because {value}"}
                else:
                    sample |= _measured(cell, value, sizes)
                if iteration == len(values) - 1 < iterations - 1:
                    sample["skipped"] = iterations - len(values)
                print(json.dumps(cell.columns() | sample), file=file)
    return open_run(folder)
