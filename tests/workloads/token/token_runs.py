"""Run folders with made-up samples of the token."""

import json
import random

from qrig.core.cell import Cell
from qrig.store.run_folder import open_run
from qrig.workloads.token import algorithms as tokens
from support.runs import made_up_run

STATIC_RAM = 50_000
# The public key, the signature and the certificate.
SIZES = {
    "ml-dsa-87": (2592, 4627, 7500),
    "falcon-1024": (1793, 1270, 6700),
    "ecdsa-p384": (97, 96, 480),
}
SIGNING = {"ml-dsa-87": 4000, "falcon-1024": 12_000, "ecdsa-p384": 1000}
HEAPS = {"ml-dsa-87": 30_000, "falcon-1024": 140_000, "ecdsa-p384": 5000}


def _measured(cell, iteration, noise):
    public, signature, certificate = SIZES[cell.algorithm]
    signature += iteration % 5 - 2 if cell.algorithm == "falcon-1024" else 0
    signing = SIGNING[cell.algorithm] * noise
    steps = [500 * noise, 900 * noise, 3000 * noise, signing, 400 * noise, 1200 * noise]
    costs = [5 * signing, steps[2], signing, steps[1] + steps[4], sum(steps)]
    cost, is_linked = costs[tokens.OPS.index(cell.op)], cell.op in ("transfer", "login")
    heap = HEAPS[cell.algorithm] + 700 * (cell.op == "keygen")
    found = {"status": "ok", "heap_peak": heap - 100, "stack_peak": 6000, "apdus": 1}
    found |= {"tx_bytes": 20, "rx_bytes": 2, "public_key_bytes": public}
    found["secret_key_bytes"] = tokens.ALGORITHMS[cell.algorithm].secret_key_bytes
    if cell.op != "keygen":
        found["certificate_bytes"] = certificate
    if is_linked or cell.op == "sign":
        found["signature_bytes"] = signature
    if is_linked:
        found |= {"apdus": 40, "tx_bytes": 200, "rx_bytes": certificate + signature}
    if cell.op == "login":
        found["token_bytes"] = 4 * (certificate + signature) // 3
    if cell.target != "host":
        found["heap_needed"] = heap
    if cell.target == "rv32":
        return found | {"instructions": round(10_000 * cost)}
    if cell.op == "login":
        found |= dict(zip(tokens.STEP_METRICS, steps, strict=True))
    return found | {"time_us": cost} | ({"board_us": cost / 4} if is_linked else {})


def token_run(folder, boards=("host", "rv32"), ops=tokens.OPS, status=None, iterations=10):
    """Each board is named after its target. `status` may give one for a cell and an iteration."""
    cells = [
        Cell(board=board, target=board, trial="token", profile="fast", algorithm=name, op=op)
        for board in boards
        for name in tokens.ALGORITHMS
        for op in ops
    ]
    run = made_up_run(folder, {cell: [1] * iterations for cell in cells})
    manifest, chance = run.manifest.model_dump(mode="json"), random.Random(1)
    for name, board in manifest["boards"].items():
        image = board["images"]["fast"] | {"flash_bytes": 200_000, "ram_bytes": STATIC_RAM}
        board["images"] = {"fast:token": image}
        if name == "rv32":
            image["heap"], board["stack"] = 147_456, 32_768
        else:
            board |= {"cost": "time_us", "emulated": False, "heap": None}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with run.samples.open("w") as file:
        for cell in cells:
            for iteration in range(iterations):
                block = iteration * 5 // iterations
                sample = {"boot": block + 1, "block": block, "iteration": iteration}
                if failure := status and status(cell, iteration):
                    sample |= {"status": failure, "error": f"because {failure}"}
                else:
                    sample |= _measured(cell, iteration, chance.uniform(0.99, 1.01))
                print(json.dumps(cell.columns() | sample), file=file)
    return open_run(folder)
