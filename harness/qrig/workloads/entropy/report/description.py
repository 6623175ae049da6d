"""How the entropy client's cells are named."""

from collections.abc import Sequence

from qrig.core.configuration import PLAIN
from qrig.core.contents import ImageContents
from qrig.report import algorithms
from qrig.report.description import Description, Facts
from qrig.report.results import CellResult, Results
from qrig.report.wording import counted, listed, series
from qrig.workloads.entropy.deployments import NO_CLIENT
from qrig.workloads.entropy.sessions import CIPHER_LABELS, KNOWN, PSK

VERIFICATION = {True: "verified", False: "unverified", None: ""}


def condition(dimension: str, value: object) -> str:
    if value is None:
        return "no imitated network" if dimension == "network" else f"{dimension} not stated"
    if dimension == "cipher":
        return CIPHER_LABELS.get(str(value), str(value))
    if dimension == "intermediates":
        return counted(int(str(value)), "intermediate")
    if dimension == "ca_sig":
        return f"{' under '.join(map(algorithms.label, str(value).split(',')))} CA"
    if dimension == "client_sig":
        return (
            "no client certificate"
            if value == NO_CLIENT
            else f"{algorithms.label(str(value))} client"
        )
    if (dimension, value) == ("session", KNOWN):
        return "known key"
    if (dimension, value) == ("session", PSK):
        return "pre-shared key"
    return f"requests of {value} bytes" if dimension == "size" else f"{value} {dimension}"


class EntropyDescription(Description):
    choosing_keys = ("pool_sizes",)

    def adjust(self) -> None:
        cell = self.cell
        self.contender = algorithms.label(cell.kex, cell.sig)
        self.task = ""
        self.configuration = listed(
            self.contender or "algorithms not stated", VERIFICATION[cell.verify]
        )
        self.conditions = [condition(*each) for each in cell.conditions.items()]
        # Plain CoAP secures nothing, so it is nobody's rival.
        self.rival_dimensions = [] if cell.kex in (None, PLAIN) else ["kex", "sig"]
        self.post_quantum_parts = algorithms.post_quantum_parts(cell.kex, cell.sig)
        self.has_our_arithmetic = bool(cell.session)
        self.is_an_aside = cell.trial != "handshake" or cell.verify is False
        if cell.op:
            self.subject, self.is_ranked = "Operation", False
            self.configuration = listed(cell.op, cell.size and f"{cell.size} bytes")
        else:
            # The pool's size is the work itself, but a request's is only a setting.
            self.condition_dimensions.append("size")

    @property
    def ranking_name(self) -> str:
        return listed(self.setting, VERIFICATION[self.cell.verify])

    def holdings(self, contents: ImageContents) -> str:
        held = algorithms.label(contents.kex, contents.sig) or "Every algorithm"
        return f"{held}, with {series(contents.extras)}" if contents.extras else held

    @classmethod
    def environment(cls, results: Results, cells: Sequence[CellResult]) -> Facts:
        if results.manifest.server:
            server = results.manifest.rig.get("server", {})
            yield "server: resource", server.get("resource", "the usual one")
            yield "server: protocol", server.get("protocol") or "coaps"
            yield "server: IP version", results.manifest.server.ip_version

    @classmethod
    def image_details(cls, cells: Sequence[CellResult]) -> dict[str, str]:
        ciphers, hardening = (
            sorted({value for result in cells for value in result.labels[label]})
            for label in ("negotiated_cipher", "aes_hardening")
        )
        return {
            "Cipher negotiated": ", ".join(ciphers),
            "AES hardening": ", ".join("on" if on else "off" for on in hardening) or "AES not used",
        }
