"""How the token's cells are named."""

from qrig.core.contents import ImageContents
from qrig.report.description import Description
from qrig.report.wording import listed
from qrig.workloads.token.algorithms import ALGORITHMS, OPS

OPERATIONS = {
    "keygen": "Key generation",
    "unlock": "Unlocking",
    "sign": "Signing",
    "transfer": "Transfer",
    "login": "Login",
}


class TokenDescription(Description):
    subject = "Algorithm"
    has_own_unit = True
    two_modes_advice = (
        "That is natural for ML-DSA's signing and Falcon's key generation, which try again until a "
        "candidate passes. Otherwise look for slow writes to storage and other load."
    )

    def adjust(self) -> None:
        algorithm, op = self.cell.algorithm, self.cell.op
        self.contender = ALGORITHMS[algorithm].label if algorithm in ALGORITHMS else algorithm
        self.configuration = listed(self.contender, op)
        self.task, self.task_order = OPERATIONS.get(op, op), (OPS.index(op) if op in OPS else 0,)
        self.rival_dimensions = ["algorithm"]
        if algorithm in ALGORITHMS:
            self.post_quantum_parts = 0 if algorithm.startswith("ecdsa") else 2

    def holdings(self, contents: ImageContents) -> str:
        return "The authentication token"
