"""A paper's figures for a token, set beside a run's. They are in configs/published/token."""

from functools import cache
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, PositiveInt

from qrig.core import files
from qrig.core.paths import CONFIGS
from qrig.core.saved_text import read_toml
from qrig.report import wording
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING
from qrig.workloads.token import algorithms as tokens
from qrig.workloads.token.report.cells import ByOp, Token, cost_words
from qrig.workloads.token.report.sizes import OBJECTS, size_of

_Ours = Annotated[str, AfterValidator(tokens.algorithm_name)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Signing(_Part):
    called: str
    hardware: str
    time: str  # text, so that it stays as printed


class _Objects(_Part):
    called: str
    sizes: dict[Literal["public_key", "secret_key", "signature"], PositiveInt]
    remark: str = ""


class _Desktop(_Part):
    setting: str
    unit: str
    remark: str
    times: dict[str, tuple[str, str, str]]  # key generation, signing and verification


class Study(_Part):
    format: Literal[1]
    name: str
    source: str
    signing_note: str
    signing: dict[_Ours, _Signing]  # by the nearest of our algorithms
    objects: dict[_Ours, _Objects]
    desktop: _Desktop

    def note(self, *remarks: str) -> str:
        lead = "The published figures were not measured here."
        return " ".join([lead, *filter(None, dict.fromkeys(remarks)), f"Source: {self.source}"])


@cache
def studies() -> dict[str, Study]:
    paths = sorted((CONFIGS / "published/token").glob("*.toml"))
    return {path.stem: files.validate(Study, read_toml(path), path) for path in paths}


def _algorithm(ops: ByOp) -> str:
    return str(next(iter(ops.values())).cell.algorithm)


def signing_table(token: Token, study: Study) -> Table | None:
    """With no ratio: the algorithms, the hardware and perhaps the spans all differ."""
    rows = [
        Row([name, theirs.called, theirs.hardware, theirs.time, cost_words(result)])
        for name, result in token.doing("sign").items()
        if (theirs := study.signing.get(str(result.cell.algorithm)))
    ]
    if not rows:
        return None
    remarks = [study.signing_note, "This run's are means, with 95% intervals in brackets."]
    remarks.append(wording.ONE_BOOT_NOTE * any(wording.ONE_BOOT in r.fields[-1] for r in rows))
    remarks.append("Instruction counts cannot be compared with times." * (not token.is_timed))
    return Table(
        token.title(f"signing, beside {study.name} (published)"),
        ["This run's algorithm", "The paper's", "Its hardware", "Published", "This run"],
        {"": rows},
        text_columns=3,
        note=study.note(*remarks),
    )


def size_table(token: Token, study: Study) -> Table | None:
    groups, remarks = {}, []
    for name, ops in token.algorithms.items():
        if (theirs := study.objects.get(_algorithm(ops))) and any(r.valid for r in ops.values()):
            groups[f"Published: {theirs.called}. This run: {name}"] = [
                Row([OBJECTS[part], f"{size:,}", str(size_of(ops, part) or MISSING)])
                for part, size in theirs.sizes.items()
            ]
            remarks.append(theirs.remark)
    caption = token.title(f"sizes in bytes, beside {study.name} (published)")
    columns = ["Object", "Published", "This run"]
    return Table(caption, columns, groups, note=study.note(*remarks)) if groups else None


def desktop_table(study: Study) -> Table:
    given = study.desktop
    return Table(
        f"The times of {study.name} on a desktop, as printed (published)",
        [
            "Algorithm",
            *(f"{op}, {given.unit}" for op in ("Key generation", "Signing", "Verifying")),
        ],
        {"": [Row([name, *times]) for name, times in given.times.items()]},
        note=study.note(f"They are of {given.setting}.", given.remark),
    )
