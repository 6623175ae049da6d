"""What a QKD key costs, in a few sentences."""

from collections.abc import Iterable, Iterator

from qrig.report.description import describe
from qrig.report.results import CellResult
from qrig.report.section import Exhibit, Finding, Headline
from qrig.report.wording import MS
from qrig.workloads.qkd.report import key_managers
from qrig.workloads.qkd.report.overhead import Pair
from qrig.workloads.qkd.report.sessions import RESPONSE, SECURED, Sessions, ms_range


def _mean(result: CellResult) -> float:
    return result.estimates[SECURED].mean


def _about_hybrids(alike: Sessions) -> Iterator[Finding]:
    # The first, so that the choice does not depend on the figures.
    subject = next(filter(alike.alone, alike.hybrid), alike.hybrid[0])
    text = f"a hybrid session is secured in {MS.amount(_mean(subject))}"
    if alone := alike.alone(subject):
        text += f", against {MS.amount(_mean(alone))} for post-quantum alone"
    if controls := alike.controls(subject):
        text += (
            f"{' and' if alone else ', against'} {ms_range(map(_mean, controls))} for classical TLS"
        )
    means = {"hybrid_us": _mean(subject), "alone_us": alone and _mean(alone)}
    yield Headline("cost-of-a-key", alike.sentence(f"{text}."), **means)
    text = f"That is {describe(subject.cell).variant}."
    if len(alike.hybrid) > 1:
        span = ms_range(map(_mean, alike.hybrid))
        text += " " + alike.sentence(f"the {len(alike.hybrid)} kinds of hybrid take {span}.")
    yield Finding("subject", text, cell=subject.cell)
    if alone:
        pair, amount = Pair(subject, alone), "{} ms, or {}".format
        text = (
            f"the key and its second handshake add {amount(*pair.fields(SECURED))}, until secured"
        )
        if pair.added(RESPONSE):
            text += f", and {amount(*pair.fields(RESPONSE))}, to the first response"
        yield Finding("added-by-a-key", alike.sentence(f"{text}."), added=pair.added(SECURED))


def findings(sessions: Sessions, quoted: Iterable[Exhibit]) -> Iterator[Finding]:
    results, cells = sessions.results, sessions.planned
    if alike := next((each for each in sessions.by_nodelay().values() if each.hybrid), None):
        yield from _about_hybrids(alike)
    elif key_managers.sources(results, cells):
        text = key_managers.sentence(results, cells, "no hybrid session has succeeded.")
        yield Headline("no-hybrid-session", text)
    else:
        yield Headline("no-key", "No cell uses a QKD key, so this run does not say what one costs.")
    if count := key_managers.fallbacks(cells):
        tried = sum(result.taken for result in cells if key_managers.uses_qkd(result.cell))
        words = f"{count:,} of {tried:,} attempts at a hybrid session ended in a fallback to "
        text = key_managers.sentence(results, cells, f"{words}post-quantum alone.")
        yield Finding("fallbacks", text, count=count, tried=tried)
    yield from (f for each in quoted if each.board in (sessions.board, "") for f in each.findings)
