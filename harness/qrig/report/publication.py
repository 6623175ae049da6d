"""A run's figures as PDF and SVG, and its tables as LaTeX and Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from qrig.core.names import file_name
from qrig.report import markup
from qrig.report.plots.canvas import render
from qrig.report.profiles.notes import profile_notes
from qrig.report.results import Results
from qrig.report.sections import caveats, sections
from qrig.store.run_folder import replace_file


def _stems(names: Sequence[str]) -> dict[str, str]:
    """Safe in a path and in a LaTeX label, and different even where case is ignored."""
    stems = [
        file_name(name.encode("ascii", "replace").decode().replace("_", "-")) for name in names
    ]
    if len({stem.lower() for stem in stems}) < len(stems):
        stems = [f"{stem}-{number}" for number, stem in enumerate(stems, 1)]
    return dict(zip(names, stems, strict=True))


def _bullets(sentences: Iterable[object]) -> str:
    return "".join(f"- {markup.markdown_text(str(sentence))}\n" for sentence in sentences)


def _files(results: Results) -> Iterator[tuple[str, str | bytes]]:
    report = sections(results)
    shown = [each for section in report for each in section.exhibits]
    boards = _stems(list(results.manifest.boards))
    topics = _stems(list(dict.fromkeys(each.topic for each in shown if each.topic)))
    for each in shown:
        stem = "-".join(filter(None, [boards.get(each.board), topics.get(each.topic), each.kind]))
        yield f"{stem}.tex", markup.latex(each.table, stem)
        yield f"{stem}.md", markup.markdown(each.table)
        if each.findings:
            yield f"{stem}-findings.md", _bullets(each.findings)
        if each.plot:
            yield f"{stem}.pdf", render(each.plot, "pdf")
            yield f"{stem}.svg", render(each.plot, "svg")
    for section in report:
        for board, findings in section.findings.items():
            said = [results.origin(board), *findings, *profile_notes(results.manifest)]
            yield f"{boards[board]}-{file_name(section.name)}-findings.md", _bullets(said)
    # A figure that leaves the report must not leave these behind.
    notes = [f"Board {name}: {board.meaning}" for name, board in results.manifest.boards.items()]
    notes += profile_notes(results.manifest)
    yield "caveats.md", _bullets([*notes, *caveats(report)])


def write_files(results: Results, folder: Path) -> list[Path]:
    written = []
    # All are made first, so that an error leaves no figure without its caveats.
    for name, content in list(_files(results)):
        replace_file(folder / name, content)
        written.append(folder / name)
    return written
