"""Time and bytes step by step, and key retrieval on its own."""

from qrig.report import wording
from qrig.report.exhibit import Exhibit
from qrig.report.plots import canvas
from qrig.report.plots.bars import Bar, Palette, StepBars, by_scale
from qrig.report.plots.forest import Forest, Panel, Point
from qrig.report.results import CellResult, one_boot_remark
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, Unit
from qrig.stats.estimates import Estimate
from qrig.workloads.qkd.dimensions import STEPS, TRIAL
from qrig.workloads.qkd.report.key_managers import Settings
from qrig.workloads.qkd.report.sessions import (
    BYTES,
    MS,
    SECURED,
    Sessions,
    mean_ms,
    ms_range,
    name,
    step,
)

RETRIEVALS = {"key_retrieval": "client (enc_keys)", "peer_key_retrieval": "server (dec_keys)"}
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
            groups.setdefault(wording.nodelay(result.cell), []).append(bar)
    return groups


def _table(title: str, groups: dict[str, list[Bar]], unit: Unit, note: str) -> Table:
    present = [s for s in STEPS if any(s in bar.steps for bars in groups.values() for bar in bars)]

    def row(bar: Bar) -> Row:
        figures = [*map(bar.steps.get, present), bar.whole]
        return Row([bar.name, *(unit.number(each, 1 if unit is BYTES else 3) for each in figures)])

    rows = {heading: [*map(row, bars)] for heading, bars in groups.items()}
    columns = ["Session", *(STEPS[each] for each in present), "In all"]
    return Table(f"{title}, in {unit.name}" if unit is MS else title, columns, rows, note=note)


def time_exhibit(sessions: Sessions) -> Exhibit | None:
    if not (groups := _bars(sessions, "us")):
        return None
    title = sessions.title("mean time of each step until secured")
    panels = {key: part for group in groups.items() for key, part in by_scale(*group).items()}
    plot = StepBars(
        title + ". Each panel has its own scale" * (len(panels) > 1), panels, MS, _PALETTE
    )
    return Exhibit("step-times", sessions.board, TRIAL, _table(title, groups, MS, _TIME_NOTE), plot)


def bytes_exhibit(sessions: Sessions) -> Exhibit | None:
    if not (groups := _bars(sessions, "bytes")):
        return None
    title = sessions.title("mean bytes of each step until secured")
    # TCP_NODELAY changes when bytes are sent and not how many, so a session is drawn once.
    once: dict[str, Bar] = {}
    for bar in (bar for bars in groups.values() for bar in bars):
        once.setdefault(bar.name, bar)
    plot = StepBars(title, {"TCP payload, both directions": list(once.values())}, BYTES, _PALETTE)
    table = _table(title, groups, BYTES, _BYTES_NOTE)
    return Exhibit("step-bytes", sessions.board, TRIAL, table, plot)


def _retrievals(result: CellResult) -> dict[str, Estimate]:
    """Both or neither."""
    found = {side: each for key, side in RETRIEVALS.items() if (each := step(result, key))}
    return found if len(found) == len(RETRIEVALS) else {}


def _share(result: CellResult) -> float:
    whole = result.estimates[SECURED].mean
    return sum(each.mean for each in _retrievals(result).values()) / whole if whole else 0


def _retrieval_row(result: CellResult) -> Row:
    fields = [name(result)]
    for each in _retrievals(result).values():
        fields += [mean_ms(each), MS.number(each.median, 3), MS.number(each.p95, 3)]
    return Row([*fields, wording.percent(_share(result)) if _share(result) else MISSING])


def retrieval_exhibit(sessions: Sessions) -> Exhibit | None:
    groups = {
        heading: cells
        for heading, alike in sessions.by_nodelay().items()
        if (cells := [result for result in alike.hybrid if _retrievals(result)])
    }
    if not groups:
        return None
    title = sessions.title("key retrieval")
    columns = ["Session"]
    for side in ("Client", "Server"):
        columns += [f"{side}: mean (95% CI)", "Median", "95th pct."]
    notes = [Settings.of(sessions.results).calls, "Each side timed its own call."]
    notes += ["Waiting for the store to hold a key is outside every span."]
    table = Table(
        f"{title}, in ms",
        [*columns, "Both, of time until secured"],
        {heading: [*map(_retrieval_row, cells)] for heading, cells in groups.items()},
        note=" ".join([*notes, one_boot_remark(sessions.hybrid)]).strip(),
    )

    def points(result: CellResult) -> list[Point]:
        sides = _retrievals(result).items()
        return [Point.of(each.quantity, MS.scale)._replace(series=side) for side, each in sides]

    panels = [Panel(key, [(name(r), points(r)) for r in cells]) for key, cells in groups.items()]
    heading, cells = next(iter(groups.items()))
    client, server = (
        ms_range(_retrievals(result)[side].mean for result in cells) for side in RETRIEVALS.values()
    )
    shares = dict.fromkeys(wording.percent(end(map(_share, cells)), 0) for end in (min, max))
    finding = sessions.sentence(
        f"retrieving the key takes the client a mean of {client} and the server {server}: "
        f"together {' to '.join(shares)} of the time until secured ({heading})."
    )
    plot = Forest(title, "Mean time, ms", panels, line_at=0, starts_at=0)
    return Exhibit("retrieval", sessions.board, TRIAL, table, plot, (finding,))
