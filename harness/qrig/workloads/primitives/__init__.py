"""Single operations of KEMs and signature schemes, in several implementations."""

from pathlib import Path

from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.core.workload import Workload
from qrig.workloads.primitives import algorithms, trials


def _contents(cell: Cell, per_config: bool) -> ImageContents:
    name = algorithms.application(cell.implementation, cell.algorithm)
    return ImageContents(cell.profile, application=name)


WORKLOAD = Workload(
    name="primitives",
    trials=(trials.PRIMITIVE, trials.LEAKAGE),
    planner=f"{__name__}.planner:PrimitivesPlanner",
    firmware=f"{__name__}.firmware:application",
    runner=f"{__name__}.sampler.runner:PrimitivesRunner",
    report=f"{__name__}.report.sections:sections",
    description=f"{__name__}.report.description:PrimitiveDescription",
    contents=_contents,
    campaigns=Path(__file__).with_name("campaigns"),
)
