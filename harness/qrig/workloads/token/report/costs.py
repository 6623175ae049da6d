"""What each operation costs, and where a login's time goes."""

from collections.abc import Iterator

from qrig.report import wording
from qrig.report.plots import canvas
from qrig.report.plots.bars import Bar, Palette, StepBars, by_scale
from qrig.report.results import CellResult
from qrig.report.section import Exhibit
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, MS
from qrig.stats.estimates import Estimate
from qrig.workloads.token.algorithms import LOGIN_STEPS, STEP_METRICS, TRIAL
from qrig.workloads.token.report.cells import Token
from qrig.workloads.token.report.description import OPERATIONS

_OVER_THE_LINK = ("transfer", "login")
_INTERVALS = "Means with 95% intervals."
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
    if not token.record.runs_linux:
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
    if token.record.runs_linux:
        notes.append("Writes include fsync.")
    return " ".join([*notes, link_remark(token)])


def operation_table(token: Token) -> TextTable:
    def field(result: CellResult | None) -> str:
        if result is None or result.cost is None:
            return result.why_blank if result else MISSING
        return token.unit.mean(result.cost) + f", {result.failed:,} failed" * bool(result.failed)

    caption = token.title(f"the token's operations, in {token.unit.name}")
    columns = ["Algorithm", *(OPERATIONS[op] for op in token.ops)]
    table = TextTable(caption, columns, notes=[_INTERVALS, spans(token)])
    for name, ops in token.algorithms.items():
        fields = (field(ops.get(op)) for op in token.ops)
        table.add("", name, *fields, flagged=any(result.failed for result in ops.values()))
    return table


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


def step_exhibits(token: Token) -> Iterator[Exhibit]:
    if not (logins := login_steps(token)):
        return
    bars = [
        Bar(name, {step: each.mean for step, each in steps.items()}, whole.mean)
        for name, (whole, steps) in logins.items()
    ]
    title, panels = token.title("mean time of each step of a login"), by_scale("Login", bars)
    notes = [_INTERVALS, "Every step is by the harness's clock.", link_remark(token)]
    table = TextTable(f"{title}, in ms", ["Step", *logins], notes=notes)
    for step, label in LOGIN_STEPS.items():
        table.add("", label, *(MS.mean(steps[step]) for _, steps in logins.values()))
    table.add("", "In all", *(MS.mean(whole) for whole, _ in logins.values()))
    title += ". Each panel has its own scale" * (len(panels) > 1)
    plot = StepBars(title, panels, MS, _PALETTE, legend_columns=3)
    yield Exhibit("login-steps", token.board, TRIAL, table, plot)


def share_table(token: Token) -> TextTable:
    table = TextTable(
        token.title("the token's own share of the time"),
        ["Algorithm", "Whole, ms", "On the board, ms", "Share"],
        notes=[_INTERVALS, "The rest is the link, the harness and, in a login, the web service."],
    )
    for op in _OVER_THE_LINK if token.is_timed else ():
        for name, result in token.doing(op).items():
            if (whole := result.cost) and (own := result.estimates.get("board_us")):
                share = wording.percent(own.mean / whole.mean) if whole.mean else MISSING
                table.add(OPERATIONS[op], name, MS.mean(whole), MS.mean(own), share)
    return table
