"""How many connections, and how many new sessions, a key rate sustains."""

from collections.abc import Iterator
from typing import NamedTuple

from qrig.report.published import studies
from qrig.report.results import Results
from qrig.report.section import Exhibit, Finding
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, PLAIN, counted
from qrig.workloads.qkd.dimensions import KEY_BITS
from qrig.workloads.qkd.report import key_managers

_SLOWER_LINKS = (1, 10, 100)  # than the study's, by these factors


class Capacity(NamedTuple):
    """A study's constants."""

    key_rate: float
    key_bits: float
    limit_gb: float
    link_gbit_s: float

    def renewal_s(self, link_gbit_s: float) -> float:
        """Equation 1, with its gigabytes turned into gigabits."""
        return 8 * self.limit_gb / link_gbit_s

    def connections(self, key_rate: float, link_gbit_s: float) -> int:
        """Equation 2."""
        return int(key_rate * self.renewal_s(link_gbit_s) / self.key_bits)


def _sentence(results: Results, given: Capacity, settings: key_managers.Settings) -> str:
    if (rate := settings.key_rate) is None:
        remedy = "" if results.manifest.imports else " Give key_rate under [qkd] in the rig file."
        return f"the key rate is unknown, and so is the load that it sustains.{remedy}"
    connections = given.connections(rate, given.link_gbit_s)
    text = (
        f"a key rate of {rate:,.10g} bit/s, as {'set' if settings.are_the_rigs_own else 'stated'} "
        f"and not measured, sustains {PLAIN.number(rate / KEY_BITS, 3)} new sessions a second, or "
        f"{counted(connections, 'connection')} that each carry {given.link_gbit_s:g} Gbit/s."
    )
    if settings.store:
        text += f" A full store covers a burst of {counted(settings.store, 'session')}."
    limit = results.manifest.campaign.get("keys_per_minute")
    if limit and limit < 60 * rate / KEY_BITS:
        text += f" The server allowed one client only {counted(limit, 'key')} a minute."
    return text


def capacity_exhibits(results: Results) -> Iterator[Exhibit]:
    kind, settings = key_managers.kind(results, results.cells), key_managers.Settings.of(results)
    for topic, study in studies(__package__).items():
        if not (kind and study.constants):
            continue
        given = Capacity(**study.constants)
        links = [given.link_gbit_s / factor for factor in _SLOWER_LINKS]
        columns = ["Key rate of", "bit/s", "New sessions a second"]
        columns += [f"Connections at {link:g} Gbit/s" for link in links]
        table = TextTable(
            f"What a key rate sustains with {kind}: calculated, not measured", columns
        )
        for label, rate in (
            (f"This run's {kind}", settings.key_rate),
            (f"The published rate of {study.name}", given.key_rate),
        ):
            if rate is None:
                table.add("", label, "unknown", *[MISSING] * (1 + len(links)))
            else:
                counts = (f"{given.connections(rate, link):,}" for link in links)
                table.add("", label, f"{rate:,.10g}", PLAIN.number(rate / KEY_BITS, 3), *counts)
        table.notes.append(
            f"A new session takes one key of {KEY_BITS} bits. By the equations 1 and 2 of "
            f"{study.name}, a connection takes another after every {given.limit_gb:g} GB, which at "
            f"{given.link_gbit_s:g} Gbit/s is every {given.renewal_s(given.link_gbit_s):.2f} s. "
            "Each column uses the whole key rate, so they are alternatives. The rig's sessions are "
            "short, and never renew a key."
        )
        text = key_managers.sentence(results, results.cells, _sentence(results, given, settings))
        finding = Finding("capacity", text, key_rate=settings.key_rate)
        yield Exhibit("capacity", "", topic, table, findings=[finding])
