"""Files to import, and importing them without the report."""

import csv
import io
import tempfile
from pathlib import Path
from types import SimpleNamespace

from qrig.store.export import export
from qrig.tools.importing.folder import write_run
from support.cli import rows

BANNER = "ets Jul 29 2019 12:21:46\n\nrst:0xc (SW_CPU_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\n"
BODY = """\
[BENCH] entropy_get,16,0,21
[BENCH_ERR] entropy_get,16,1,ret=-5
[BENCH] entropy_add,64,0,33
[BENCH] entropy_roundtrip,32,0,58
[BENCH] dtls_handshake_plus_first_req,48,0,310500
[BENCH_ERR] handshake_first_req,1,ret=-2
[BENCH] dtls_handshake_plus_first_req,49,2,298250
[BENCH] coap_rtt,49,0,18100
[BENCH] coap_rtt,47,1,24900
"""
BENCH_NAME = "udp_conv_stats_KYBER_LEVEL3_DILITHIUM_LEVEL5_n3_pki_scenarioA.csv"
BENCH_CSV = """\
duration;cpu_cycles;frames_sent;bytes_sent
0.052;;;
1.007;;;
0.06;;;
------------;------------;------------;------------
0.373;5000000;7.0;2100.0
0.448;;0.5;80.0
--;--;7;2100
"""


def serial_log(body=BODY, end="[BENCH_END]\n", **facts):
    facts = {
        "board": "devkit",
        "heap_pool_size": 98304,
        "transport": "coaps",
        "key_exchange": "ECDHE-P256",
        "signature": "ML-DSA-44",
        "cert_verify": "disabled",
        "proxy_backend": "http://127.0.0.1:6065/random_number/8",
        **facts,
    }
    header = "".join(f"[BENCH_META] {key},{value}\n" for key, value in facts.items() if value)
    return f"{BANNER}[BENCH_START]\n{header}{body}{end}"


def export_text(run):
    out = io.StringIO()
    export(run, out)
    return out.getvalue()


def resaved(run, changes):
    """`changes` gives a function for each column to change."""
    samples, out = rows(export_text(run)), io.StringIO()
    writer = csv.DictWriter(out, list(samples[0]), delimiter=";")
    writer.writeheader()
    writer.writerows(row | {key: to(row[key]) for key, to in changes.items()} for row in samples)
    return out.getvalue()


def imported(*contents, name=None, names=None):
    """Each of `contents` is a file's text or bytes."""
    names = names or [name or "file", *(f"file{n}" for n in range(1, len(contents)))]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "in", each) for each in names]
        for file, content in zip(files, contents, strict=True):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        run, _ = write_run(files, Path(folder, "run"))
        text = export_text(run)
    notes = " ".join(note for record in run.manifest.imports for note in record.notes)
    return SimpleNamespace(text=text, rows=rows(text), manifest=run.manifest, notes=notes)


def columns(result, *names, **where):
    chosen = [row for row in result.rows if where.items() <= row.items()]
    return [tuple(row[name] for name in names) for row in chosen]
