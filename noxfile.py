# /// script
# dependencies = ["nox>=2025.5"]
# ///
"""`nox` runs the checks and the tests. `nox -l` also lists a session for each configuration.

QRIG_CAMPAIGN chooses the campaign (default: paper), and QRIG_RIG the rig.
"""

import importlib.util
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import nox

ROOT = Path(__file__).parent
nox.options.sessions = ["lint", "tests"]


def _from_environment(variable: str) -> Path | None:
    # nox has changed to this file's folder by now. The shell remembers where it was called from.
    value = os.environ.get(variable)
    return Path(os.environ.get("PWD", ""), value) if value else None


def _campaign() -> str:
    """A file, or the name of a shipped one."""
    given = _from_environment("QRIG_CAMPAIGN") or Path("paper")
    return str(given) if given.is_file() or given.suffix else given.name


def _python_with_qrig() -> str:
    """Listing the sessions takes qrig's own planner, even where only nox is installed."""
    if importlib.util.find_spec("qrig"):
        return sys.executable
    folder = ROOT / ".nox/planner"
    python, stamp, project = folder / "bin/python", folder / "installed", ROOT / "pyproject.toml"
    if not stamp.exists() or stamp.stat().st_mtime < project.stat().st_mtime:
        print(f"Installing qrig in {folder}, to list the campaign's sessions", file=sys.stderr)
        venv.create(folder, clear=True, with_pip=True)
        install = [str(python), "-m", "pip", "install", "--quiet", "--editable", str(ROOT)]
        subprocess.run(install, check=True, stdout=sys.stderr, timeout=1800)
        stamp.touch()
    return str(python)


def _configurations() -> list[nox.param]:
    command = [_python_with_qrig(), "-m", "qrig.campaign.sessions", CAMPAIGN]
    listed = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if listed.returncode:
        sys.exit(f"QRIG_CAMPAIGN: {listed.stderr.strip()}")
    return [nox.param(glob, id=name) for name, glob in json.loads(listed.stdout).items()]


def _own_environment(session: nox.Session) -> list[str]:
    return [f"BIN={session.bin}", "ENVIRONMENT="]


CAMPAIGN = _campaign()
RIG = ["--rig", str(rig)] if (rig := _from_environment("QRIG_RIG")) else []


@nox.session
def lint(session: nox.Session) -> None:
    """ruff, mypy, import-linter, clang-format and actionlint."""
    session.install("-e", ".[dev]")
    # The Makefile holds the commands, so that `make test` and nox cannot drift apart.
    session.run("make", "lint", *_own_environment(session), external=True)


@nox.session
def tests(session: nox.Session) -> None:
    """The tests, with the C under sanitizers. Arguments after -- go to pytest."""
    session.install("-e", ".[dev]")
    session.run("qrig", "doctor")
    session.run("make", "test-tools", "estimators", *_own_environment(session), external=True)
    session.run("pytest", *session.posargs)


@nox.session
def notebooks(session: nox.Session) -> None:
    """Execute every notebook, and leave the files as they are."""
    session.install(".[notebooks]")
    for notebook in sorted(ROOT.glob("notebooks/*.ipynb")):
        session.run("jupyter", "execute", "--timeout=1800", notebook)


@nox.session
def load(session: nox.Session) -> None:
    """Load the server, and compare it with libcoap's example. Try `-- --help`."""
    session.install("-e", ".")
    session.run("python", "-m", "benchmarks.load", *session.posargs)


@nox.session
def report_speed(session: nox.Session) -> None:
    """Time the report of a million samples, and of a tenth as many."""
    session.install("-e", ".")
    session.run("python", "-m", "benchmarks.report_speed", *session.posargs)


@nox.session
def history_speed(session: nox.Session) -> None:
    """Time the history of a year of nightly runs, and of one more night."""
    session.install("-e", ".")
    session.run("python", "-m", "benchmarks.history_speed", *session.posargs)


@nox.session
def start_up(session: nox.Session) -> None:
    """Time `qrig --version` and `qrig --help`."""
    session.install(".")
    session.run("python", "-m", "benchmarks.start_up")


@nox.session
def reading_memory(session: nox.Session) -> None:
    """Check the memory that exporting and loading a million samples take."""
    session.install("-e", ".")
    session.run("python", "-m", "benchmarks.reading_memory", *session.posargs)


@nox.session
def lossy_path(session: nox.Session) -> None:
    """Check handshakes on a lossy path, and the harness's own cost, against their targets."""
    session.install("-e", ".")
    session.run("python", "-m", "benchmarks.lossy_path", *session.posargs)


@nox.session
def liboqs_agreement(session: nox.Session) -> None:
    """Check the primitive trial against liboqs's own speed tools."""
    session.install("-e", ".")
    session.run("python", "-m", "benchmarks.liboqs_agreement", *session.posargs)


@nox.session
def interop(session: nox.Session) -> None:
    """Build OpenSSL 4.1, and test its DTLS 1.3 client against the server."""
    session.install("-e", ".[dev]")
    folder = "tests/workloads/entropy/interop"
    built = session.run("python", f"{folder}/build_openssl.py", silent=True, stderr=None)
    session.run("pytest", folder, *session.posargs, env={"QRIG_OPENSSL": str(built).strip()})


@nox.session
def campaign(session: nox.Session) -> None:
    """Run a campaign. Arguments after -- go to `qrig run`."""
    session.install(".[simulate]")
    session.run("qrig", "run", *(session.posargs or [CAMPAIGN, *RIG]))


@nox.session(tags=["measure"])
@nox.parametrize("only", _configurations())
def config(session: nox.Session, only: str) -> None:
    """Measure one configuration. Arguments after -- go to `qrig run`."""
    session.install(".[simulate]")
    session.run("qrig", "run", CAMPAIGN, "--only", only, *RIG, *session.posargs)
