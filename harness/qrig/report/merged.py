"""What the report of a merged run says about the runs that it was made from."""

from collections.abc import Iterator
from dataclasses import replace

from qrig.core import commits
from qrig.report.results import Results
from qrig.report.section import Exhibit, Finding
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, listed, series
from qrig.store.manifest import Manifest, Part


def by_settings(results: Results, workload: str) -> dict[str, Results]:
    """A workload's report states its settings once, so it is made for each set of them. The keys
    name the runs, where there are several sets."""
    groups: dict[int, list[Part]] = {}
    for part in results.manifest.merged:
        if workload in part.settings:
            groups.setdefault(part.settings[workload], []).append(part)
    found = {}
    for parts in groups.values():
        manifest = Manifest.of_parts(parts, results.manifest.boards)
        own = set(manifest.cells)
        label = listed(parts[0].name, "and others" * (len(parts) > 1)) * (len(groups) > 1)
        cells = [result for result in results.cells if result.cell in own]
        traces = [trace for trace in results.traces if trace.board in manifest.boards]
        found[label] = replace(results, manifest=manifest, cells=cells, traces=traces)
    return found or {"": results}


def kept_apart(manifest: Manifest) -> Iterator[Finding]:
    names: dict[str, dict[str, None]] = {}
    for part in manifest.merged:
        for own, merged in part.boards.items():
            names.setdefault(own, {})[merged] = None
    for own, merged_as in names.items():
        if len(merged_as) > 1:
            text = (
                f"The runs differ in the machine, the builds or the settings of board {own}, so "
                f"their samples are kept apart, as {series(merged_as)}. `qrig compare` on two of "
                "the runs says what differs."
            )
            yield Finding("kept-apart", text, boards=list(merged_as))


def part_exhibit(manifest: Manifest) -> Exhibit:
    columns = ["Run", "Started, UTC", "Boards", "qrig", "Own commit", "Labels"]
    columns += ["Cells", "Iterations", "Boots", "Seed"]
    notes = [
        "The column `run` of the export and of summary.csv says where each figure came from. "
        "Cells of different runs never shared a boot or a spell of time, so a difference between "
        "them includes whatever changed between the runs."
    ]
    table = TextTable("The runs that were merged", columns, {}, 6, notes)
    for part in manifest.merged:
        run = part.manifest
        table.add(
            *("", part.name, f"{run.started:%Y-%m-%d %H:%M}", listed(*part.boards.values())),
            *(run.qrig, commits.short(run.commit) if run.commit else MISSING),
            listed(*(f"{key}={value}" for key, value in run.labels.items())) or MISSING,
            *(f"{count:,}" for count in (len(run.cells), run.iterations, run.campaign["boots"])),
            str(run.seed),
        )
    return Exhibit("runs", "", "", table)
