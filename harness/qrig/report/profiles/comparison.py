"""Each profile of a campaign's own, and stock, against the one that it departs from."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.core.profiles import STOCK
from qrig.report import wording
from qrig.report.contention import without_waits
from qrig.report.description import describe, holdings, origin
from qrig.report.results import CellResult, Results, one_boot_remark
from qrig.report.section import BRIEFLY, Exhibit, Finding, Section
from qrig.report.table import TextTable
from qrig.report.tables import cost_unit
from qrig.report.wording import MISSING
from qrig.stats.estimates import Estimate
from qrig.stats.quantity import Ratio
from qrig.stats.verdicts import MARGIN, Judgement, Verdict, judge
from qrig.store.manifest import BoardRecord

_SIZES = ("heap_peak", "stack_peak", "flash_bytes")


class Pair(NamedTuple):
    reference: CellResult
    other: CellResult
    measured: Judgement  # of the other over the reference
    judgement: Judgement  # the same without waits for a processor, as the gate judges it


def _reference(name: str, cells: Sequence[CellResult], listed: Sequence[str]) -> str | None:
    """Its base if the run has that, and otherwise the first other profile."""
    base = next(result.cell.base_profile for result in cells if result.cell.profile == name)
    if base:
        return base if base in listed else None if name == listed[0] else listed[0]
    shipped = (r.cell.profile for r in cells if r.cell.profile != name and not r.cell.base_profile)
    return next(shipped, None) if name == STOCK else None


def _work(cell: Cell) -> frozenset[object]:
    return frozenset((cell.as_named | {"profile": None}).items())


def _ratio(reference: Estimate | None, other: Estimate | None) -> Ratio | None:
    return other.over(reference) if reference and other else None


def pairs(results: Results, board: str) -> dict[tuple[str, str], list[Pair]]:
    """By profile and reference."""
    cells = [result for result in results.of(board) if describe(result.cell).has_one_cost]
    listed = list(dict.fromkeys(result.cell.profile for result in cells))
    by_work = {(result.cell.profile, _work(result.cell)): result for result in cells}
    references = {name: _reference(name, cells, listed) for name in listed}
    matched = [
        (by_work[reference, work], result)
        for (name, work), result in by_work.items()
        if (reference := references[name]) and (reference, work) in by_work
    ]
    measured = judge([_ratio(one.cost, other.cost) for one, other in matched])
    calm = judge([_ratio(*(without_waits(r, r.cost_metric) for r in pair)) for pair in matched])
    found: dict[tuple[str, str], list[Pair]] = {}
    for (one, other), *judgements in zip(matched, measured, calm, strict=True):
        key = other.cell.profile, one.cell.profile
        found.setdefault(key, []).append(Pair(one, other, *judgements))
    return found


def _word(judgement: Judgement) -> str:
    if judgement.verdict is Verdict.DIFFERENT:
        return "dearer" if judgement.sign > 0 else "cheaper"
    return judgement.verdict.value


def _verdict(pair: Pair) -> str:
    word = _word(pair.judgement)
    return word if word == _word(pair.measured) else f"{word} without the waits for a processor"


def _growth(results: Results, pair: Pair, figure: str) -> int | None:
    old, new = (results.size_of(result, figure) for result in pair[:2])
    return None if old is None or new is None else new - old


def _signed(count: float | None) -> str:
    return MISSING if count is None else wording.minus(f"{count:+,}") if count else "0"


def _finding(results: Results, name: str, reference: str, found: Sequence[Pair]) -> Finding:
    verdicts = Counter(map(_verdict, found))
    said = f"{name} against {reference}, of {wording.counted(len(found), 'cell')}: "
    said += ", ".join(f"{verdict} in {count:,}" for verdict, count in verdicts.items()) + "."
    if changes := [pair.measured.ratio.value - 1 for pair in found if pair.measured.ratio]:
        ends = wording.from_to(changes, lambda change: wording.percent(change, 1, "+"))
        said += f" The means change by {ends}."
    growths = [_growth(results, pair, "flash_bytes") for pair in found]
    if known := [growth for growth in growths if growth is not None]:
        said += f" Flash changes by {wording.from_to(known, _signed)} bytes."
    if (base := found[0].other.cell.base_profile) not in (None, reference):
        said += (
            f" {name} starts from {base}: list that too, to see the effect of its changes alone."
        )
    return Finding("profile", said, profile=name, reference=reference, verdicts=verdicts)


def _exhibit(results: Results, compared: dict[tuple[str, str], list[Pair]]) -> Exhibit:
    cells = [result for found in compared.values() for pair in found for result in pair[:2]]
    table = TextTable(
        f"{origin(results, cells)}: profiles compared",
        ["Cell", "Reference", "Profile", "Change (95% CI)", "Verdict", "Heap", "Stack", "Flash"],
    )
    table.notes += [
        f"Equivalent means surely within {MARGIN:.0%}. Verdicts allow for every row (Holm). "
        "Heap, stack and flash are changes in bytes, of the peaks and of the image.",
        *(
            f"Each profile has its usual {each.name} unless a row names one."
            for result in cells
            for each in result.cell.kind.dimensions
            if len(set(each.usual.values())) > 1
        ),
        one_boot_remark(cells),
    ]
    for (name, reference), found in compared.items():
        for trial in dict.fromkeys(pair.other.cell.trial for pair in found):
            alike = [pair for pair in found if pair.other.cell.trial == trial]
            unit = cost_unit([result for pair in alike for result in pair[:2]])
            for pair in alike:
                table.add(
                    f"{name} against {reference}: {trial}, in {unit.name}",
                    describe(pair.other.cell).variant,
                    *(
                        unit.number(result.cost.mean if result.cost else None)
                        for result in pair[:2]
                    ),
                    *(wording.change(pair.measured.ratio), _verdict(pair)),
                    *(_signed(_growth(results, pair, figure)) for figure in _SIZES),
                    flagged=any(result.failed for result in pair[:2]),
                )
    findings = [_finding(results, *names, found) for names, found in compared.items()]
    board = cells[0].cell.board
    return Exhibit("profiles", board, "", table, None, findings, terminal_columns=BRIEFLY)


def twins(board: BoardRecord) -> dict[tuple[str, str], list[ImageContents]]:
    """By two profiles, the second's images that have just the code of the first's."""
    found: dict[tuple[str, str], list[ImageContents]] = {}
    for (one, its), (other, image) in itertools.combinations(board.images_by_contents.items(), 2):
        is_alike = replace(one, profile=other.profile) == other
        if is_alike and image.code_sha256 and image.code_sha256 == its.code_sha256:
            found.setdefault((one.profile, other.profile), []).append(other)
    return found


def _caveats(results: Results) -> Iterator[Finding]:
    for name, board in results.manifest.boards.items():
        for (one, other), images in twins(board).items():
            held = "; ".join(holdings(results, name, contents) for contents in images)
            text = (
                f"Board {name}: {one} and {other} give the same image ({held}), so any difference "
                "between them there is chance."
            )
            yield Finding("same-image", text, board=name, profiles=(one, other))
    for name, profile in results.manifest.profiles.items():
        if flags := [flag for flag in profile.cflags if flag.startswith(("-march", "-mcpu"))]:
            text = (
                f"Profile {name} is built with {flags[-1]}, so it may use instructions beyond "
                "those that a board's description names."
            )
            yield Finding("other-instructions", text, profile=name, flag=flags[-1])


def profile_section(results: Results) -> Section:
    compared = filter(None, (pairs(results, board) for board in results.manifest.boards))
    exhibits = [_exhibit(results, each) for each in compared]
    return Section("profiles", "Profiles compared", exhibits, caveats=list(_caveats(results)))
