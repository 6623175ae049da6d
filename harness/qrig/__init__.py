"""A benchmarking rig for post-quantum cryptography on small devices.

The names here are the public API, described in docs/python.md. Submodules are private.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qrig.api.analysis import load, plot, rank, summarize
    from qrig.api.comparing import Comparison, compare
    from qrig.api.doctor import diagnose
    from qrig.api.histories import History, history
    from qrig.api.machine import build_images
    from qrig.api.merging import merge
    from qrig.api.rerunning import Rerun, rerun
    from qrig.api.results import export_csv, write_for_paper, write_report
    from qrig.api.runs import Run, resume_run, run_campaign
    from qrig.core.checks import Check
    from qrig.core.errors import InputError, QrigError
    from qrig.runner.progress import Progress
    from qrig.tools.energy.api import import_energy
    from qrig.tools.importing.api import import_run
    from qrig.workloads.entropy.bench import Board, Measurement
    from qrig.workloads.entropy.choosing.api import choose
    from qrig.workloads.entropy.client.fetching import fetch
    from qrig.workloads.entropy.server.api import serve
    from qrig.workloads.entropy.server.process import Server
    from qrig.workloads.qkd.api import simulate_kme
    from qrig.workloads.qkd.kme import SimulatedKme
    from qrig.workloads.token.login_service import serve_logins

# Imported on first use: pytest loads this package at every start, and nox without its libraries.
_HOMES = {
    "workloads.entropy.bench": ("Board", "Measurement"),
    "api.comparing": ("Comparison", "compare"),
    "api.doctor": ("diagnose",),
    "core.checks": ("Check",),
    "tools.energy.api": ("import_energy",),
    "tools.importing.api": ("import_run",),
    "workloads.qkd.api": ("simulate_kme",),
    "api.machine": ("build_images",),
    "api.results": ("export_csv", "write_for_paper", "write_report"),
    "api.analysis": ("load", "plot", "rank", "summarize"),
    "api.histories": ("History", "history"),
    "api.merging": ("merge",),
    "api.rerunning": ("Rerun", "rerun"),
    "api.runs": ("Run", "resume_run", "run_campaign"),
    "workloads.entropy.choosing.api": ("choose",),
    "workloads.entropy.client.fetching": ("fetch",),
    "workloads.entropy.server.api": ("serve",),
    "workloads.token.login_service": ("serve_logins",),
    "core.errors": ("InputError", "QrigError"),
    "runner.progress": ("Progress",),
    "workloads.qkd.kme": ("SimulatedKme",),
    "workloads.entropy.server.process": ("Server",),
}

__all__ = [
    "Board",
    "Check",
    "Comparison",
    "History",
    "InputError",
    "Measurement",
    "Progress",
    "QrigError",
    "Rerun",
    "Run",
    "Server",
    "SimulatedKme",
    "build_images",
    "choose",
    "compare",
    "diagnose",
    "export_csv",
    "fetch",
    "history",
    "import_energy",
    "import_run",
    "load",
    "merge",
    "plot",
    "rank",
    "rerun",
    "resume_run",
    "run_campaign",
    "serve",
    "serve_logins",
    "simulate_kme",
    "summarize",
    "write_for_paper",
    "write_report",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            if module.startswith("workloads."):
                loader = importlib.import_module("qrig.core.workload")
                loader.require_workload(module.split(".")[1], f"qrig.{name}")
            found = getattr(importlib.import_module(f"qrig.{module}"), name)
            if isinstance(found, type):
                return found
            return importlib.import_module("qrig.api.arguments").with_checked_arguments(found)
    raise AttributeError(f"module 'qrig' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
