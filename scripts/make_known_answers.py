"""Writes known-answers.json, for wolfSSL's algorithms that `cryptography` lacks.

Usage: make_known_answers.py OPENSSL, where that program is OpenSSL 3.5 or later.
"""

import contextlib
import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from qrig.boards.host.settings import HostSettings
from qrig.boards.host.target import HostConsole
from qrig.core.contents import ImageContents
from qrig.core.processes import run_tool
from qrig.device.agent import Agent
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.primitives.sampler import known_answers
from qrig.workloads.primitives.sampler.bench import Bench, History
from qrig.workloads.primitives.sampler.known_answers import MESSAGE, SEED


def _draws(*lengths: int) -> Iterator[bytes]:
    """From SP 800-90A's CTR_DRBG."""

    def blocks(state: bytes, length: int) -> bytes:
        counter = ((int.from_bytes(state[32:]) + 1) % 2**128).to_bytes(16)
        return (
            Cipher(algorithms.AES(state[:32]), modes.CTR(counter)).encryptor().update(bytes(length))
        )

    state = bytes(a ^ b for a, b in zip(blocks(bytes(48), 48), SEED, strict=True))
    for length in lengths:
        stream = blocks(state, -(-length // 16) * 16 + 48)
        state = stream[-48:]
        yield stream[:length]


def slh_dsa_hash(openssl: str, algorithm: str) -> str:
    n = int(re.findall(r"\d{3}", algorithm)[0]) // 8
    seeds, hedge = _draws(3 * n, n)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "message").write_bytes(MESSAGE)
        for arguments in (
            f"genpkey -algorithm {primitives.label(algorithm)} -pkeyopt hexseed:{seeds.hex()} "
            "-outform DER -out key",
            f"pkeyutl -sign -inkey key -in message -pkeyopt hextest-entropy:{hedge.hex()} -out sig",
        ):
            run_tool([openssl, *arguments.split()], seconds=300, cwd=folder)
        secret = (folder / "key").read_bytes()[-4 * n :]
        signed = (folder / "sig").read_bytes() + MESSAGE
    fields = {"count": 0, "seed": SEED, "mlen": len(MESSAGE), "msg": MESSAGE}
    fields |= {"pk": secret[2 * n :], "sk": secret, "smlen": len(signed), "sm": signed}
    text = "".join(
        f"{key} = {value.hex().upper() if isinstance(value, bytes) else value}\n"
        for key, value in fields.items()
    )
    return hashlib.sha256(text.encode()).hexdigest()


def _falcon_signature(algorithm: str) -> dict[str, str]:
    application = primitives.application(primitives.LIBOQS, algorithm)
    image = HostSettings().firmware(ImageContents("fast", application=application))
    with (
        tempfile.TemporaryFile() as log,
        contextlib.closing(HostConsole(image.build(), None, log)) as console,
    ):
        agent = Agent(console, log)
        agent.start(image.build_id)
        bench = Bench(agent, algorithm, primitives.LIBOQS, History(), 60)
        bench.choose()
        known_answers.found(bench)
        public, signature = bench.get("public").hex(), bench.get("output").hex()
    return {"from": "liboqs", "public": public, "signature": signature}


def main(openssl: str) -> None:
    hashes, signatures = {}, {}
    for name in primitives.IMPLEMENTATIONS[primitives.WOLFSSL]:
        family, label = primitives.PRIMITIVES[name].family, primitives.label(name)
        if family == "ml-kem":
            hashes[name] = {"from": "liboqs", "sha256": known_answers.of_liboqs("kem")[label]}
        elif family == "slh-dsa":
            hashes[name] = {"from": "OpenSSL", "sha256": slh_dsa_hash(openssl, name)}
        elif family == "falcon":
            signatures[name] = _falcon_signature(name)
    text = json.dumps({"hashes": hashes, "signatures": signatures}, indent=1)
    known_answers.STORED.write_text(text + "\n")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).absolute()))
