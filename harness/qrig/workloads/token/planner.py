"""The token's keys in a campaign file, and its cells."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator

from qrig.campaign.planner import Planner
from qrig.core import names
from qrig.core.cell import Cell
from qrig.core.files import Several, Table
from qrig.core.operations import OP_ALIASES
from qrig.core.profiles import FAST
from qrig.core.trial import Trial
from qrig.device.target import Target
from qrig.workloads.token.algorithms import ALGORITHMS, OPS


def _algorithms(typed: str) -> str:
    return names.name_or_glob(typed, ALGORITHMS, "algorithm")


def _op(typed: str) -> str:
    return names.choose(typed, OPS, "operation", {k: v for k, v in OP_ALIASES.items() if v in OPS})


class Matrix(Table):
    algorithm: Several[Annotated[str, AfterValidator(_algorithms)]] = ("*",)
    op: Several[Annotated[str, AfterValidator(_op)]] = OPS


class TokenPlanner(Planner):
    matrix: Matrix = Matrix()

    lenient_keys = ("op",)

    def combinations(self, trial: Trial) -> Iterator[dict[str, Any]]:
        for algorithm in names.matching(self.matrix.algorithm, ALGORITHMS):
            yield from ({"algorithm": algorithm, "op": op} for op in OPS if op in self.matrix.op)

    def exclusion(self, cell: Cell, target: Target[Any]) -> str | None:
        return None if cell.profile == FAST else "the token has only the fast profile"
