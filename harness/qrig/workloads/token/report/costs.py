"""What each operation costs, and where a login's time goes."""

from collections.abc import Iterable

from qrig.report import wording
from qrig.report.exhibit import Exhibit
from qrig.report.plots import canvas
from qrig.report.plots.bars import Bar, Palette, StepBars, by_scale
from qrig.report.results import CellResult
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, TOKEN_OPERATIONS, Unit
from qrig.stats.estimates import Estimate
from qrig.workloads.primitives.report.figures import why_blank
from qrig.workloads.token.algorithms import LOGIN_STEPS, STEP_METRICS, TRIAL
from qrig.workloads.token.report.cells import MS, Token

_OVER_THE_LINK = ("transfer", "login")
_MEANINGS = {
    "keygen": "Key generation includes sealing and storing the key.",
    "unlock": (
        "Unlocking writes the retry counter twice around PBKDF2, and is the same work for every "
        "algorithm."
    ),
    "sign": "Signing includes reading and unsealing the key.",
    "transfer": (
        "Transfer reads the certificate and one signature, less the first piece, which comes with "
        "the signing."
    ),
    "login": "A login runs from fetching the challenge to the web service's acceptance.",
}
# Grey for HTTP, cool for the link and warm for the token's work.
_PALETTE = Palette(
    LOGIN_STEPS,
    dark={"challenge": "#555555", "unlock": "#b84a00", "signature": canvas.BLUE},
    pale={"certificate": "#a8d8f5", "sign": "#f0c987", "validation": "#d0d0d0"},
)


def link_remark(token: Token) -> str:
    """What transfer and login hold beside the token's own work."""
    if not token.is_timed:
        return (
            "Only the board's instructions are counted: not the link, the web service or writing "
            "to storage, which the harness keeps."
        )
    if token.record.imported:
        return "Transfer and login include the link, which an imported file does not describe."
    if token.record.target != "host":
        return "Transfer and login include the console, which carries the APDUs as hex lines."
    link = "SSH" if token.record.remote_model else "a pipe"
    return (
        f"The link is {link}, so reading from the token times the harness too, and says nothing "
        "about a serial link."
    )


def spans(token: Token) -> str:
    notes = [_MEANINGS[op] for op in token.ops]
    if token.is_timed:
        notes.append("Transfer and login are by the harness's clock, the rest by the board's.")
    if token.record.target == "host":
        notes.append("Writes include fsync.")
    return " ".join([*notes, link_remark(token)])


def _mean(found: Estimate, unit: Unit) -> str:
    reach = unit.interval(found)
    return f"{unit.number(found.mean)} {reach if reach.startswith('±') else f'({reach})'}"


def _interval_note(rows: Iterable[Row]) -> str:
    is_marked = any(wording.ONE_BOOT in field for row in rows for field in row.fields[1:])
    return "Means with 95% intervals." + f" {wording.ONE_BOOT_NOTE}" * is_marked


def operation_table(token: Token) -> Table:
    unit = token.unit

    def field(result: CellResult | None) -> str:
        if result is None or result.cost is None:
            return why_blank(result)
        return _mean(result.cost, unit) + f", {result.failed:,} failed" * bool(result.failed)

    rows = [
        Row([name, *(field(ops.get(op)) for op in token.ops)], any(r.failed for r in ops.values()))
        for name, ops in token.algorithms.items()
    ]
    return Table(
        token.title(f"the token's operations, in {unit.name}"),
        ["Algorithm", *(TOKEN_OPERATIONS[op] for op in token.ops)],
        {"": rows},
        note=f"{_interval_note(rows)} {spans(token)}",
    )


def login_steps(token: Token) -> dict[str, tuple[Estimate, dict[str, Estimate]]]:
    """The whole and its steps, by algorithm. Only where every valid login has every step."""
    found = {}
    for name, result in token.doing("login").items() if token.is_timed else ():
        steps = {
            step: each
            for step, metric in zip(LOGIN_STEPS, STEP_METRICS, strict=True)
            if (each := result.estimates.get(metric)) and each.n == result.valid
        }
        if result.cost and len(steps) == len(LOGIN_STEPS):
            found[name] = result.cost, steps
    return found


def step_exhibit(token: Token) -> Exhibit | None:
    if not (logins := login_steps(token)):
        return None
    bars = [
        Bar(name, {step: each.mean for step, each in steps.items()}, whole.mean)
        for name, (whole, steps) in logins.items()
    ]
    rows = [
        Row([label, *(_mean(steps[step], MS) for _, steps in logins.values())])
        for step, label in LOGIN_STEPS.items()
    ]
    rows.append(Row(["In all", *(_mean(whole, MS) for whole, _ in logins.values())]))
    title, panels = token.title("mean time of each step of a login"), by_scale("Login", bars)
    note = f"{_interval_note(rows)} Every step is by the harness's clock. {link_remark(token)}"
    table = Table(f"{title}, in ms", ["Step", *logins], {"": rows}, note=note)
    title += ". Each panel has its own scale" * (len(panels) > 1)
    plot = StepBars(title, panels, MS, _PALETTE, legend_columns=3)
    return Exhibit("login-steps", token.board, TRIAL, table, plot)


def share_table(token: Token) -> Table | None:
    groups: dict[str, list[Row]] = {}
    for op in _OVER_THE_LINK if token.is_timed else ():
        for name, result in token.doing(op).items():
            if (whole := result.cost) and (own := result.estimates.get("board_us")):
                share = wording.percent(own.mean / whole.mean) if whole.mean else MISSING
                row = Row([name, _mean(whole, MS), _mean(own, MS), share])
                groups.setdefault(TOKEN_OPERATIONS[op], []).append(row)
    if not groups:
        return None
    return Table(
        token.title("the token's own share of the time"),
        ["Algorithm", "Whole, ms", "On the board, ms", "Share"],
        groups,
        note=f"{_interval_note(row for rows in groups.values() for row in rows)} The rest is the "
        "link, the harness and, in a login, the web service.",
    )
