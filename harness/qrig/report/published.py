"""Figures that papers state, set beside a run's. They are in configs/published."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from qrig.core import files
from qrig.core.paths import CONFIGS
from qrig.core.saved_text import read_toml
from qrig.report import wording
from qrig.report.plots.forest import PUBLISHED, Forest, Panel, Point
from qrig.report.results import Results, one_boot_remark, plainest
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, Unit
from qrig.stats.quantity import Quantity, Ratio, average
from qrig.workloads.entropy.report.effects import Means, chosen, differences


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Amount(_Table):
    what: str
    cells: dict[str, Any]  # ours that correspond to it
    less: dict[str, Any] = {}  # makes it a difference: what is otherwise in the cells taken away
    ms: float | None = None  # None if the paper uses it only in a ratio
    qualifier: str = ""


class _Ratio(_Table):
    what: str
    top: str
    bottom: str
    stated: float | None = None  # None if the paper states the two amounts instead


class Study(_Table):
    format: Literal[1]
    name: str
    source: str
    platform: str
    note: str
    amounts: dict[str, _Amount]
    ratios: list[_Ratio]

    def ratio(self, ratio: _Ratio) -> tuple[float, str]:
        top, bottom = self.amounts[ratio.top].ms, self.amounts[ratio.bottom].ms
        if ratio.stated:
            return ratio.stated, f"{ratio.stated:g}"
        if not (top and bottom):
            raise ValueError(f"{self.name} states neither {ratio.what!r} nor its parts")
        return top / bottom, f"{top / bottom:.2f} ({top:g} ms / {bottom:g} ms)"


@cache
def studies() -> dict[str, Study]:
    paths = sorted((CONFIGS / "published").glob("*.toml"))
    return {path.stem: files.validate(Study, read_toml(path), path) for path in paths}


@dataclass(frozen=True)
class _Ours:
    heading: str
    means: Means

    def amount(self, amount: _Amount) -> Quantity | None:
        if amount.less:
            terms = differences(self.means, amount.cells, amount.less)
        else:
            terms = [self.means[cell] for cell in chosen(self.means, amount.cells)]
        return average(terms) if terms else None

    def ratio(self, study: Study, ratio: _Ratio) -> Ratio | None:
        top, bottom = (self.amount(study.amounts[name]) for name in (ratio.top, ratio.bottom))
        if top is None or bottom is None:
            return None
        # A difference that may be zero has no ratio worth drawing.
        is_sure = all((each.interval() or (1, 1))[0] > 0 for each in (top, bottom))
        return Ratio.of(top, bottom) if is_sure else None


def _ours(results: Results, board: str) -> Iterator[_Ours]:
    """For each profile, in one setting, which the heading names."""
    cost = results.manifest.boards[board].cost
    for profile in results.profiles(board):
        cells = [result for result in results.of(board) if result.cell.profile == profile]
        cells = [result for result in cells if not result.cell.tls]  # the studies are of DTLS
        if not (secured := [r for r in cells if r.cell.trial == "handshake" and r.cell.sig]):
            continue
        first = plainest(secured).cell
        means = {}
        for result in cells:
            is_handshake = result.cell.trial == "handshake"
            found = result.estimates.get(f"first_response_{cost}" if is_handshake else cost)
            is_alike = all(
                getattr(result.cell, key) in (None, getattr(first, key))
                for key in ("session", "cipher")
            ) and (result.cell.path, result.cell.network) == (first.path, first.network)
            if found and (is_alike or not result.cell.kex):
                means[result.cell] = found.quantity
        yield _Ours(wording.setting(first), means)


def _amount_rows(study: Study, ours: list[_Ours], cost: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for amount in study.amounts.values():
        found = [each.amount(amount) for each in ours]
        if amount.ms and any(found):
            unit = Unit.suiting(cost, (abs(each.value) for each in found if each))
            fields = [amount.what, f"{amount.qualifier} {amount.ms:g} ms".strip()]
            fields += [unit.within(each) if each else MISSING for each in found]
            groups.setdefault(f"Amounts, with this run's in {unit.name}", []).append(Row(fields))
    return groups


def published_exhibit(results: Results, board: str, study: Study) -> tuple[Forest, Table] | None:
    """None unless the run has one of the study's ratios."""
    ours = list(_ours(results, board))
    lines, rows = [], []
    for ratio in study.ratios:
        found = [each.ratio(study, ratio) for each in ours]
        if any(found):
            value, shown = study.ratio(ratio)
            points = [Point(value, None, PUBLISHED)]
            points += [
                Point(r.value, r.interval(), f"this run, {each.heading}")
                for each, r in zip(ours, found, strict=True)
                if r
            ]
            lines.append((ratio.what, points))
            rows.append(Row([ratio.what, shown, *map(wording.times, found)]))
    if not rows:
        return None
    cost = results.manifest.boards[board].cost
    title = f"{results.origin(board)} beside {study.name} (published, {study.platform})"
    notes = ["Brackets hold 95% intervals.", one_boot_remark(results.of(board))]
    notes += [f"Source: {study.source}", study.note]
    table = Table(
        title,
        ["Figure", "Published", *(f"This run, {each.heading}" for each in ours)],
        {"Ratios": rows, **_amount_rows(study, ours, cost)},
        note=" ".join(filter(None, notes)),
    )
    what = "instructions" if cost == "instructions" else "times"
    axis = f"ratio of published times, and of this run's {what}"
    return Forest(title, axis, [Panel("", lines)], line_at=1, starts_at=0), table
