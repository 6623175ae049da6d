import contextlib
import json
import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from qrig.cli.terminal import PkiOption
from qrig.services.addresses import LOOPBACK
from qrig.workloads.qkd.api import simulate_kme
from qrig.workloads.qkd.dimensions import DEFAULT_KEY_RATE, DEFAULT_STORE
from qrig.workloads.qkd.kme import ALICE, BOB, SimulatedKme
from qrig.workloads.qkd.kme.settings import DEFAULT_PKI, DEFAULT_PORT


def _site(pair: SimulatedKme, sae: str) -> dict[str, str]:
    return {
        "url": pair.url,
        "sae_id": sae,
        "certificate": str(pair.pki / f"{sae}.pem"),
        "key": str(pair.pki / f"{sae}.key"),
        "ca": str(pair.pki / "ca.pem"),
    }


def _announce(pair: SimulatedKme, key_rate: float, store: int, delay_ms: float) -> None:
    alice = _site(pair, ALICE)
    curl = ["curl", "--cacert", alice["ca"], "--cert", alice["certificate"], "--key", alice["key"]]
    lines = [
        "Simulated key managers (ETSI GS QKD 014). The keys are not quantum-distributed.",
        f"Key rate: {key_rate:,.10g} bit/s. Store: {store:,} × 256 bits. Delay: {delay_ms:g} ms.",
        f"Listening: {pair.url}",
        "",
        "Try it:",
        shlex.join([*curl, f"{pair.url}/api/v1/keys/{BOB}/status"]),
        "",
        "# For a rig file: a simulated pair",
    ]
    for table, site in (("alice", alice), ("bob", _site(pair, BOB))):
        # A JSON string is also a TOML string.
        rows = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in site.items()]
        lines += [f"[qkd.{table}]", *rows, ""]
    print(*lines, sep="\n", flush=True)


def kme(
    port: Annotated[int, typer.Option(metavar="N", help="0 picks a free one.")] = DEFAULT_PORT,
    pki: PkiOption = Path(DEFAULT_PKI),
    bind: Annotated[str, typer.Option(metavar="ADDR", help="The address to listen on.")] = LOOPBACK,
    host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A further name for its certificate. Repeatable."),
    ] = None,
    key_rate: Annotated[
        float, typer.Option(metavar="N", help="Bits a second. With 0 the store never refills.")
    ] = DEFAULT_KEY_RATE,
    store: Annotated[
        int, typer.Option(metavar="N", help="Keys of 256 bits. It starts full.")
    ] = DEFAULT_STORE,
    delay_ms: Annotated[float, typer.Option(metavar="N", help="Added to each key call.")] = 0,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Append a line for each call, without keys.")
    ] = None,
) -> None:
    options = dict(locals())
    options["hosts"] = options.pop("host") or ()
    with contextlib.suppress(KeyboardInterrupt), simulate_kme(**options) as pair:
        _announce(pair, key_rate, store, delay_ms)
        while True:
            pair.check()
            time.sleep(0.25)
