"""TLS sessions that add a key from quantum key distribution, and simulated key managers."""

from pathlib import Path

from qrig.core.workload import Command, Workload
from qrig.workloads.qkd import trials

WORKLOAD = Workload(
    name="qkd",
    trials=(trials.SESSION,),
    planner=f"{__name__}.planner:QkdPlanner",
    firmware=f"{__name__}.firmware:application",
    runner=f"{__name__}.sampler.runner:QkdRunner",
    report=f"{__name__}.report.sections:sections",
    description=f"{__name__}.report.description:SessionDescription",
    campaigns=Path(__file__).with_name("campaigns"),
    commands={
        "kme": Command(
            f"{__name__}.command:kme",
            "Run a simulated pair of QKD key managers until Ctrl-C or SIGTERM.",
        )
    },
)
