"""A run's report, as one list of sections: its workloads' and those that every run has."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup

from qrig.core.workload import workloads
from qrig.report import board_tables, budgets, memory, merged, pairs, summary, tables
from qrig.report.caveats import run_caveats
from qrig.report.profiles.comparison import profile_section
from qrig.report.profiles.notes import labelled
from qrig.report.results import Results
from qrig.report.section import Exhibit, Finding, Section
from qrig.report.wording import joined

_OF_RUNS = Markup("<dt>Runs</dt><dd>What follows is about {}.</dd>")
_SIZES = (
    "From each image's ELF file. Flash is code, constants and initial data, the measuring agent's "
    "included. Static RAM is what the linker lays out, with the stacks and the agent's buffers, "
    "and an operating system's network buffers and system heap. It never includes the measured "
    "code's heap, which under such a system is all the RAM that is left unless the rig says "
    "otherwise."
)


def plain_section(
    results: Results, trial: str, added: Iterable[Exhibit] = (), shown: Sequence[str] = ()
) -> Section:
    """Everything that a trial measured. A workload may add exhibits, and name what those show."""
    exhibits, kind = [], results.manifest.trials[trial]
    for board, cells in results.by_board(trial).items():
        exhibits += tables.cost_exhibits(results, cells, is_main=True)
        exhibits.append(tables.absence_exhibit(results, cells))
        if any(metric in result.estimates for result in cells for metric in memory.PEAKS):
            table = memory.memory_table(results, cells)
            exhibits.append(Exhibit("memory", board, trial, table, terminal_columns=None))
        cost = cells[0].cost_metric
        exhibits.append(tables.metric_exhibit(results, cells, [cost, *memory.PEAKS, *shown]))
    exhibits += added
    section = Section(trial, kind.title, exhibits, joined(results.span(trial), tables.DOTS))
    # An imported file may name a trial that no workload ever had.
    if kind.workload not in workloads() and not results.manifest.imports:
        text = (
            f"The workload of the trial {trial} is not installed, so its own caveats and labels "
            "are missing. Install it, and write the report again, before you publish."
        )
        section.caveats = [Finding("not-installed", text, trial=trial)]
    return labelled(results, section)


def _of_workload(results: Results, name: str) -> Iterable[Section]:
    if (workload := workloads().get(name)) and workload.report:
        return workload.sections(results)
    trials = results.manifest.trials.values()
    return (plain_section(results, each.name) for each in trials if each.workload == name)


def _of_runs(section: Section, runs: str, number: int) -> Section:
    """Tells it from the same section about runs with other settings."""

    def named(each: Exhibit) -> Exhibit:
        return each if each.board else replace(each, kind=f"{each.kind}-of-set-{number}")

    return replace(
        section,
        name=f"{section.name}-{number}",
        title=f"{section.title} ({runs})",
        exhibits=[*map(named, section.exhibits)],
        provenance=section.provenance and _OF_RUNS.format(runs) + section.provenance,
    )


def _of_workloads(results: Results) -> Iterator[Section]:
    for name in dict.fromkeys(trial.workload for trial in results.manifest.trials.values()):
        for number, (runs, own) in enumerate(merged.by_settings(results, name).items(), 1):
            for section in _of_workload(own, name):
                yield _of_runs(section, runs, number) if runs else section


def _summary(results: Results) -> Section:
    given_up = {name: b.given_up for name, b in results.manifest.boards.items() if b.given_up}
    problems = [Finding("given-up", why, board=name) for name, why in given_up.items()]
    problems += [each for result in results.cells for each in budgets.complaints(results, result)]
    exhibits = [
        Exhibit("overview", "", "", tables.overview_table(results), terminal_columns=None),
        Exhibit("budgets", "", "", budgets.budget_table(results)),
    ]
    return Section(
        "summary",
        "Summary",
        exhibits,
        caveats=list(run_caveats(results)),
        problems=problems,
        csv=summary.summary_csv(results),
    )


def _closing(results: Results) -> Iterator[Section]:
    boards = results.manifest.boards
    yield Section("pairs", "Pairs", csv=pairs.pair_csv(results))
    yield Section("sizes", "Image sizes", [memory.size_exhibit(results, b) for b in boards], _SIZES)
    failures = [Exhibit("failures", b, "", tables.failure_table(results, b)) for b in boards]
    yield Section("failures", "Failures", failures, if_empty="No sample failed.")
    faults = [Exhibit("faults", b, "", board_tables.fault_table(results, b)) for b in boards]
    yield Section("faults", "The boards' faults", faults)
    yield Section("runs", "Merged runs", [merged.part_exhibit(results.manifest)])


def sections(results: Results) -> list[Section]:
    own = list(_of_workloads(results))
    return [
        *(section for section in own if section.leads),
        *(labelled(results, each) for each in (_summary(results), profile_section(results))),
        *(section for section in own if not section.leads),
        *(labelled(results, section) for section in _closing(results)),
    ]


def caveats(report: Iterable[Section]) -> list[Finding]:
    """What a reader must know before trusting the run's figures."""
    return [caveat for section in report for caveat in section.caveats]


def problems(report: Iterable[Section]) -> list[Finding]:
    """What makes the run count as failed."""
    return [problem for section in report for problem in section.problems]
