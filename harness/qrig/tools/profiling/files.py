"""Writing a profile's page, pictures and data."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from qrig.report.pages import render_page
from qrig.report.plots import canvas
from qrig.tools.output import write_files
from qrig.tools.profiling import flame, miss_tables, tables
from qrig.tools.profiling.heap_plot import HeapPlot
from qrig.tools.profiling.phases import Phase
from qrig.tools.profiling.profile import Profile

PAGE, _PACKAGE = "profile.html", "qrig.tools.profiling"


def _csv(
    profile: Profile,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    modelled: Sequence[str] = (),
) -> str:
    """Every row says where it came from, since rows get copied without their file.

    A row ends with its `modelled` figures, which are written last, with the model's assumptions.
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    origin = [profile.cell.name, profile.build_id, "true"]
    model = {"cache_model": miss_tables.MODEL_IN_BRIEF} if modelled else {}
    writer.writerow([*columns, "cell", "build_id", "emulated", *modelled, *model])
    split = len(columns)
    writer.writerows([*row[:split], *origin, *row[split:], *model.values()] for row in rows)
    return text.getvalue()


def _folded(profile: Profile) -> str:
    counts: Counter[str] = Counter()
    for cost in profile.costs:
        counts[";".join([f"emulated:{profile.cell.name}", *cost.stack])] += cost.instructions
    return "".join(f"{stack} {count}\n" for stack, count in sorted(counts.items()))


def _data(profile: Profile) -> dict[str, str]:
    heap, counts, peaks = profile.heap, profile.by_phase(), profile.heap.peak_by_phase()
    misses = profile.misses_by_phase()
    phases = [
        (each.value, counts.get(each), peaks[each], misses.get(each))
        for each in Phase
        if each in peaks
    ]
    levels = [(clock, size, phase.value) for clock, size, phase in heap.levels]
    held = [(*owner[:2], owner.phase.value, blocks, size) for owner, blocks, size in heap.at_peak]
    return {
        "stacks.folded": _folded(profile),
        "functions.csv": _csv(
            profile,
            ["function", "self", "inclusive"],
            profile.by_function(),
            ["modelled_fetch_misses_self", "modelled_fetch_misses_inclusive"],
        ),
        "phases.csv": _csv(
            profile, ["phase", "instructions", "heap_peak"], phases, ["modelled_fetch_misses"]
        ),
        "heap.csv": _csv(profile, ["instructions", "live_bytes", "phase"], levels),
        "heap-at-peak.csv": _csv(
            profile, ["function", "called_by", "phase", "blocks", "bytes"], held
        ),
    }


def _pictures(profile: Profile) -> dict[str, str]:
    title = f"{tables.ORIGIN}: {tables.subject(profile)}"
    plot = HeapPlot(title, profile.heap)
    values = {
        "profile": profile,
        "title": title,
        "heap_plot": plot,
        "flame": flame,
        "views": tables,
        "miss_views": miss_tables,
    }
    return {
        PAGE: render_page(PAGE, _PACKAGE, **values),
        "flame.svg": render_page(
            "flame.svg", _PACKAGE, boxes=flame.by_phase(profile.costs), **values
        ),
        "heap.svg": canvas.render(plot, "svg").decode(),
    }


def save(profile: Profile, folder: Path) -> None:
    write_files(folder, _data(profile) | _pictures(profile))
