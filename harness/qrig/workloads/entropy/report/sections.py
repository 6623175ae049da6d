"""The entropy client's part of a report."""

from collections.abc import Iterable, Iterator

from qrig.core.cell import Cell
from qrig.core.networks import IP_HEADERS, UDP_HEADER
from qrig.report import memory, published, tables
from qrig.report.description import describe
from qrig.report.pages import render_page
from qrig.report.profiles.notes import description, labelled
from qrig.report.results import CellResult, Results, grouped, readings
from qrig.report.section import Exhibit, Finding, Section
from qrig.report.wording import MISSING, joined, whole
from qrig.workloads.entropy import trials
from qrig.workloads.entropy.deployments import is_mutual
from qrig.workloads.entropy.report import answer
from qrig.workloads.entropy.report.deployments import deployment_exhibit
from qrig.workloads.entropy.report.effects import effect_exhibit
from qrig.workloads.entropy.report.energy import energy_exhibit
from qrig.workloads.entropy.report.grid import grid_exhibit
from qrig.workloads.entropy.report.levels import level_exhibit
from qrig.workloads.entropy.report.networks.crossover import network_section
from qrig.workloads.entropy.report.sessions import session_exhibit
from qrig.workloads.entropy.report.waiting import waiting_exhibit

_STUDYS_HEAP, _TAKEN_BY_WIFI = 107_520, 51_200
_TRAFFIC = {"Bytes sent": "tx_bytes", "Bytes received": "rx_bytes"}
_TRAFFIC |= {"Datagrams sent": "tx_datagrams", "Datagrams received": "rx_datagrams"}
_EFFECTS = "Below zero, the change makes a handshake cheaper."
_PUBLISHED = (
    "The published figures were not measured here. They come from other hardware and another "
    "build, so compare the ratios. Below 1, the first named is cheaper."
)
_MEMORY = (
    "From creating the session to any first response. Heap in use is what libcoap and wolfSSL "
    "asked for. The CA's certificate, and the board's own with its key, are held outside the heap."
)
_WIRE = (
    "UDP payload as the board sent and received it, over the same span as the trial's cost. IPv{} "
    "and UDP add {} bytes to each datagram."
)


def memory_exhibit(results: Results, cells: list[CellResult]) -> Exhibit:
    board, left = cells[0].cell.board, _STUDYS_HEAP - _TAKEN_BY_WIFI
    record = results.manifest.boards[board]
    # Under an operating system, Wi-Fi has memory of its own.
    if not (record.is_bare_metal and {record.heap_of(r.cell) for r in cells} == {_STUDYS_HEAP}):
        return Exhibit("memory", board, "", memory.memory_table(results, cells))
    table = memory.memory_table(results, cells, {f"Fits in {left:,}, beside Wi-Fi": left})
    table.notes.append(
        f"This board has the QEaaS study's heap. Wi-Fi took {_TAKEN_BY_WIFI:,} bytes of that "
        f"there, which leaves {left:,}."
    )
    return Exhibit("memory", board, "", table)


def _traffic(result: CellResult) -> list[str]:
    found = [result.estimates.get(metric) for metric in _TRAFFIC.values()]
    means = [f"{e.mean:,.0f}" if e and e.mean >= 100 else e and f"{e.mean:.3g}" for e in found]
    resent = result.estimates.get("retransmissions")
    return [*(mean or MISSING for mean in means), whole(resent.values.sum() if resent else None)]


def _wire_exhibit(results: Results, cells: list[CellResult], fold: str) -> Exhibit:
    board, trial = cells[0].cell.board, cells[0].cell.trial
    is_counted = any(metric in r.estimates for r in cells for metric in _TRAFFIC.values())
    table = tables.cell_table(
        f"{results.origin(board)}: mean traffic of a valid {trial}",
        [result for result in cells if is_counted and result.cell.kex],
        [*_TRAFFIC, "Retransmissions in all"],
        _traffic,
        is_flagged=lambda result: result.peak("retransmissions"),
    )
    return Exhibit("wire", board, trial, table, fold=fold)


def _caveats(board: str, cells: list[CellResult]) -> Iterator[Finding]:
    def caveat(kind: str, text: str) -> Finding:
        return Finding(kind, f"Board {board}: {text}", board=board)

    if any("fallback" in source for result in cells for source in result.labels["source"]):
        text = "some replies came from the server's fallback, not from its source."
        yield caveat("server-fallback", text)
    if any(result.cell.path == "mixed" for result in cells):
        text = "the mixed path is the server's kernel pool, and not called quantum."
        yield caveat("mixed-path", text)
    if any(True in result.labels["aes_hardening"] for result in cells):
        yield caveat(
            "hardened-aes",
            "AES is hardened against cache timing, as wolfSSL does on RISC-V. That costs most "
            "where certificates are largest, and the QEaaS study did not have it.",
        )
    uses_pool = any(result.cell.kind in (trials.POOL, trials.REFILL) for result in cells)
    if uses_pool and any(readings(cells, "power_save")):
        yield caveat(
            "pool-under-power-save",
            "under power save the hardware generator earns no credit, so its pool and refill "
            "times include reading it.",
        )


def _is_handshake_only(results: Results) -> bool:
    return bool(results.manifest.rig.get("server", {}).get("protocol") == "dtls")


def _answer(results: Results, own: list[CellResult]) -> Section:
    manifest, server = results.manifest, results.manifest.server
    handshakes, profiles = results.by_board("handshake"), [r.cell.profile for r in own]
    intro = joined(
        "Figures are means, with 95% intervals in brackets.",
        "A handshake runs from creating the session to connected." * (not manifest.imports),
        *(f"The profile {p} {said}." for p in profiles if (said := description(manifest, p))),
    )
    source = server and f"entropy source: {server.source}{' (not quantum)' * (not server.quantum)}"
    provenance = render_page(
        "entropy.html",
        __package__,
        manifest=manifest,
        is_one_of_several=len(own) < len(results.cells),
        client_profiles={result.cell.built_as for result in own},
        is_handshake_only=_is_handshake_only(results),
        has_clients=any(is_mutual(result.cell) for result in own),
        reply_sources=sorted({source for result in own for source in result.labels["source"]}),
    )
    return Section(
        "cheapest-handshake",
        "Which handshake is cheapest",
        [answer.savings_exhibit(results, cells) for cells in handshakes.values()],
        intro,
        {board: found for board, cells in handshakes.items() if (found := answer.findings(cells))},
        leads=True,
        header_notes=[f"server: {server.url}" if server and server.url else source or ""],
        provenance=provenance,
    )


def _of_trial(results: Results, trial: str, *, is_main: bool) -> Section:
    kind, exhibits = results.manifest.trials[trial], []
    for cells in results.by_board(trial).values():
        exhibits += tables.cost_exhibits(results, cells, is_main=is_main)
        exhibits.insert(-2, session_exhibit(results, cells, is_main=is_main))
        if kind is trials.KEY_AHEAD:
            others = [each.name for each in kind.metrics if each not in trials.KEY_PARTS]
            exhibits.insert(-2, tables.metric_exhibit(results, cells, others))
    intro = results.span(trial)
    if trial == "handshake" and _is_handshake_only(results):
        intro = "From creating the session to connected. No request follows."
    elif intro and trials.uses_server(kind):
        intro += f" Each request is for {results.manifest.campaign['request_size']} bytes."
    return Section(trial, kind.title, exhibits, joined(intro, tables.DOTS * is_main))


def _is_alike(cell: Cell, first: Cell) -> bool:
    return cell.conditions == first.conditions and cell.cipher == first.cipher


def _beside_published(results: Results, cells: list[CellResult]) -> Iterator[Exhibit]:
    """For each profile, in its plainest setting."""
    settings = {}
    for profile in dict.fromkeys(result.cell.profile for result in cells):
        if secured := answer.in_plainest_setting(
            [r for r in cells if r.cell.trial == "handshake"], profile
        ):
            first = secured[0].cell
            settings[describe(first).setting] = [
                result
                for result in cells
                if result.cell.profile == profile and result.cost
                if not result.cell.kex or _is_alike(result.cell, first)
            ]
    return published.beside(__package__, "published", results, settings)


def _sections(results: Results) -> Iterator[Section]:
    own = [result for result in results.cells if result.cell.kind.workload == "entropy"]
    boards = grouped(own, lambda cell: cell.board)
    # The handshake comes first, as the main trial.
    ran = sorted(dict.fromkeys(r.cell.trial for r in own), key=lambda trial: trial != "handshake")
    handshakes = results.by_board("handshake").values()
    yield _answer(results, own)
    yield Section(
        "grid", "Key exchange by signature", [grid_exhibit(results, c) for c in handshakes]
    )
    yield network_section(results)
    yield from (_of_trial(results, trial, is_main=trial == ran[0]) for trial in ran)
    yield Section(
        "certificates",
        "Chains and client certificates",
        [deployment_exhibit(results, c) for c in handshakes],
    )
    energy = [
        energy_exhibit(results, cells, names_traces=trial == ran[0])
        for trial in ran
        for cells in results.by_board(trial).values()
    ]
    yield Section("session-energy", "Energy of sessions", energy)
    waiting = [waiting_exhibit(results, cells) for cells in boards.values()]
    yield Section("waiting", "Computing and waiting", waiting)
    effects = [effect_exhibit(results, cells) for cells in handshakes]
    yield Section(
        "effects", "Key exchange, signature and verification, one at a time", effects, _EFFECTS
    )
    beside = [each for cells in boards.values() for each in _beside_published(results, cells)]
    yield Section("published", "Beside published figures", beside, _PUBLISHED)
    yield Section("memory", "Memory", [memory_exhibit(results, c) for c in handshakes], _MEMORY)
    wire = [
        _wire_exhibit(results, cells, f"The {trial} trial" * (trial != ran[0]))
        for trial in ran
        for cells in results.by_board(trial).values()
    ]
    caveats = [caveat for each in boards.items() for caveat in _caveats(*each)]
    version = results.manifest.server.ip_version if results.manifest.server else 4
    intro = _WIRE.format(version, IP_HEADERS[version] + UDP_HEADER)
    yield Section("wire", "Bytes on the wire", wire, intro, caveats=caveats)
    yield Section("levels", "Security levels", [level_exhibit(results, own)])


def sections(results: Results) -> Iterable[Section]:
    return (labelled(results, section) for section in _sections(results))
