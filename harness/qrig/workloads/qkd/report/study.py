"""What a paper states about its hybrid session. Such files are in configs/published/qkd."""

from functools import cache
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveFloat, model_validator

from qrig.core import files
from qrig.core.paths import CONFIGS
from qrig.core.saved_text import read_toml

BITS_IN_A_BYTE = 8


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Counterpart(_Record):
    kex: str
    sig: str
    tls: str
    combiner: str


class _Row(_Record):
    steps_ms: list[NonNegativeFloat]
    total_ms: PositiveFloat
    ours: _Counterpart | None = None


class Comparison(_Record):
    what: str
    row: str
    against: str
    stated_percent: float | None = None
    remark: str = ""


class _Retrieval(_Record):
    row: str
    against: str
    stated_ms: PositiveFloat


class Capacity(_Record):
    key_rate: PositiveFloat
    key_bits: PositiveFloat
    limit_gb: PositiveFloat
    link_gbit_s: PositiveFloat
    stated_connections: int

    def renewal_s(self, link_gbit_s: float) -> float:
        """Equation 1, with its gigabytes turned into gigabits."""
        return BITS_IN_A_BYTE * self.limit_gb / link_gbit_s

    def connections(self, key_rate: float, renewal_s: float) -> int:
        """Equation 2."""
        return int(key_rate * renewal_s / self.key_bits)


class Study(_Record):
    format: Literal[1]
    name: str
    source: str
    platform: str
    note: str
    steps: list[str]
    long_steps: list[str]
    retrieval_steps: list[str]
    capacity: Capacity
    retrieval: _Retrieval
    ratios: list[Comparison]
    rows: dict[str, _Row]

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        pairs: list[Comparison | _Retrieval] = [*self.ratios, self.retrieval]
        unknown = {name for pair in pairs for name in (pair.row, pair.against)} - set(self.rows)
        if unknown := unknown | {*self.long_steps, *self.retrieval_steps} - set(self.steps):
            raise ValueError(f"{min(unknown)!r} is not among the rows or steps. Correct the name.")
        for name, row in self.rows.items():
            if len(row.steps_ms) != len(self.steps):
                raise ValueError(f"{name!r} needs a time for each of the {len(self.steps)} steps.")
        return self

    @property
    def label(self) -> str:
        return f"{self.name} (published: {self.platform})"

    def step_ms(self, row: str, step: str) -> float:
        return self.rows[row].steps_ms[self.steps.index(step)]

    def change(self, ratio: Comparison) -> float:
        return self.rows[ratio.row].total_ms / self.rows[ratio.against].total_ms - 1

    @property
    def retrievals_ms(self) -> list[float]:
        """The client's and the server's: what QKD adds to the steps that hold them."""
        row, against = self.retrieval.row, self.retrieval.against
        return [self.step_ms(row, s) - self.step_ms(against, s) for s in self.retrieval_steps]


@cache
def studies() -> dict[str, Study]:
    paths = sorted((CONFIGS / "published/qkd").glob("*.toml"))
    return {path.stem: files.validate(Study, read_toml(path), path) for path in paths}
