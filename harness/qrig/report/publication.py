"""A run's figures as PDF and SVG, and its tables as LaTeX and Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from qrig.core.names import file_name
from qrig.report import combined, glance, latex, markup, wording
from qrig.report.description import origin
from qrig.report.plots import canvas
from qrig.report.profiles.notes import labelled, profile_notes
from qrig.report.results import CellResult, Results
from qrig.report.section import Exhibit, Section
from qrig.report.sections import caveats, sections
from qrig.store.run_folder import replace_file

_TALLEST_INCHES = 7.5  # leaves a page room for the caption
_LIBRARIES = {"wolfssl": "wolfSSL", "pqclean": "PQClean"}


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


def _cells_of(results: Results, exhibit: Exhibit | None) -> list[CellResult]:
    if exhibit is None or not exhibit.board:
        return results.cells
    return results.of(exhibit.board, exhibit.topic if exhibit.topic in results.trials else None)


def _method(results: Results, cells: Sequence[CellResult]) -> str:
    """What a caption must say for its figures to be checked."""
    if not (costs := [result.cost for result in cells if result.cost]):
        return ""
    samples = wording.from_to((cost.n for cost in costs), wording.whole)
    boots = wording.from_to((cost.boots for cost in costs), wording.whole)
    manifest = results.manifest
    images = [manifest.boards[result.cell.board].image_of(result.cell) for result in cells]
    parts = [part.manifest for r in cells for part in manifest.parts_with(r.cell)] or [manifest]
    tools = [
        f"{_LIBRARIES.get(name, name)} {library.version}"
        for part in parts
        for name, library in part.libraries.items()
    ]
    tools += [image.compiler for image in images if image]
    tools += [f"Zephyr {image.zephyr}" for image in images if image and image.zephyr]
    tools += [f"qrig {part.qrig}" for part in parts if not part.imports]
    own = (note for note in profile_notes(manifest) if note.startswith("Profile "))
    return wording.joined(
        f"Valid samples of each cell: {samples}, over {boots} boot{'s' * (boots != '1')}.",
        f"Built with {'; '.join(dict.fromkeys(tools))}." if tools else "",
        *own,
    )


def _by_stem(results: Results, report: Iterable[Section]) -> dict[str, Exhibit]:
    shown = [each for section in report for each in section.exhibits]
    boards = _stems(list(results.manifest.boards))
    topics = _stems(list(dict.fromkeys(each.topic for each in shown if each.topic)))
    return {
        "-".join(filter(None, [boards.get(each.board), topics.get(each.topic), each.kind])): each
        for each in shown
    }


def _figures(results: Results, exhibits: dict[str, Exhibit]) -> dict[str, canvas.Plot]:
    found: dict[str, canvas.Plot] = {}
    for board, stem in _stems(list(results.manifest.boards)).items():
        if plot := glance.of_board(results, board):
            found[f"{stem}-answer"] = plot
    for stem, each in exhibits.items():
        if each.plot:
            boards = dict.fromkeys(result.cell.board for result in _cells_of(results, each))
            own = [[r for r in _cells_of(results, each) if r.cell.board == b] for b in boards]
            source = f"{wording.series(origin(results, cells) for cells in own)}."
            plot = (
                each.plot
                if isinstance(each.plot, canvas.Remarked)
                else canvas.Remarked(each.plot, "")
            )
            found[stem] = replace(plot, source=source)
    return found


def figures(results: Results) -> dict[str, canvas.Plot]:
    """By the names of their files."""
    return _figures(results, _by_stem(results, sections(results)))


def _figure_files(
    stem: str, plot: canvas.Plot, method: str, width: float
) -> Iterator[tuple[str, str | bytes]]:
    captions = {}
    for number, piece in enumerate(canvas.fitted(plot, width, _TALLEST_INCHES), 1):
        name = stem if number == 1 else f"{stem}-{number}"
        yield f"{name}.pdf", canvas.render(piece, "pdf", width)
        yield f"{name}.svg", canvas.render(piece, "svg", width)
        captions[name] = f"{plot.title}{', continued' * (number > 1)}. {method}"
    yield f"{stem}-figure.tex", latex.figures(captions, width)


def _files(
    results: Results, width: float, columns: Sequence[str]
) -> Iterator[tuple[str, str | bytes]]:
    report = sections(results.in_campaign_order())
    together = labelled(results, Section("", "", combined.exhibits(results, columns)))
    exhibits = _by_stem(results, [*report, together])
    for stem, each in exhibits.items():
        table = replace(
            each.table, notes=[*each.table.notes, _method(results, _cells_of(results, each))]
        )
        yield f"{stem}.tex", latex.table(table, stem, width)
        yield f"{stem}.md", markup.markdown(table)
        if each.findings:
            yield f"{stem}-findings.md", _bullets(each.findings)
    boards = _stems(list(results.manifest.boards))
    answers = {f"{stem}-answer": results.of(board) for board, stem in boards.items()}
    for stem, plot in _figures(results, exhibits).items():
        cells = answers.get(stem) or _cells_of(results, exhibits.get(stem))
        yield from _figure_files(stem, plot, _method(results, cells), width)
    for section in report:
        for board, findings in section.findings.items():
            said = [results.origin(board), *findings, *profile_notes(results.manifest)]
            yield f"{boards[board]}-{file_name(section.name)}-findings.md", _bullets(said)
    # A figure that leaves the report must not leave these behind.
    notes = [f"Board {name}: {board.meaning}" for name, board in results.manifest.boards.items()]
    notes += profile_notes(results.manifest)
    yield "caveats.md", _bullets([*notes, *caveats(report)])


def write_files(
    results: Results, folder: Path, width: float, columns: Sequence[str] = ()
) -> list[Path]:
    # All are made first, so that an error leaves no figure without its caveats.
    files = dict(_files(results, width, columns))
    for name, content in files.items():
        replace_file(folder / name, content)
    # A figure that was in more pieces last time would leave some that are not of this one.
    for name in [name for name in files if name.endswith((".pdf", ".svg"))]:
        for piece in folder.glob(f"{name[:-4]}-[0-9]*{name[-4:]}"):
            if piece.name not in files and piece.stem.removeprefix(f"{name[:-4]}-").isdigit():
                piece.unlink()
    return [folder / name for name in files]
