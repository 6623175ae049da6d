"""What the workload measures. Every qrig command loads this file, so it imports little."""

from pathlib import Path

from qrig.ext import HEAP_PEAK, INSTRUCTIONS, STACK_PEAK, TIME, Dimension, Metric, Trial, Workload

TRIAL = Trial(
    name="checksum",
    workload="checksum",
    title="Checksums",
    span="One checksum of a message of random bytes.",
    dimensions=(Dimension("method", in_configuration=True), Dimension("length", "whole")),
    metrics=(TIME, INSTRUCTIONS, HEAP_PEAK, STACK_PEAK, Metric("bytes_read", "Read", "bytes")),
)
WORKLOAD = Workload(
    name="checksum",
    trials=(TRIAL,),
    planner="qrig_example.planner:ChecksumPlanner",
    firmware=Path(__file__).with_name("checksum"),
    campaigns=Path(__file__).with_name("campaigns"),
)
