"""How primitives are named and ordered."""

from collections.abc import Iterable, Sequence
from types import MappingProxyType

from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.core.operations import EVERY_OP
from qrig.core.profiles import FAST, PAPER, STOCK
from qrig.core.statuses import NOT_ENABLED
from qrig.report.description import Description, Facts
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import Finding
from qrig.report.wording import listed
from qrig.workloads.primitives import algorithms
from qrig.workloads.primitives.algorithms import IMPLEMENTATION_LABELS, PRIMITIVES
from qrig.workloads.primitives.trials import LEAKAGE

OPERATIONS = {
    "keygen": "Key generation",
    "encaps": "Encapsulation",
    "decaps": "Decapsulation",
    "sign": "Signing",
    "verify": "Verification",
}
_DEFAULT_BUDGET_MS = 500
_WOLFSSLS = "wolfSSL's Keccak"
# Under fast, by target. Our permutation is for 32-bit RISC-V, and a cell does not name its chip.
_FAST_KECCAK = {
    **dict.fromkeys(("rv32", "zephyr-qemu"), "qrig's Keccak"),
    **dict.fromkeys(("host", "simulated"), _WOLFSSLS),
}
_EITHER_KECCAK = "qrig's Keccak if RV32 or else wolfSSL's"
_PLACES = {name: place for place, name in enumerate([*PRIMITIVES, *algorithms.IMPLEMENTATIONS])}


def budget_ms(results: Results) -> float:
    return float(results.manifest.campaign.get("time_budget_ms", _DEFAULT_BUDGET_MS))


def kind(cell: Cell) -> str:
    """kem or sig."""
    if known := PRIMITIVES.get(cell.algorithm):
        return known.kind
    return "sig" if cell.op in ("sign", "verify") else "kem"


def _borrows_keccak(cell: Cell) -> bool:
    """Nothing is known of the Keccak under an imported profile."""
    return (
        cell.kind.workload == LEAKAGE.workload
        and cell.implementation in algorithms.PEERS
        and cell.built_as in (FAST, PAPER, STOCK)
    )


def _keccak(cell: Cell) -> str:
    return _FAST_KECCAK.get(cell.target, _EITHER_KECCAK) if cell.built_as == FAST else _WOLFSSLS


def _maker(cell: Cell) -> str:
    """Whose code ran."""
    label = IMPLEMENTATION_LABELS.get(cell.implementation, cell.implementation or "")
    return f"{label} with {_keccak(cell)}" if _borrows_keccak(cell) else label


def name(cell: Cell) -> str:
    """Such as "ML-KEM-512 (wolfSSL)"."""
    label = algorithms.label(cell.algorithm)
    if cell.implementation in (None, algorithms.CONTROL):
        return label
    return f"{label} ({_maker(cell)})"


def in_order(cells: Iterable[CellResult]) -> list[CellResult]:
    """The catalogue's, which puts an algorithm's implementations side by side."""

    def place(result: CellResult) -> list[int]:
        names = result.cell.algorithm, result.cell.implementation
        return [_PLACES.get(each, len(_PLACES)) for each in names]

    return sorted(cells, key=place)


class PrimitiveDescription(Description):
    subject = "Algorithm"
    has_own_unit = True
    two_modes_advice = (
        "That is natural where an algorithm tries again until a candidate passes, as ML-DSA's "
        "signing does. Otherwise look for other load and changes of clock speed."
    )
    absences = MappingProxyType(
        {**Description.absences, NOT_ENABLED: "the board's build of liboqs lacks the algorithm."}
    )
    choosing_keys = ("time_budget_ms", "payloads")

    def adjust(self) -> None:
        cell, known = self.cell, PRIMITIVES.get(self.cell.algorithm)
        self.contender = name(cell)
        self.configuration = listed(self.contender, cell.op)
        self.task = OPERATIONS.get(cell.op, str(cell.op))
        if cell.op == "keygen":
            self.task = f"{'KEM' if kind(cell) == 'kem' else 'Signature'} key generation"
        self.task_order = kind(cell), EVERY_OP.index(cell.op) if cell.op in EVERY_OP else 0
        self.implementation = _maker(cell)
        self.post_quantum_parts = 2 * known.post_quantum if known else None
        self.has_our_arithmetic = cell.implementation == algorithms.TUNED
        self.has_one_cost = cell.trial != LEAKAGE.name
        self.rival_dimensions = ["algorithm", "implementation"] if self.has_one_cost else []
        self.condition_dimensions = ["implementation"]

    @classmethod
    def doubts(cls, results: Results) -> Iterable[Finding]:
        """A row that compares two profiles has one name, which can give only one Keccak."""
        peers = [result for result in results.cells if _borrows_keccak(result.cell)]
        for board, own in grouped(peers, lambda cell: cell.board).items():
            keccaks = {result.cell.profile: _keccak(result.cell) for result in own}
            if len(set(keccaks.values())) > 1:
                each = "; ".join(f"under {profile}, {one}" for profile, one in keccaks.items())
                text = (
                    f"Board {board}: the Keccak of mlkem-native and mldsa-native follows the "
                    f"profile ({each}). A row that compares two profiles names the Keccak of the "
                    "column Profile, and not that of Reference."
                )
                yield Finding("keccak-by-profile", text, board=board)

    @classmethod
    def environment(cls, results: Results, cells: Sequence[CellResult]) -> Facts:
        for key in () if results.manifest.imports else ("duration_s", "block_limit_s"):
            yield f"campaign: {key}", results.manifest.campaign.get(key, "not set")

    def holdings(self, contents: ImageContents) -> str:
        if self.cell.implementation in algorithms.PEERS:
            return f"Primitives: {self.implementation}"
        maker, _, family = str(contents.application).removeprefix("primitives-").partition("-")
        label = IMPLEMENTATION_LABELS.get(maker, maker)
        held = "The leakage controls" if maker == algorithms.CONTROL else f"Primitives: {label}"
        return listed(held, family and f"family {family}")
