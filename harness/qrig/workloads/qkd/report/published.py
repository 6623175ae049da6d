"""A paper's figures beside ours, and its claims against its own table and equations."""

import math
import statistics
from collections.abc import Iterator

from qrig.report import wording
from qrig.report.exhibit import Exhibit
from qrig.report.plots.forest import PUBLISHED, Forest, Panel, Point
from qrig.report.results import CellResult, one_boot_remark
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING
from qrig.workloads.qkd.report.overhead import Pair
from qrig.workloads.qkd.report.sessions import MS, SECURED, Sessions, mean_ms, name, step
from qrig.workloads.qkd.report.steps import RETRIEVALS
from qrig.workloads.qkd.report.study import BITS_IN_A_BYTE, Study

_ABOUT = 0.05  # how far a round figure may be from what it stands for
_UNLIKE = (
    "This run's sessions are unmodified wolfSSL's, timed from opening the TCP connection. Its "
    "post-quantum ones use TLS 1.3 and the later standards, and its hybrid ones add a second "
    "handshake, so they are counterparts and not repeats."
)


def _counterpart(sessions: Sessions, study: Study, row: str) -> CellResult | None:
    if (wanted := study.rows[row].ours) is None:
        return None
    found = (r for r in sessions.cells if wanted.model_dump().items() <= r.cell.columns().items())
    return next(found, None)


def _ms(result: CellResult | None, metric: str = SECURED) -> str:
    found = result.estimates.get(metric) if result else None
    return mean_ms(found) if found else MISSING


def _ratio_rows(study: Study, settings: dict[str, Sessions]) -> Iterator[Row]:
    for ratio in {(each.row, each.against): each for each in study.ratios}.values():
        ours = []
        for alike in settings.values():
            top, bottom = (_counterpart(alike, study, row) for row in (ratio.row, ratio.against))
            ours.append(Pair(top, bottom).ratio(SECURED) if top and bottom else None)
        if any(ours):
            fields = [f"{ratio.row} against {ratio.against}", "their counterparts"]
            fields += [wording.percent(study.change(ratio), 1, "+"), MISSING]
            yield Row([*fields, *map(wording.change, ours)])


def _retrieval_rows(study: Study, settings: dict[str, Sessions]) -> Iterator[Row]:
    ours = [_counterpart(alike, study, study.retrieval.row) for alike in settings.values()]
    for (key, side), theirs in zip(RETRIEVALS.items(), study.retrievals_ms, strict=False):
        if first := next((result for result in ours if result and step(result, key)), None):
            fields = [f"What QKD adds to a step of the {side}", name(first), f"{theirs:.2f}"]
            yield Row([*fields, MISSING, *(_ms(result, f"step_{key}_us") for result in ours)])


def beside_exhibit(sessions: Sessions, topic: str, study: Study) -> Exhibit | None:
    settings, totals, lines = sessions.by_nodelay(), [], []
    for label, row in study.rows.items():
        ours = {key: _counterpart(alike, study, label) for key, alike in settings.items()}
        if first := next(filter(None, ours.values()), None):
            rest = row.total_ms - sum(study.step_ms(label, each) for each in study.long_steps)
            fields = [label, name(first), f"{row.total_ms:.2f}", f"{rest:.2f}"]
            totals.append(Row([*fields, *map(_ms, ours.values())]))
            points = [
                Point.of(r.estimates[SECURED].quantity, MS.scale)._replace(series=f"this run, {k}")
                for k, r in ours.items()
                if r
            ]
            both = f"Published: {label}\nThis run: {name(first)}"
            lines.append((both, [Point(row.total_ms, None, PUBLISHED), *points]))
    if not totals:
        return None
    title = sessions.title(f"beside {study.label}")
    groups = {
        "Handshake, mean ms": totals,
        "Key retrieval, mean ms": list(_retrieval_rows(study, settings)),
        "Change in the handshake's time": list(_ratio_rows(study, settings)),
    }
    notes = ["The published figures were not measured here.", f"Source: {study.source}", study.note]
    notes += [f"Its long steps are {' and '.join(study.long_steps)}.", _UNLIKE]
    notes += ["Brackets hold 95% intervals.", one_boot_remark(sessions.cells)]
    columns = ["The paper's", "This run's", "Published", "Published, less its long steps"]
    columns += [f"This run, {heading}" for heading in settings]
    table = Table(title, columns, groups, 2, " ".join(filter(None, notes)))
    plot = Forest(title, "Mean handshake, ms", [Panel("", lines)], line_at=0, starts_at=0)
    return Exhibit("hybrid-published", sessions.board, topic, table, plot)


def _claim(what: str, stated: str, found: str, follows: bool, remark: str) -> Row:
    verdict = "follows" if follows else "does not follow"
    return Row([what, verdict, remark, stated, found], flagged=not follows)


def _capacity_claim(study: Study) -> Row:
    given = study.capacity
    interval = given.renewal_s(given.link_gbit_s)
    exact, rounded, as_printed = (
        given.connections(given.key_rate, seconds)
        for seconds in (interval, math.floor(interval), interval / BITS_IN_A_BYTE)
    )
    remark = (
        f"Equation 1 divides gigabytes by gigabits a second. As printed it gives "
        f"{interval / BITS_IN_A_BYTE:.2f} s and {as_printed:,} connections. With 8 bits to the "
        f"byte it gives {interval:.2f} s and {exact:,}, and with that rounded down to "
        f"{math.floor(interval)} s, {rounded:,}."
    )
    what = f"Connections of {given.link_gbit_s:g} Gbit/s on {given.key_rate:,g} bit/s of key"
    stated = given.stated_connections
    return _claim(what, f"{stated:,}", f"{exact:,}", stated == exact, remark)


def claim_table(study: Study) -> Table:
    rows = []
    for ratio in study.ratios:
        found, stated = study.change(ratio), ratio.stated_percent
        remark = f"{ratio.row} against {ratio.against}. {ratio.remark}".strip()
        shown = wording.percent(found, 1, "+")
        if stated is not None:
            text = wording.percent(stated / 100, 0, "+")
            rows.append(_claim(ratio.what, text, shown, abs(100 * found - stated) <= 0.5, remark))
        elif ratio.remark:
            rows.append(Row([ratio.what, MISSING, remark, MISSING, shown]))
    mean, stated = statistics.mean(study.retrievals_ms), study.retrieval.stated_ms
    remark = f"The mean of {' and '.join(f'{ms:.2f}' for ms in study.retrievals_ms)} ms."
    is_near = math.isclose(mean, stated, rel_tol=_ABOUT)
    rows.append(
        _claim("A key retrieval", f"about {stated:g} ms", f"{mean:.1f} ms", is_near, remark)
    )
    return Table(
        f"The claims of {study.label}, against its own table and equations",
        ["Claim", "Verdict", "Working", "Stated", "Worked out"],
        {"": [*rows, _capacity_claim(study)]},
        text_columns=3,
        note=f"Nothing here was measured by this run. Source: {study.source}",
    )


def step_table(study: Study) -> Table:
    rows = [
        Row([label, *(f"{ms:.2f}" for ms in (*row.steps_ms, row.total_ms))])
        for label, row in study.rows.items()
    ]
    return Table(
        f"Mean time of each step in {study.label}, in ms",
        ["Session", *study.steps, "In all"],
        {"": rows},
        note=f"Not measured here. Source: {study.source} {study.note}",
    )
