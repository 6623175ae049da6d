"""Time and bytes step by step, and key retrieval on its own."""

from qrig.report import wording
from qrig.report.plots import canvas
from qrig.report.plots.bars import Bar, Palette, StepBars, by_scale
from qrig.report.plots.forest import Forest, Panel, Point
from qrig.report.results import CellResult, grouped, one_boot_remark
from qrig.report.section import AS_A_TABLE, Exhibit, Finding
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, MS, Unit
from qrig.stats.estimates import Estimate
from qrig.workloads.qkd.dimensions import STEPS, TRIAL
from qrig.workloads.qkd.report.description import nodelay
from qrig.workloads.qkd.report.key_managers import Settings
from qrig.workloads.qkd.report.sessions import SECURED, Sessions, ms_range, name, step

_BYTES = Unit(1, "bytes")
_RETRIEVALS = {"key_retrieval": "client (enc_keys)", "peer_key_retrieval": "server (dec_keys)"}
# Cool for TLS and warm for QKD. Neighbours are dark and pale in turn, for print in grey.
_DARK = {
    "tcp": "#555555",
    "server_flight": canvas.BLUE,
    "server_finish": "#00664a",
    "key_retrieval": "#b84a00",
    "peer_key_retrieval": "#8c2d62",
}
_PALE = {
    "client_hello": "#a8d8f5",
    "client_finish": "#8fdcc0",
    "grant": "#f0e442",
    "key_id": "#f0c987",
    "psk_handshake": "#d9c7e8",
}
_PALETTE = Palette(STEPS, _DARK, _PALE)
_TIME_NOTE = (
    "By the client's clock. ClientHello includes making any key share. The server's flight runs "
    "until its last byte is read, so it holds the server's computing and the check of its "
    "certificate. The client's finish is its remaining computing and its second flight. The "
    "server's key retrieval is by the server's clock, and Key id is the rest of that round trip. "
    "In TLS 1.3 the client is secured before the server has read its Finished. summary.csv has "
    "each step's interval."
)
_BYTES_NOTE = (
    "TCP payload in both directions until secured. Headers and the traffic to the key managers "
    "are not counted."
)


def _bars(sessions: Sessions, unit: str) -> dict[str, list[Bar]]:
    groups: dict[str, list[Bar]] = {}
    for result in sessions.cells:
        if means := {each: found.mean for each in STEPS if (found := step(result, each, unit))}:
            whole = result.estimates[SECURED].mean if unit == "us" else sum(means.values())
            bar = Bar(name(result), means, whole)
            groups.setdefault(nodelay(result.cell), []).append(bar)
    return groups


def _exhibit(
    kind: str, board: str, groups: dict[str, list[Bar]], plot: StepBars, table: TextTable
) -> Exhibit:
    present = [s for s in STEPS if any(s in bar.steps for bars in groups.values() for bar in bars)]
    table.columns += [*(STEPS[each] for each in present), "In all"]
    unit, digits = (_BYTES, 1) if plot.unit is _BYTES else (MS, 3)
    for heading, bars in groups.items():
        for bar in bars:
            figures = [*map(bar.steps.get, present), bar.whole]
            table.add(heading, bar.name, *(unit.number(each, digits) for each in figures))
    return Exhibit(kind, board, TRIAL, table, plot, fold=AS_A_TABLE)


def time_exhibit(sessions: Sessions) -> Exhibit:
    title, groups = sessions.title("mean time of each step until secured"), _bars(sessions, "us")
    panels = {key: part for group in groups.items() for key, part in by_scale(*group).items()}
    plot = StepBars(
        title + ". Each panel has its own scale" * (len(panels) > 1), panels, MS, _PALETTE
    )
    table = TextTable(f"{title}, in ms", ["Session"], notes=[_TIME_NOTE])
    return _exhibit("step-times", sessions.board, groups, plot, table)


def bytes_exhibit(sessions: Sessions) -> Exhibit:
    title, groups = (
        sessions.title("mean bytes of each step until secured"),
        _bars(sessions, "bytes"),
    )
    # TCP_NODELAY changes when bytes are sent and not how many, so a session is drawn once.
    once: dict[str, Bar] = {}
    for bar in (bar for bars in groups.values() for bar in bars):
        once.setdefault(bar.name, bar)
    plot = StepBars(title, {"TCP payload, both directions": list(once.values())}, _BYTES, _PALETTE)
    table = TextTable(title, ["Session"], notes=[_BYTES_NOTE])
    return _exhibit("step-bytes", sessions.board, groups, plot, table)


def _retrievals(result: CellResult) -> dict[str, Estimate]:
    """Both or neither."""
    found = {side: each for key, side in _RETRIEVALS.items() if (each := step(result, key))}
    return found if len(found) == len(_RETRIEVALS) else {}


def _share(result: CellResult) -> float:
    whole = result.estimates[SECURED].mean
    return sum(each.mean for each in _retrievals(result).values()) / whole if whole else 0


def _retrieval_finding(sessions: Sessions, heading: str, cells: list[CellResult]) -> Finding:
    client, server = ([_retrievals(r)[side].mean for r in cells] for side in _RETRIEVALS.values())
    shares = wording.from_to(map(_share, cells), lambda share: wording.percent(share, 0))
    text = sessions.sentence(
        f"retrieving the key takes the client a mean of {ms_range(client)} and the server "
        f"{ms_range(server)}: together {shares} of the time until secured ({heading})."
    )
    return Finding("retrieval", text, client_us=client, server_us=server)


def retrieval_exhibit(sessions: Sessions) -> Exhibit:
    groups = grouped(filter(_retrievals, sessions.hybrid), nodelay)
    title, panels = sessions.title("key retrieval"), []
    table = TextTable(f"{title}, in ms", ["Session"])
    for side in ("Client", "Server"):
        table.columns += [f"{side}: mean (95% CI)", "Median", "95th pct."]
    table.columns.append("Both, of time until secured")
    table.notes += [Settings.of(sessions.results).calls, "Each side timed its own call."]
    table.notes.append("Waiting for the store to hold a key is outside every span.")
    table.notes.append(one_boot_remark(sessions.hybrid))
    for heading, cells in groups.items():
        panels.append(Panel(heading, []))
        for result in cells:
            fields, points = [name(result)], []
            for side, each in _retrievals(result).items():
                fields.append(MS.within(each.quantity, may_be_negative=False))
                fields += [MS.number(each.median, 3), MS.number(each.p95, 3)]
                points.append(Point.of(each.quantity, MS.scale, side))
            table.add(
                heading, *fields, wording.percent(_share(result)) if _share(result) else MISSING
            )
            panels[-1].rows.append((name(result), points))
    findings = [_retrieval_finding(sessions, *first) for first in list(groups.items())[:1]]
    plot = Forest(title, "Mean time, ms", panels, line_at=0, starts_at=0)
    return Exhibit("retrieval", sessions.board, TRIAL, table, plot, findings)
