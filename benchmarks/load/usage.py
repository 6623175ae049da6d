"""What a process, and the rest of the machine, has used."""

import os
import platform
import re
from pathlib import Path

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


def cpu_seconds(pid: int) -> float:
    """User and system time, of every thread."""
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system = map(int, after_name[11:13])
    return (user + system) / _TICKS_PER_SECOND


def resident_kib(pid: int) -> int:
    # This file counts the pages. The figure in `status` is a cached estimate.
    found = re.search(r"^Rss: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
    if found is None:
        raise ProcessLookupError(f"process {pid} has ended")
    return int(found[1])


def others_cpu_seconds() -> float:
    """Of the whole machine, less this process and its ended children. Only differences matter."""
    user, nice, system, _idle, _waiting, irq, softirq, stolen = map(
        int, Path("/proc/stat").read_text().split()[1:9]
    )
    busy = (user + nice + system + irq + softirq + stolen) / _TICKS_PER_SECOND
    return busy - sum(os.times()[:4])


def processor() -> str:
    found = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M)
    return f"{found[1] if found else platform.machine()}, {os.cpu_count()} cores"
