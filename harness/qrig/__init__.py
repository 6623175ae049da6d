"""A benchmarking rig for post-quantum cryptography on small devices.

The names here are the public API, described in docs/python.md. Submodules are private.
"""

from qrig.api.machine import Check, build_images, diagnose
from qrig.api.results import export_csv, write_report
from qrig.api.runs import Run, resume_run, run_campaign
from qrig.api.serving import serve
from qrig.common.errors import InputError, QrigError
from qrig.runner.progress import Progress
from qrig.services.server import Server

__all__ = [
    "Check",
    "InputError",
    "Progress",
    "QrigError",
    "Run",
    "Server",
    "build_images",
    "diagnose",
    "export_csv",
    "resume_run",
    "run_campaign",
    "serve",
    "write_report",
]
