"""Each profile of a campaign's own, and stock, against the one that it departs from."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.core.profiles import STOCK
from qrig.report import wording
from qrig.report.contention import without_waits
from qrig.report.exhibit import Exhibit
from qrig.report.results import CellResult, Results, one_boot_remark
from qrig.report.table import Row, Table
from qrig.report.tables import cost_unit
from qrig.report.wording import MISSING, Unit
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


def _work(cell: Cell) -> tuple[object, ...]:
    return tuple((cell.as_named | {"profile": None}).values())


def _ratio(reference: Estimate | None, other: Estimate | None) -> Ratio | None:
    return other.over(reference) if reference and other else None


def pairs(results: Results, board: str) -> dict[tuple[str, str], list[Pair]]:
    """By profile and reference."""
    # A leakage cell's samples are of two kinds, and have no one cost.
    cells = [result for result in results.of(board) if result.cell.trial != "leakage"]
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


def _signed(count: int | None) -> str:
    return MISSING if count is None else f"{count:+,}".replace("-", "−") if count else "0"


def _row(results: Results, pair: Pair, unit: Unit) -> Row:
    sides = pair.reference, pair.other
    fields = [wording.variant(pair.other.cell)]
    fields += [unit.number(result.cost.mean if result.cost else None) for result in sides]
    fields += [wording.change(pair.measured.ratio), _verdict(pair)]
    fields += [_signed(_growth(results, pair, figure)) for figure in _SIZES]
    return Row(fields, any(r.failed for r in sides))


def _groups(results: Results, heading: str, found: Sequence[Pair]) -> dict[str, list[Row]]:
    groups = {}
    for trial in dict.fromkeys(pair.other.cell.trial for pair in found):
        alike = [pair for pair in found if pair.other.cell.trial == trial]
        unit = cost_unit([result for pair in alike for result in pair[:2]])
        groups[f"{heading}: {trial}, in {unit.name}"] = [
            _row(results, pair, unit) for pair in alike
        ]
    return groups


def _finding(results: Results, name: str, reference: str, found: Sequence[Pair]) -> str:
    verdicts = [_verdict(pair) for pair in found]
    counts = [f"{each} in {verdicts.count(each):,}" for each in dict.fromkeys(verdicts)]
    said = f"{name} against {reference}, of {wording.counted(len(found), 'cell')}: "
    said += ", ".join(counts) + "."
    if changes := [pair.measured.ratio.value - 1 for pair in found if pair.measured.ratio]:
        ends = dict.fromkeys(wording.percent(each(changes), 1, "+") for each in (min, max))
        said += f" The means change by {' to '.join(ends)}."
    growths = [
        each for pair in found if (each := _growth(results, pair, "flash_bytes")) is not None
    ]
    if growths:
        ends = dict.fromkeys(_signed(each(growths)) for each in (min, max))
        said += f" Flash changes by {' to '.join(ends)} bytes."
    if (base := found[0].other.cell.base_profile) not in (None, reference):
        said += (
            f" {name} starts from {base}: list that too, to see the effect of its changes alone."
        )
    return said


def profile_exhibit(results: Results, board: str) -> Exhibit | None:
    if not (compared := pairs(results, board)):
        return None
    cells = [result for found in compared.values() for pair in found for result in pair[:2]]
    table = Table(
        f"{results.origin(board)}: profiles compared",
        ["Cell", "Reference", "Profile", "Change (95% CI)", "Verdict", "Heap", "Stack", "Flash"],
        {
            heading: rows
            for names, found in compared.items()
            for heading, rows in _groups(results, " against ".join(names), found).items()
        },
        note=(
            f"Equivalent means surely within {MARGIN:.0%}. Verdicts allow for every row (Holm). "
            "Heap, stack and flash are changes in bytes, of the peaks and of the image. Each "
            f"profile has its usual cipher unless a row names one. {one_boot_remark(cells)}"
        ).strip(),
    )
    findings = tuple(_finding(results, *names, found) for names, found in compared.items())
    return Exhibit("profiles", board, "", table, findings=findings)


def twins(board: BoardRecord) -> dict[tuple[str, str], list[Contents]]:
    """By two profiles, the second's images that have just the code of the first's."""
    found: dict[tuple[str, str], list[Contents]] = {}
    for (one, its), (other, image) in itertools.combinations(board.images_by_contents.items(), 2):
        is_alike = replace(one, profile=other.profile) == other
        if is_alike and image.code_sha256 and image.code_sha256 == its.code_sha256:
            found.setdefault((one.profile, other.profile), []).append(other)
    return found


def profile_caveats(results: Results) -> Iterator[str]:
    for name, board in results.manifest.boards.items():
        for (one, other), images in twins(board).items():
            held = "; ".join(map(wording.holdings, images))
            yield (
                f"Board {name}: {one} and {other} give the same image ({held}), so any difference "
                "between them there is chance."
            )
    for name, profile in results.manifest.profiles.items():
        if flags := [flag for flag in profile.cflags if flag.startswith(("-march", "-mcpu"))]:
            yield (
                f"Profile {name} is built with {flags[-1]}, so it may use instructions beyond "
                "those that a board's description names."
            )
