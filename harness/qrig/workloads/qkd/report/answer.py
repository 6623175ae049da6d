"""What a QKD key costs, in a few sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from qrig.report import wording
from qrig.report.results import CellResult, Results
from qrig.workloads.qkd.dimensions import TRIAL
from qrig.workloads.qkd.report import key_managers
from qrig.workloads.qkd.report.capacity import capacity_exhibit
from qrig.workloads.qkd.report.overhead import Pair, combiner_exhibit
from qrig.workloads.qkd.report.sessions import (
    MS,
    RESPONSE,
    SECURED,
    Sessions,
    ms_range,
    sessions_of,
)
from qrig.workloads.qkd.report.stalls import stall_exhibit
from qrig.workloads.qkd.report.steps import retrieval_exhibit
from qrig.workloads.qkd.report.study import studies


class HybridAnswer(NamedTuple):
    board: str
    headline: str
    details: list[str]


def _mean(result: CellResult) -> float:
    return result.estimates[SECURED].mean


def _difference(pair: Pair, metric: str) -> str:
    added, change = pair.fields(metric)
    return f"{added} ms, or {change}"


def _headline(alike: Sessions, subject: CellResult) -> str:
    text = f"a hybrid session is secured in {MS.amount(_mean(subject))}"
    if alone := alike.alone(subject):
        text += f", against {MS.amount(_mean(alone))} for post-quantum alone"
    if controls := alike.controls(subject):
        lead = " and" if alone else ", against"
        text += f"{lead} {ms_range(map(_mean, controls))} for classical TLS"
    return alike.sentence(f"{text}.")


def _about(alike: Sessions, subject: CellResult) -> Iterator[str]:
    text = f"That is {wording.variant(subject.cell)}."
    if len(alike.hybrid) > 1:
        means = ms_range(map(_mean, alike.hybrid))
        text += " " + alike.sentence(f"the {len(alike.hybrid)} kinds of hybrid take {means}.")
    yield text
    if alone := alike.alone(subject):
        pair = Pair(subject, alone)
        text = f"the key and its second handshake add {_difference(pair, SECURED)}, until secured"
        if pair.added(RESPONSE):
            text += f", and {_difference(pair, RESPONSE)}, to the first response"
        yield alike.sentence(f"{text}.")


def _answer(sessions: Sessions) -> HybridAnswer:
    results, details = sessions.results, []
    cells = results.of(sessions.board, TRIAL)
    if alike := next((each for each in sessions.by_nodelay().values() if each.hybrid), None):
        # The first, so that the choice does not depend on the figures.
        subject = next(filter(alike.alone, alike.hybrid), alike.hybrid[0])
        headline, details = _headline(alike, subject), list(_about(alike, subject))
    elif key_managers.sources(results, cells):
        headline = key_managers.sentence(results, cells, "no hybrid session has succeeded.")
    else:
        headline = "No cell uses a QKD key, so this run does not say what one costs."
    if count := key_managers.fallbacks(cells):
        tried = sum(result.taken for result in cells if key_managers.uses_qkd(result.cell))
        words = f"{count:,} of {tried:,} attempts at a hybrid session ended in a fallback to "
        details.append(key_managers.sentence(results, cells, f"{words}post-quantum alone."))
    shown = [make(sessions) for make in (retrieval_exhibit, combiner_exhibit, stall_exhibit)]
    shown += [capacity_exhibit(results, *study) for study in studies().items()]
    details += [finding for exhibit in shown if exhibit for finding in exhibit.findings]
    return HybridAnswer(sessions.board, headline, details)


def hybrid_answers(results: Results) -> list[HybridAnswer]:
    return [_answer(sessions) for sessions in sessions_of(results)]
