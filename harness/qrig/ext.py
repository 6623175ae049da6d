"""What another package needs to add a workload or a kind of board. docs/extending.md shows how."""

import importlib
from typing import TYPE_CHECKING

from qrig.core.errors import InputError, QrigError
from qrig.core.trial import Column, Dimension, Metric, Trial
from qrig.core.workload import Command, Workload, trials, workloads

if TYPE_CHECKING:
    from qrig.campaign.planner import Planner
    from qrig.core.capabilities import Capabilities
    from qrig.core.cell import Cell
    from qrig.core.files import Several, Table
    from qrig.device.local import LocalTarget
    from qrig.device.target import BoardSettings, Target, targets
    from qrig.runner.sampler import Sampler
    from qrig.runner.workload import Runner

# Imported on first use, because every command loads each workload's declaration.
_HOMES = {
    "campaign.planner": ("Planner",),
    "core.capabilities": ("Capabilities",),
    "core.cell": ("Cell",),
    "core.files": ("Several", "Table"),
    "device.local": ("LocalTarget",),
    "device.target": ("BoardSettings", "Target", "targets"),
    "runner.sampler": ("Sampler",),
    "runner.workload": ("Runner",),
}

__all__ = [
    "BoardSettings",
    "Capabilities",
    "Cell",
    "Column",
    "Command",
    "Dimension",
    "InputError",
    "LocalTarget",
    "Metric",
    "Planner",
    "QrigError",
    "Runner",
    "Sampler",
    "Several",
    "Table",
    "Target",
    "Trial",
    "Workload",
    "targets",
    "trials",
    "workloads",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"qrig.{module}"), name)
    raise AttributeError(f"module 'qrig.ext' has no attribute {name!r}")
