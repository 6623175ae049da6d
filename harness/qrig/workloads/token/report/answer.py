"""What a login with a token costs, in a few sentences."""

from collections.abc import Iterator, Mapping

from qrig.report import wording
from qrig.report.results import CellResult
from qrig.report.section import Finding, Headline
from qrig.report.table import one_boot_note
from qrig.stats.estimates import Estimate
from qrig.workloads.token.algorithms import LOGIN_STEPS
from qrig.workloads.token.report import costs, sizes
from qrig.workloads.token.report.cells import Token
from qrig.workloads.token.report.description import OPERATIONS
from qrig.workloads.token.report.ram import ram_findings

# The first of these that has a figure leads.
_BY_INTEREST = ("login", "sign", "keygen", "unlock", "transfer")


def _series(figures: Mapping[str, str]) -> str:
    return wording.series(f"{figure} with {name}" for name, figure in figures.items())


def _cost(token: Token, op: str, kind: type[Finding]) -> Finding:
    def words(cost: Estimate) -> str:
        text = token.unit.within(cost.quantity, is_named=True, may_be_negative=False)
        return text + wording.ONE_BOOT * (cost.boots == 1 and text.endswith(")"))

    cells = token.doing(op)
    found = {name: result.cost for name, result in cells.items() if result.cost}
    blank = {name: result.why_blank for name, result in cells.items() if not result.cost}
    text = "A login" if op == "login" else OPERATIONS[op]
    text += " takes " if token.is_timed else " takes the board "
    text += f"{_series({name: words(cost) for name, cost in found.items()})}."
    text += "".join(f" {name}: {why}." for name, why in blank.items())
    return kind("cost", text, op=op, means={name: c.mean for name, c in found.items()}, blank=blank)


def _about_logins(token: Token, logins: Mapping[str, CellResult]) -> Iterator[Finding]:
    if counts := {
        name: f"{result.valid:,} of {result.taken:,}"
        for name, result in logins.items()
        if result.taken and not result.absence
    }:
        yield Finding("logins", f"Logins that succeeded: {_series(counts)}.", counts=counts)
    shares = {}
    for name, (whole, steps) in costs.login_steps(token).items():
        mean, step = max((each.mean, step) for step, each in steps.items())
        if whole.mean:
            shares[name] = f"{LOGIN_STEPS[step].lower()} ({wording.percent(mean / whole.mean, 0)})"
    if shares:
        text = f"The largest share of a login's mean is {_series(shares)}."
        yield Finding("longest-step", text, shares=shares)
    if times := {
        n: sizes.serial_ms(size) for n, r in logins.items() if (size := sizes.apdu_bytes(r))
    }:
        text = (
            f"Calculated, not measured: at {sizes.BAUD:,} baud a login's APDUs would take at "
            f"least {_series({name: f'{ms:,.0f} ms' for name, ms in times.items()})}."
        )
        yield Finding("serial-link", text, ms=times)


def findings(token: Token) -> Iterator[Finding]:
    measured = [op for op in _BY_INTEREST if any(r.cost for r in token.doing(op).values())]
    leading = [_cost(token, op, Finding if at else Headline) for at, op in enumerate(measured[:3])]
    yield from leading or [Headline("no-sample", "No operation of the token has a valid sample.")]
    yield from ram_findings(token)
    yield from _about_logins(token, token.doing("login"))
    if {"login", "transfer"}.intersection(measured):
        yield Finding("link", costs.link_remark(token))
    if note := one_boot_note(*map(str, leading)):
        yield Finding("one-boot", note)
