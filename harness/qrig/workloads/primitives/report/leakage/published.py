"""Times that papers state for valid and invalid inputs. They are in configs/published/leakage."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveFloat

from qrig.core import files
from qrig.core.paths import CONFIGS
from qrig.core.saved_text import read_toml
from qrig.report import wording
from qrig.report.table import Row, Table
from qrig.report.wording import Unit
from qrig.stats.quantity import weighted_sum
from qrig.workloads.primitives.report.leakage import sentences
from qrig.workloads.primitives.report.leakage.verdicts import Assessment


class _Times(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    what: str
    algorithms: list[str]  # ours that go beside it
    valid_ms: PositiveFloat
    invalid_ms: PositiveFloat
    reading: str  # what the paper concludes


class Study(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1]
    name: str
    source: str
    platform: str
    note: str
    times: list[_Times]


@cache
def studies() -> dict[str, Study]:
    paths = sorted((CONFIGS / "published/leakage").glob("*.toml"))
    return {path.stem: files.validate(Study, read_toml(path), path) for path in paths}


def _ours(each: Assessment) -> Row | None:
    valid, corrupted = each.inputs.means or (0, 0)
    if not (valid and (difference := each.inputs.difference)):
        return None
    share = weighted_sum([(1 / valid, difference)])
    unit = Unit.suiting(each.result.cost_metric, (valid, corrupted))
    fields = [f"This run: {wording.primitive(each.cell)}, {each.cell.profile}", each.verdict.value]
    fields += [unit.name, unit.number(valid), unit.number(corrupted)]
    return Row([*fields, wording.percent_within(share.value, share.interval(), "+")])


def published_table(origin: str, found: Sequence[Assessment], study: Study) -> Table | None:
    """None unless the board measured one of the study's algorithms."""
    groups = {}
    for times in study.times:
        fields = [f"Published: {study.platform}", times.reading, "ms"]
        fields += [str(times.valid_ms), str(times.invalid_ms)]
        ours = (_ours(each) for each in found if each.cell.algorithm in times.algorithms)
        theirs = Row([*fields, wording.percent(times.invalid_ms / times.valid_ms - 1, 3, "+")])
        groups[times.what] = [theirs, *filter(None, ours)]
    if all(len(rows) == 1 for rows in groups.values()):
        return None
    notes = ["The published times were not measured here.", f"Source: {study.source}", study.note]
    if found[0].is_counted:
        notes += ["This run's figures are not times.", sentences.COUNTS_ARE_BLIND]
    return Table(
        f"{origin} beside {study.name} (published, {study.platform})",
        ["Figures", "Verdict", "Unit", "Valid, mean", "Invalid, mean", "Difference (95% CI)"],
        groups,
        text_columns=3,
        note=" ".join(notes),
    )
