"""A user's own C: three functions, or a folder in PQClean's layout."""

from qrig.core.operations import CIPHERTEXT_SIZE, KEY_SIZES, SIGNATURE_SIZE
from qrig.core.trial import BURST, METERED, Dimension, Metric, Trial
from qrig.core.workload import Command, Workload

CODE_SIZE = Metric("code_bytes", "Code and constants", "bytes")
STATIC_SIZE = Metric("static_bytes", "Static RAM", "bytes")
TRIAL = Trial(
    name="benchmark",
    workload="benchmark",
    title="Benchmarks",
    span=(
        "One call of the benchmark's own code, with the reading of the clock on either side. Its "
        "inputs are made before that, and its result is checked afterwards."
    ),
    dimensions=(
        Dimension("benchmark", in_configuration=True),
        Dimension("op"),
        Dimension("size", "whole"),
    ),
    required=("benchmark",),
    metrics=(*METERED, *BURST, CODE_SIZE, STATIC_SIZE, *KEY_SIZES, CIPHERTEXT_SIZE, SIGNATURE_SIZE),
    application="benchmark-{benchmark}",
    effort=4,
)
WORKLOAD = Workload(
    name="benchmark",
    trials=(TRIAL,),
    planner=f"{__name__}.planner:BenchmarkPlanner",
    firmware=f"{__name__}.runner:application",
    runner=f"{__name__}.runner:BenchmarkRunner",
    report=f"{__name__}.report.sections:sections",
    description=f"{__name__}.report.sections:BenchmarkDescription",
    commands={
        "new benchmark": Command(
            f"{__name__}.command:benchmark",
            "Write NAME/NAME.c and NAME/campaign.toml, which run as they are.",
        )
    },
)
