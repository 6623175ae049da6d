"""The plain section, with the size of each benchmark's code and where that came from."""

from collections.abc import Iterator

from qrig.report.description import Description, origin
from qrig.report.pages import render_page
from qrig.report.results import Results, grouped
from qrig.report.section import Exhibit, Section
from qrig.report.sections import plain_section
from qrig.report.table import TextTable
from qrig.workloads.benchmark import CODE_SIZE, STATIC_SIZE, TRIAL

_SIZES = (CODE_SIZE, STATIC_SIZE)
_NOTE = (
    "What the benchmark adds to an image whose functions are empty. That is all of its code that "
    "the linker kept, with any set-up and check, and what it draws from static libraries."
)


class BenchmarkDescription(Description):
    subject = "Benchmark"
    has_own_unit = True
    two_modes_advice = "The mean describes neither. Its cost may depend on its input."


def _size_exhibits(results: Results) -> Iterator[Exhibit]:
    for board, cells in results.by_board(TRIAL.name).items():
        caption = f"{origin(results, cells)}: the size of each benchmark, in bytes"
        table = TextTable(caption, ["Benchmark", *(each.label for each in _SIZES)], notes=[_NOTE])
        measured = (result for result in cells if CODE_SIZE.name in result.estimates)
        for (profile, name), own in grouped(measured, lambda c: (c.profile, c.benchmark)).items():
            sizes = (f"{results.size_of(own[0], each.name) or 0:,}" for each in _SIZES)
            table.add(f"{profile} profile", name, *sizes)
        yield Exhibit("code", board, TRIAL.name, table, terminal_columns=None)


def sections(results: Results) -> list[Section]:
    names = [each.name for each in _SIZES]
    section = plain_section(results, TRIAL.name, _size_exhibits(results), names)
    # An imported run has none.
    if recorded := results.manifest.details.get(TRIAL.workload):
        section.provenance = render_page("benchmarks.html", __package__, benchmarks=recorded)
    return [section]
