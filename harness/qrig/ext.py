"""What another package needs to add a workload or a kind of board. docs/extending.md shows how."""

import importlib
from typing import TYPE_CHECKING

from qrig.core.errors import InputError, QrigError
from qrig.core.trial import (
    HEAP_PEAK,
    INSTRUCTIONS,
    STACK_PEAK,
    TIME,
    Column,
    Dimension,
    Metric,
    Trial,
)
from qrig.core.workload import Command, Workload, workloads

if TYPE_CHECKING:
    from qrig.build.application import Application
    from qrig.build.images import NATIVE, Toolchain
    from qrig.build.tools import Tool
    from qrig.campaign.planner import Planner
    from qrig.core.capabilities import Capabilities
    from qrig.core.cell import Cell
    from qrig.core.files import Several, Table
    from qrig.core.processes import Child
    from qrig.device.local import LocalTarget
    from qrig.device.target import BoardSettings, Target
    from qrig.report.description import Description
    from qrig.report.section import Exhibit, Finding, Headline, Section
    from qrig.report.sections import plain_section
    from qrig.report.table import TextTable
    from qrig.runner.sampler import Sampler
    from qrig.runner.workload import Runner

# Imported on first use, because every command loads each workload's declaration.
_HOMES = {
    "build.application": ("Application",),
    "build.images": ("NATIVE", "Toolchain"),
    "build.tools": ("Tool",),
    "campaign.planner": ("Planner",),
    "core.capabilities": ("Capabilities",),
    "core.cell": ("Cell",),
    "core.files": ("Several", "Table"),
    "core.processes": ("Child",),
    "device.local": ("LocalTarget",),
    "device.target": ("BoardSettings", "Target"),
    "report.description": ("Description",),
    "report.section": ("Exhibit", "Finding", "Headline", "Section"),
    "report.sections": ("plain_section",),
    "report.table": ("TextTable",),
    "runner.sampler": ("Sampler",),
    "runner.workload": ("Runner",),
}

__all__ = [
    "HEAP_PEAK",
    "INSTRUCTIONS",
    "NATIVE",
    "STACK_PEAK",
    "TIME",
    "Application",
    "BoardSettings",
    "Capabilities",
    "Cell",
    "Child",
    "Column",
    "Command",
    "Description",
    "Dimension",
    "Exhibit",
    "Finding",
    "Headline",
    "InputError",
    "LocalTarget",
    "Metric",
    "Planner",
    "QrigError",
    "Runner",
    "Sampler",
    "Section",
    "Several",
    "Table",
    "Target",
    "TextTable",
    "Tool",
    "Toolchain",
    "Trial",
    "Workload",
    "plain_section",
    "workloads",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"qrig.{module}"), name)
    raise AttributeError(f"module 'qrig.ext' has no attribute {name!r}")
