"""Run folders of the hybrid trial with made-up samples, whose true figures are known."""

import json
from datetime import UTC, datetime

import numpy as np

from qrig.core.cell import Cell
from qrig.store.manifest import BoardRecord, ImageRecord, Manifest
from qrig.store.run_folder import create_run
from support.settings import campaign_of

SIGNING_US = {"rsa-2048": 2500, "ecdsa-p384": 1500, "ml-dsa-44": 500}
# They add up to 3,000 µs and 700 bytes.
QKD_US = {"grant": 100, "key_retrieval": 1400, "key_id": 100, "peer_key_retrieval": 1100}
QKD_US["psk_handshake"] = 300
QKD_BYTES = {"grant": 50, "key_id": 150, "psk_handshake": 500}
AFTERWARDS_US = 200


def session(kex="ml-kem-512", sig="ml-dsa-44", tls="1.3", combiner="none", nodelay=True):
    return Cell(
        board="host",
        target="host",
        trial="hybrid",
        profile="fast",
        verify=True,
        kex=kex,
        sig=sig,
        tls=tls,
        combiner=combiner,
        nodelay=nodelay,
    )


CELLS = [
    cell
    for nodelay in (True, False)
    for cell in (
        *(
            session("x25519", sig, tls, nodelay=nodelay)
            for sig in ("rsa-2048", "ecdsa-p384")
            for tls in ("1.2", "1.3")
        ),
        *(
            session(kex, combiner=combiner, nodelay=nodelay)
            for kex in ("ml-kem-512", "ml-kem-768")
            for combiner in ("none", "concatenate", "xor")
        ),
    )
]


def _sample(cell, extra, source, noise):
    times = {"tcp": 50, "client_hello": 150, "server_flight": SIGNING_US[cell.sig]}
    times["client_finish"] = 300
    sizes = {"client_hello": 1000, "server_flight": 5000, "client_finish": 80}
    if cell.tls == "1.2":
        times["server_finish"], sizes["server_finish"] = 100, 50
    if cell.combiner != "none":
        times, sizes = times | QKD_US, sizes | QKD_BYTES
    times = {key: round(us * noise() + extra.get(key, 0)) for key, us in times.items()}
    whole = sum(times.values())
    sample = {f"step_{key}_us": us for key, us in times.items()}
    sample |= {f"step_{key}_bytes": size for key, size in sizes.items()}
    sample |= {"status": "ok", "time_us": whole, "tx_bytes": sum(sizes.values()) - 5000}
    sample["rx_bytes"] = 5000
    sample["first_response_time_us"] = whole + AFTERWARDS_US + extra.get("afterwards", 0)
    sample |= {f"negotiated_{key}": getattr(cell, key) for key in ("kex", "sig", "tls", "combiner")}
    if cell.combiner != "none" and source:
        sample["qkd_source"] = source
    if extra.get("fallback"):
        sample |= {"status": "fallback", "error": "the store is empty"}
        sample["negotiated_combiner"] = "none"
    return sample


def hybrid_run(folder, cells=CELLS, extra=None, *, source="simulated", iterations=20, **qkd):
    """`extra(cell, iteration)` gives µs to add by step, or "fallback"."""
    chance = np.random.default_rng(8)
    image = ImageRecord(build_id="0" * 16, compiler="none", sanitized=False)
    board = BoardRecord(
        target="host",
        cost="time_us",
        emulated=False,
        meaning="Made up.",
        machine="none",
        heap=None,
        images={"fast:hybrid": image},
    )
    manifest = Manifest(
        qrig_version="0",
        started=datetime.now(UTC),
        campaign=campaign_of(name="made-up", iterations=iterations).as_table(),
        rig={"qkd": qkd} if qkd else {},
        seed=0,
        only=None,
        server=None,
        libraries={},
        boards={"host": board},
        cells=list(cells),
    )
    with create_run(folder, manifest) as run, run.samples.open("w") as file:
        for cell in cells:
            for iteration in range(iterations):
                block = iteration * 5 // iterations
                added = extra(cell, iteration) if extra else {}
                sample = _sample(cell, added, source, lambda: chance.normal(1, 0.01))
                place = {"boot": block + 1, "block": block, "iteration": iteration}
                print(json.dumps({**cell.columns(), **place, **sample}), file=file)
    return run
