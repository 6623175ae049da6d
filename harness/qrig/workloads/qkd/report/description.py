"""How hybrid sessions and their controls are named."""

from collections.abc import Iterable, Sequence

from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.report import algorithms
from qrig.report.description import Description, Facts
from qrig.report.results import CellResult, Results
from qrig.report.section import Finding
from qrig.workloads.qkd.dimensions import CONCATENATE, XOR
from qrig.workloads.qkd.report import key_managers

_COMBINERS = {CONCATENATE: "concatenation", XOR: "XOR"}


def nodelay(cell: Cell) -> str:
    return f"TCP_NODELAY {'on' if cell.nodelay else 'off'}"


class SessionDescription(Description):
    two_modes_advice = (
        "The mean describes neither. Other load, a slow key manager and, without TCP_NODELAY, "
        "delayed acknowledgements are the usual causes."
    )

    def adjust(self) -> None:
        cell, keys = self.cell, algorithms.label(self.cell.kex, self.cell.sig)
        if key_managers.uses_qkd(cell):
            keys += f" + QKD ({_COMBINERS.get(cell.combiner, cell.combiner)})"
        # Every session verifies, so no name says so.
        self.contender = self.configuration = f"{keys}, TLS {cell.tls}"
        self.task, self.conditions = "", [nodelay(cell)]
        self.rival_dimensions = ["kex", "sig", "tls", "combiner"]
        self.post_quantum_parts = algorithms.post_quantum_parts(cell.kex, cell.sig)

    def holdings(self, contents: ImageContents) -> str:
        return "The hybrid session and its controls"

    @classmethod
    def qualifier(cls, results: Results, cells: Sequence[CellResult]) -> str:
        return key_managers.kind(results, cells)

    @classmethod
    def doubts(cls, results: Results) -> Iterable[Finding]:
        return key_managers.caveats(results)

    @classmethod
    def environment(cls, results: Results, cells: Sequence[CellResult]) -> Facts:
        if key_managers.sources(results, cells):
            settings = key_managers.Settings.of(results)
            for key in ("key_rate", "store", "delay_ms"):
                value = getattr(settings, key)
                yield f"qkd: {key}", "not set" if value is None else f"{value:.10g}"
            yield "qkd: reconnect", settings.reconnect
            yield "qkd: key managers", ", ".join(sorted(settings.urls)) or "the rig's own"
