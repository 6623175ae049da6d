"""The first test of a NIST known-answer file, which is compared by its SHA-256."""

import functools
import json
import re
from pathlib import Path
from typing import Any

from qrig.build import sources
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.primitives.firmware import PQCLEAN
from qrig.workloads.primitives.sampler.bench import Bench, Buffer

# The first outputs of the generator, when it is seeded with the bytes 0 to 47.
SEED = bytes.fromhex(
    "061550234d158c5ec95595fe04ef7a25767f2e24cc2bc479"
    "d09d86dc9abcfde7056a8c266f9ef97ed08541dbd2e1ffa1"
)
MESSAGE = bytes.fromhex("d81c4d8d734fcbfbeade3d3f8a039faa2a2c9957e835ad55b22e75bf57bb556ac8")
STORED = Path(__file__).with_name("known-answers.json")
_FALCON_NONCE_BYTES = 40


@functools.cache
def stored() -> dict[str, Any]:
    return dict(json.loads(STORED.read_bytes()))


@functools.cache
def of_liboqs(kind: str) -> dict[str, str]:
    table = json.loads(
        (sources.fetch(sources.LIBOQS) / f"tests/KATs/{kind}/kats.json").read_bytes()
    )
    return {name: hashes["single"] for name, hashes in table.items()}


def _of_pqclean(algorithm: str) -> str:
    (meta,) = sources.fetch(PQCLEAN).glob(f"*/{algorithm.replace('-', '')}/META.yml")
    return str(re.findall(r"nistkat-sha256: (\w+)", meta.read_text())[0])


def expected(bench: Bench) -> tuple[str, str] | None:
    """The hash, and whose it is."""
    if bench.implementation == primitives.LIBOQS:
        return of_liboqs(bench.primitive.kind)[bench.primitive.label], "liboqs"
    if bench.implementation == primitives.PQCLEAN:
        return _of_pqclean(bench.algorithm), "PQClean"
    entry = stored()["hashes"].get(bench.algorithm)
    return entry and (entry["sha256"], entry["from"])


def _signed_message(bench: Bench) -> tuple[int, list[str | Buffer]]:
    """Its length and parts. Each submission lays the message and the signature out in its way."""
    length, message = bench.length("output"), MESSAGE.hex().upper()
    if bench.primitive.family in ("cross", "uov"):
        return length + len(MESSAGE), [message, Buffer("output")]
    if bench.primitive.family != "falcon" or "padded" in bench.algorithm:
        return length + len(MESSAGE), [Buffer("output"), message]
    header, *nonce = bench.get("output")[: 1 + _FALCON_NONCE_BYTES]
    start = (length - len(nonce)).to_bytes(2) + bytes(nonce) + MESSAGE + bytes([header - 0x10])
    return 2 + length + len(MESSAGE), [start.hex().upper(), Buffer("output", 1 + len(nonce))]


def found(bench: Bench) -> str:
    """Leaves the keys and the output of the test on the board."""
    bench.seed(SEED)
    head = f"count = 0\nseed = {SEED.hex().upper()}\n"
    keys: list[str | Buffer] = ["pk = ", Buffer("public"), "\nsk = ", Buffer("secret")]
    if bench.primitive.kind == "kem":
        bench.run("keygen", "encaps", "decaps")
        outputs: list[str | Buffer] = ["\nct = ", Buffer("output"), "\nss = ", Buffer("recovered")]
        return bench.digest([head, *keys, *outputs, "\n"])
    bench.put(message=MESSAGE)
    bench.run("keygen", "sign")
    length, signed = _signed_message(bench)
    head += f"mlen = {len(MESSAGE)}\nmsg = {MESSAGE.hex().upper()}\n"
    return bench.digest([head, *keys, f"\nsmlen = {length}\nsm = ", *signed, "\n"])
