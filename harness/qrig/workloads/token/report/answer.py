"""What a login with a token costs, in a few sentences."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from qrig.report import wording
from qrig.report.results import CellResult, Results
from qrig.report.wording import TOKEN_OPERATIONS
from qrig.workloads.token.algorithms import LOGIN_STEPS
from qrig.workloads.token.report import costs, sizes
from qrig.workloads.token.report.cells import Token, cost_words, tokens_of
from qrig.workloads.token.report.ram import ram_findings

# The first of these that has a figure leads.
_BY_INTEREST = ("login", "sign", "keygen", "unlock", "transfer")


class TokenAnswer(NamedTuple):
    board: str
    headline: str
    details: list[str]


def _series(figures: Mapping[str, str]) -> str:
    *others, last = (f"{figure} with {name}" for name, figure in figures.items())
    return f"{', '.join(others)} and {last}" if others else last


def _cost(token: Token, op: str) -> str:
    cells = token.doing(op)
    subject = "A login" if op == "login" else TOKEN_OPERATIONS[op]
    figures = {name: cost_words(result) for name, result in cells.items() if result.cost}
    text = f"{subject} takes {'' if token.is_timed else 'the board '}{_series(figures)}."
    blanks = (f" {name}: {cost_words(r)}." for name, r in cells.items() if not r.cost)
    return text + "".join(blanks)


def _accepted(logins: Mapping[str, CellResult]) -> Iterator[str]:
    if counts := {
        name: f"{result.valid:,} of {result.taken:,}"
        for name, result in logins.items()
        if result.taken and not result.absence
    }:
        yield f"Logins that succeeded: {_series(counts)}."


def _longest_steps(token: Token) -> Iterator[str]:
    shares = {}
    for name, (whole, steps) in costs.login_steps(token).items():
        mean, step = max((each.mean, step) for step, each in steps.items())
        if whole.mean:
            shares[name] = f"{LOGIN_STEPS[step].lower()} ({wording.percent(mean / whole.mean, 0)})"
    if shares:
        yield f"The largest share of a login's mean is {_series(shares)}."


def _on_a_serial_link(logins: Mapping[str, CellResult]) -> Iterator[str]:
    if times := {
        name: f"{sizes.serial_ms(size):,.0f} ms"
        for name, result in logins.items()
        if (size := sizes.apdu_bytes(result))
    }:
        yield (
            f"Calculated, not measured: at {sizes.BAUD:,} baud a login's APDUs would take at "
            f"least {_series(times)}."
        )


def _answer(token: Token) -> TokenAnswer:
    measured = [op for op in _BY_INTEREST if any(r.cost for r in token.doing(op).values())]
    leading = [_cost(token, op) for op in measured[:3]]
    headline, *details = leading or ["No operation of the token has a valid sample."]
    logins = token.doing("login")
    details += [*ram_findings(token), *_accepted(logins), *_longest_steps(token)]
    if {"login", "transfer"}.intersection(measured):
        details.append(costs.link_remark(token))
    details += _on_a_serial_link(logins)
    if any(wording.ONE_BOOT in sentence for sentence in leading):
        details.append(wording.ONE_BOOT_NOTE)
    return TokenAnswer(token.board, headline, details)


def token_answers(results: Results) -> list[TokenAnswer]:
    return [_answer(token) for token in tokens_of(results)]
