"""How many connections, and how many new sessions, a key rate sustains."""

from qrig.report.exhibit import Exhibit
from qrig.report.results import Results
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, Unit, counted
from qrig.workloads.qkd.dimensions import KEY_BITS
from qrig.workloads.qkd.report import key_managers
from qrig.workloads.qkd.report.study import Study

_SLOWER_LINKS = (1, 10, 100)  # than the paper's, by these factors
_PLAIN = Unit(1, "")


def _finding(results: Results, study: Study, settings: key_managers.Settings) -> str:
    if (rate := settings.key_rate) is None:
        remedy = "" if results.manifest.imports else " Give key_rate under [qkd] in the rig file."
        return f"the key rate is unknown, and so is the load that it sustains.{remedy}"
    given = study.capacity
    connections = given.connections(rate, given.renewal_s(given.link_gbit_s))
    text = (
        f"a key rate of {rate:,.10g} bit/s, as {'set' if settings.are_the_rigs_own else 'stated'} "
        f"and not measured, sustains {_PLAIN.number(rate / KEY_BITS, 3)} new sessions a second, or "
        f"{counted(connections, 'connection')} that each carry {given.link_gbit_s:g} Gbit/s."
    )
    if settings.store:
        text += f" A full store covers a burst of {counted(settings.store, 'session')}."
    limit = results.manifest.campaign.get("keys_per_minute")
    if limit and limit < 60 * rate / KEY_BITS:
        text += f" The server allowed one client only {counted(limit, 'key')} a minute."
    return text


def capacity_exhibit(results: Results, topic: str, study: Study) -> Exhibit | None:
    if not (kind := key_managers.kind(results, results.cells)):
        return None
    given, settings = study.capacity, key_managers.Settings.of(results)
    links = [given.link_gbit_s / factor for factor in _SLOWER_LINKS]

    def row(label: str, rate: float | None) -> Row:
        if rate is None:
            return Row([label, "unknown", *[MISSING] * (1 + len(links))])
        counts = (f"{given.connections(rate, given.renewal_s(link)):,}" for link in links)
        return Row([label, f"{rate:,.10g}", _PLAIN.number(rate / KEY_BITS, 3), *counts])

    rows = [row(f"This run's {kind}", settings.key_rate)]
    rows.append(row(f"The published rate of {study.name}", given.key_rate))
    columns = ["Key rate of", "bit/s", "New sessions a second"]
    columns += [f"Connections at {link:g} Gbit/s" for link in links]
    note = (
        f"A new session takes one key of {KEY_BITS} bits. By the equations 1 and 2 of {study.name}"
        f", a connection takes another after every {given.limit_gb:g} GB, which at "
        f"{given.link_gbit_s:g} Gbit/s is every {given.renewal_s(given.link_gbit_s):.2f} s. Each "
        "column uses the whole key rate, so they are alternatives. The rig's sessions are short, "
        "and never renew a key."
    )
    caption = f"What a key rate sustains with {kind}: calculated, not measured"
    finding = key_managers.sentence(results, results.cells, _finding(results, study, settings))
    table = Table(caption, columns, {"": rows}, note=note)
    return Exhibit("capacity", "", topic, table, None, (finding,))
