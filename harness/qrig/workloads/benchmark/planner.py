"""A campaign's [benchmarks], and their cells."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import pydantic
from pydantic import AfterValidator, Field

from qrig.campaign.pacing import PacedPlanner
from qrig.campaign.planner import Whole
from qrig.core import files, names
from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.core.files import Count, Location, Several, Table, Text
from qrig.core.operations import EVERY_OP, OPS, op_name
from qrig.core.trial import Trial
from qrig.workloads.benchmark import code, pqclean

MOST_BENCHMARKS = 100
Locations = Annotated[tuple[Location, ...], Field(max_length=1000), files.OneOrMore]


def benchmark_name(name: str) -> str:
    return names.label_name(name, "a benchmark")


class Benchmark(Table):
    sources: Locations = ()
    include: Locations = ()
    pqclean: Location | None = None
    implementation: Text | None = None

    @pydantic.model_validator(mode="after")
    def _names_its_code(self) -> Self:
        if not (self.sources or self.pqclean):
            raise ValueError('give its C files, as in sources = ["mine.c"], or a `pqclean` folder.')
        if self.implementation and not self.pqclean:
            raise ValueError("`implementation` is a folder inside `pqclean`. Give that too.")
        return self

    def read(self) -> code.Code:
        sources, include = [*map(Path, self.sources)], [*map(Path, self.include)]
        if self.pqclean:
            return pqclean.read(Path(self.pqclean), self.implementation, sources, include)
        return code.read(sources, include)


class Matrix(Table):
    size: Several[Annotated[Count, Field(ge=1, le=2**31 - 1)]] | None = None
    op: Several[Annotated[str, AfterValidator(op_name)]] = EVERY_OP


class BenchmarkPlanner(PacedPlanner):
    benchmarks: Annotated[
        dict[Annotated[str, AfterValidator(benchmark_name)], Benchmark],
        Field(max_length=MOST_BENCHMARKS),
    ] = Field(default_factory=dict)
    matrix: Matrix = Matrix()

    lenient_keys = ("op",)

    def check_unused(self) -> None:
        super().check_unused()
        if self.benchmarks:
            raise ValueError('[benchmarks] only defines them. Add trials = "benchmark" at the top.')
        if self.matrix.size:
            raise ValueError("matrix.size: only the benchmark trial uses it. Remove it.")

    def check(self, campaign: Whole) -> None:
        super().check(campaign)
        if not self.benchmarks:
            raise ValueError("give a [benchmarks.NAME]. `qrig new benchmark NAME` writes one.")
        if len(set(map(names.normalize, self.benchmarks))) < len(self.benchmarks):
            raise ValueError(
                "two benchmarks' names differ only in case or punctuation. Rename one."
            )
        if self.matrix.size and all(each.pqclean for each in self.benchmarks.values()):
            raise ValueError("matrix.size: a PQClean scheme takes no size. Remove it.")

    @cached_property
    def codes(self) -> dict[str, code.Code]:
        """Read once, so that every image of a benchmark has the same. Raises InputError."""
        found = {}
        for name, benchmark in self.benchmarks.items():
            try:
                found[name] = benchmark.read()
            except InputError as error:
                raise InputError(f"benchmarks.{name}: {error}") from None
        return found

    def combinations(self, trial: Trial) -> Iterator[dict[str, Any]]:
        for name, each in self.codes.items():
            if each.scheme:
                ops = (op for op in OPS[each.scheme.kind] if op in self.matrix.op)
                yield from ({"benchmark": name, "op": op} for op in ops)
            else:
                yield from ({"benchmark": name, "size": n} for n in self.matrix.size or [None])

    def session_of(self, cell: Cell) -> tuple[str, str]:
        start, between = f"{cell.trial}/{cell.benchmark}", "/*" * (len(cell.dimensions) > 1)
        return f"{start}/{cell.profile}", f"{start}{between}/{cell.profile}"
