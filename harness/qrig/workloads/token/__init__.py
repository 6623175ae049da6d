"""A token that holds a signing key behind a PIN, and logs its owner in to a web service."""

from pathlib import Path

from qrig.core.workload import Command, Workload
from qrig.workloads.token import trials

WORKLOAD = Workload(
    name="token",
    trials=(trials.TOKEN,),
    planner=f"{__name__}.planner:TokenPlanner",
    firmware=f"{__name__}.firmware:application",
    runner=f"{__name__}.sampler.runner:TokenRunner",
    report=f"{__name__}.report.sections:sections",
    description=f"{__name__}.report.description:TokenDescription",
    campaigns=Path(__file__).with_name("campaigns"),
    commands={
        "token": Command(
            f"{__name__}.commands.token:app", "A token that keeps a signing key behind a PIN."
        )
    },
)
