"""A comparison as tables, figures, Markdown and a page."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from qrig.report import markup, wording
from qrig.report.compare import memory
from qrig.report.compare.changes import BUSY, Change
from qrig.report.compare.diff import RunDiff
from qrig.report.description import describe, origin
from qrig.report.pages import render_page
from qrig.report.pairs import judgement_columns, shortfall
from qrig.report.plots import canvas
from qrig.report.plots.forest import Forest, Panel, Point
from qrig.report.profiles.notes import arithmetic_note
from qrig.report.results import CellResult, failures_in
from qrig.report.table import Row, TextTable
from qrig.report.wording import MISSING
from qrig.stats.estimates import Estimate

METHOD = (
    "Changes are in the mean, new against base, with 95% intervals. Verdicts allow for the number "
    "of cells (Holm), and the intervals do not."
)
CHANGE_COLUMNS = (
    *("metric", "base_mean", "new_mean", "base_n", "new_n", "base_failed", "new_failed"),
    *("ratio", "ratio_low", "ratio_high", "p_corrected", "verdict", "more_samples"),
    *("fails_more", "regression", "unchecked", "explained_by_waits"),
    *(f"{side}_{figure}" for figure in memory.FIGURES for side in ("base", "new")),
    *("base_cell", "new_cell"),
)
_STYLES = {
    "different: worse": (canvas.VERMILION, ">"),
    "different: better": (canvas.BLUE, "<"),
    "equivalent": (canvas.GREEN, "o"),
    "not enough data": (canvas.GREY, "s"),
    BUSY: (canvas.GREY, "D"),
}
# GitHub refuses a comment of over 65,536 characters.
_MOST_MARKDOWN = 60_000
_MOST_LISTED = 40


def _sections(found: RunDiff) -> dict[str, list[Change]]:
    """By title: one for each board and trial."""
    sections: dict[str, list[Change]] = {}
    for change in found.changes:
        base, new = change.match
        origins = [
            origin(side.results, side.results.of(cell.board, cell.trial))
            for side, cell in ((found.new, new.cell), (found.base, base.cell))
        ]
        what = wording.span(new.cell.trial, change.metric)
        if change.metric.removeprefix(wording.TO_FIRST_RESPONSE) not in ("time_us", "instructions"):
            what = f"{change.metric} of {new.cell.trial}"
        sections.setdefault(f"{' against '.join(dict.fromkeys(origins))}: {what}", []).append(
            change
        )
    return sections


def _by_profile(changes: Sequence[Change]) -> dict[str, list[Change]]:
    groups: dict[str, list[Change]] = {}
    for change in changes:
        profiles = dict.fromkeys(result.cell.profile for result in reversed(change.match))
        heading = f"{' against '.join(profiles)} profile"
        makers = dict.fromkeys(describe(r.cell).implementation for r in reversed(change.match))
        if len(makers) > 1:
            heading += f", {' against '.join(makers)}"
        groups.setdefault(heading, []).append(change)
    return groups


def _shortfall(change: Change) -> str:
    return shortfall(change.judgement, *filter(None, change.estimates))


def _arithmetic(changes: Sequence[Change]) -> str:
    return arithmetic_note(result.cell for change in changes for result in change.match)


def _table(found: RunDiff, title: str, changes: Sequence[Change]) -> TextTable:
    means = (each.mean for change in changes for each in change.estimates if each)
    in_unit = partial(found.new.results.unit, changes[0].metric)
    unit = None if describe(changes[0].match.new.cell).has_own_unit else in_unit(means)
    has_failures = any(failures_in(change.match) for change in changes)
    needs_more = any(map(_shortfall, changes))

    def mean(result: CellResult, estimate: Estimate | None) -> str:
        if not estimate:
            return result.why_blank if result.absence else MISSING
        own = unit or in_unit([estimate.mean])
        return own.number(estimate.mean) + ("" if unit else f" {own.name}")

    def row(change: Change) -> Row:
        fields = [change.match.label]
        fields += map(mean, change.match, change.estimates)
        fields.append(
            wording.change(change.judgement.ratio) + wording.ONE_BOOT * change.has_one_boot
        )
        fails_more = change.fails_more and not change.match.new.absence
        marks = ["over the limit"] * change.is_over_limit + ["fails more"] * fails_more
        marks += ["not checked"] * bool(change.doubt)
        fields.append(", ".join([change.verdict, *marks]))
        if has_failures:
            fields.append(" to ".join(f"{failures_in([r]):,}/{r.taken:,}" for r in change.match))
        if needs_more:
            fields.append(_shortfall(change) or MISSING)
        return Row(fields, bool(change.complaint or change.doubt))

    columns = ["Cell", "Base", "New", "Change (95% CI)", "Verdict"]
    columns += ["Failed"] * has_failures + ["Further samples of each"] * needs_more
    groups = {heading: [*map(row, group)] for heading, group in _by_profile(changes).items()}
    caption = f"{title}, in {unit.name}" if unit else title
    return TextTable(caption, columns, groups, notes=[_arithmetic(changes)])


def change_tables(found: RunDiff) -> list[TextTable]:
    costs = [_table(found, title, changes) for title, changes in _sections(found).items()]
    return [*costs, *filter(None, [memory.size_table(found.sizes)])]


def _points(change: Change) -> list[Point]:
    if (ratio := change.judgement.ratio) is None:
        return []
    reach = ratio.interval()
    percents = reach and (100 * (reach[0] - 1), 100 * (reach[1] - 1))
    return [Point(100 * (ratio.value - 1), percents, change.verdict)]


def _plot(found: RunDiff, title: str, changes: Sequence[Change]) -> canvas.Plot | None:
    if not any(map(_points, changes)):
        return None
    panels = [
        Panel(heading, [(c.match.label, _points(c)) for c in group])
        for heading, group in _by_profile(changes).items()
    ]
    band = 100 * (1 / (1 + found.margin) - 1), 100 * found.margin
    axis = "change in the mean, % (shaded: the margin of equivalence)"
    plot = Forest(title, axis, panels, line_at=0, band=band, styles=_STYLES)
    return canvas.Remarked(plot, note) if (note := _arithmetic(changes)) else plot


def change_plots(found: RunDiff) -> list[canvas.Plot]:
    return list(filter(None, (_plot(found, *section) for section in _sections(found).items())))


def change_rows(found: RunDiff) -> Iterator[dict[str, Any]]:
    for change in found.changes:
        row = change.match.new.cell.columns()
        sides = found.base, found.new
        for side, result, each in zip(sides, change.match, change.estimates, strict=True):
            own = {
                "cell": result.cell.name,
                "mean": each and each.mean,
                "n": result.valid,
                "failed": failures_in([result]),
            }
            own |= {figure: side.results.size_of(result, figure) for figure in memory.FIGURES}
            row |= {f"{side.name}_{key}": value for key, value in own.items()}
        yield {
            **row,
            "metric": change.metric,
            **judgement_columns(change.judgement, *filter(None, change.estimates)),
            "fails_more": change.fails_more,
            "regression": found.limit is not None and change.complaint is not None,
            "unchecked": change.doubt is not None,
            "explained_by_waits": change.verdict == BUSY,
        }


def run_names(found: RunDiff) -> list[str]:
    """Without the folders above them, which a shared page has no need to show."""
    return [
        f"{side.name.title()}: {side.folder.resolve().name}, "
        f"{'imported' if side.results.manifest.imports else 'started'} "
        f"{side.results.manifest.started:%Y-%m-%d %H:%M} UTC"
        for side in (found.base, found.new)
    ]


def _bullets(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - _MOST_LISTED:,} more"] if len(lines) > _MOST_LISTED else []
    return "\n".join(f"- {markup.markdown_text(line)}" for line in [*lines[:_MOST_LISTED], *more])


def _folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body.strip()}\n\n</details>"


def markdown(found: RunDiff) -> str:
    text = markup.markdown_text
    parts = [f"### {text(found.outcome or 'Comparison of two runs')}", _bullets(found.objections)]
    parts += [
        text(found.tally),
        text("; ".join(run_names(found)) + "."),
        _bullets([*map(str, found.warnings)]),
    ]
    parts += [_folded(f"{why} ({len(n):,})", _bullets(n)) for why, n in found.missing.items()]
    if found.differences or found.explanations:
        table = markup.markdown(found.differences) if found.differences else ""
        parts.append(_folded("What else differs", f"{_bullets(found.explanations)}\n\n{table}"))
    room, left_out = _MOST_MARKDOWN - sum(map(len, parts)), 0
    for table in map(markup.markdown, change_tables(found)):
        if len(table) <= room:
            parts.append(table.strip())
            room -= len(table)
        else:
            left_out += 1
    if left_out:
        parts.append(f"Too long for a comment, and on the page only: {left_out:,} of the tables.")
    return "\n\n".join(filter(None, [*parts, METHOD])) + "\n"


def page(found: RunDiff, template: str = "comparison.html") -> str:
    sections = [
        (_plot(found, title, changes), _table(found, title, changes))
        for title, changes in _sections(found).items()
    ]
    return render_page(
        template,
        found=found,
        warnings=list(found.warnings),
        runs=run_names(found),
        sections=sections,
        sizes=memory.size_table(found.sizes),
        method=METHOD,
    )
