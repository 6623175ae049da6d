"""The keys of the primitive and leakage trials in a campaign file, and their cells."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from qrig.campaign.pacing import PacedPlanner, Seconds
from qrig.campaign.planner import Whole
from qrig.core import files
from qrig.core.cell import Cell
from qrig.core.files import Count, Several, Table
from qrig.core.operations import EVERY_OP, op_name
from qrig.core.profiles import FAST, PAPER
from qrig.core.trial import Trial
from qrig.device.target import Target
from qrig.workloads.primitives import algorithms
from qrig.workloads.primitives.algorithms import CONTROL, IMPLEMENTATIONS, LIBOQS, implemented
from qrig.workloads.primitives.trials import LEAKAGE


class Matrix(Table):
    algorithm: Several[Annotated[str, AfterValidator(algorithms.algorithm_name)]] = ("*",)
    op: Several[Annotated[str, AfterValidator(op_name)]] = EVERY_OP
    implementation: Several[Annotated[str, files.one_of(IMPLEMENTATIONS, "implementation")]] = (
        algorithms.WOLFSSL,
        algorithms.PQCLEAN,
    )


class PrimitivesPlanner(PacedPlanner):
    operation_timeout_s: Seconds = 7200
    time_budget_ms: Annotated[files.Number, Field(gt=0)] = 500
    payloads: Several[Annotated[Count, Field(ge=1, le=10**12)]] = (64, 1024, 102_400)
    matrix: Matrix = Matrix()

    lenient_keys = ("op",)

    def check(self, campaign: Whole) -> None:
        super().check(campaign)
        chosen, others = self.matrix.implementation, campaign.taken_by_others(self, "algorithm")
        for pattern in self.matrix.algorithm:
            if pattern not in others and not implemented([pattern], chosen):
                having = [each for each in IMPLEMENTATIONS if implemented([pattern], [each])]
                raise ValueError(
                    f"matrix.algorithm: {pattern!r} is not in {' or '.join(chosen)}. "
                    f"Add {' or '.join(map(repr, having))} to `implementation`."
                )

    def combinations(self, trial: Trial) -> Iterator[dict[str, Any]]:
        # Only decapsulation and verification take inputs that can be corrupted.
        first_op = -1 if trial == LEAKAGE else 0
        chosen = [
            (algorithm, op, implementation)
            for algorithm, implementation in implemented(
                self.matrix.algorithm, self.matrix.implementation
            )
            for op in algorithms.PRIMITIVES[algorithm].ops[first_op:]
            if op in self.matrix.op
        ]
        if chosen and trial == LEAKAGE:
            chosen += [(name, "decaps", CONTROL) for name in algorithms.CONTROLS]
        for algorithm, op, implementation in chosen:
            yield {"algorithm": algorithm, "op": op, "implementation": implementation}

    def exclusion(self, cell: Cell, target: Target[Any]) -> str | None:
        if cell.implementation == LIBOQS and not target.capabilities.runs_linux:
            return "liboqs is for Linux boards"
        if cell.implementation == algorithms.TUNED and cell.built_as != FAST:
            return "the implementation tuned has only the fast profile"
        if cell.implementation == LIBOQS and cell.built_as == PAPER:
            return "the implementation liboqs has no paper profile"
        return None

    def worth_measuring(self, cells: Sequence[Cell]) -> list[Cell]:
        """Controls are, only beside something that they control."""
        real = [cell for cell in cells if cell.implementation != CONTROL]
        tested = {(cell.board, cell.profile) for cell in real if cell.trial == LEAKAGE.name}
        controls = (cell for cell in cells if cell.implementation == CONTROL)
        return [*real, *(cell for cell in controls if (cell.board, cell.profile) in tested)]

    def session_of(self, cell: Cell) -> tuple[str, str]:
        if cell.trial == LEAKAGE.name:  # whole, or its verdicts would lack their controls
            return super().session_of(cell)
        end = f"{cell.implementation}/{cell.profile}"
        return f"{cell.trial}/{end}", f"{cell.trial}/*/{end}"
