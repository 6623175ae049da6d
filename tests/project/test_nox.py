"""nox's sessions."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import cli
from support.paths import ROOT

NOX = ["-m", "nox", "--noxfile", ROOT / "noxfile.py"]
# Stands for an environment that has nox and none of the rig's libraries.
BARE = """
import runpy, sys
for name in "pydantic cryptography serial yaml numpy typer rich elftools".split():
    sys.modules[name] = None
runpy.run_module("nox", run_name="__main__")
"""


def python(*arguments, **env):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "PWD": os.getcwd()} | env
    return subprocess.run(
        [sys.executable, *arguments],
        env=env,
        capture_output=True,
        text=True,
        timeout=590,
        check=False,
    )


def test_the_sessions_are_listed_without_the_rigs_libraries():
    done = python("-c", BARE, *NOX[2:], "--list")
    names = set(re.findall(r"^[*-] (\S+) .*->", done.stdout, re.M))
    assert {"lint", "tests", "notebooks", "config(ml-kem-512+ml-dsa-44+verify/paper)"} <= names
    # Twelve DTLS configurations, plain CoAP and the pool, in two profiles.
    assert sum(name.startswith("config(") for name in names) == 28


def test_one_configurations_session_measures_it_and_no_other(lab):
    matrix = {"KEX": ["ML_KEM_512", "P-256"], "verify": [False, True]}
    lab.write("mine.toml", {"iterations": 3, "trials": ["handshake", "refill"], "matrix": matrix})
    lab.rig({"sim": lab.entry(lab.board())})
    session = ["--no-venv", "--no-install", "--session", "config(ml-kem-512+ml-dsa-44/fast)"]
    out = ["--", "--out", lab.folder / "run"]
    done = python(*NOX, *session, *out, QRIG_CAMPAIGN="mine.toml", QRIG_RIG="rig.toml")
    assert done.returncode == 0, done.stderr
    samples = [(s["board"], s["kex"], s["verify"], s["status"]) for s in cli.exported("run")]
    assert samples == [("sim", "ml-kem-512", "false", "ok")] * 6


def test_a_bad_campaign_is_explained(lab):
    lab.write("mine.toml", {"matrix": {"kex": "kyber512"}})
    done = python(*NOX, "--list", QRIG_CAMPAIGN="mine.toml")
    assert ("write 'ml-kem-512'" in done.stderr, "Traceback" in done.stderr) == (True, False)
