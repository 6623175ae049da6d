"""Where post-quantum falls behind, in words that claim no more than the verdicts do."""

from collections.abc import Iterator, Sequence

from qrig.report import wording
from qrig.workloads.entropy.report.networks.contests import Bout, Contest, Outcome
from qrig.workloads.entropy.report.networks.definitions import Sweep

Step = tuple[str, Bout]


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _verdicts(steps: Sequence[Step], preposition: str) -> str:
    clauses = [
        f"{outcome} {preposition} {_listed(labels)}"
        for outcome in (Outcome.FASTER, Outcome.SLOWER)
        if (labels := [label for label, bout in steps if bout.outcome is outcome])
    ]
    if unsure := [label for label, bout in steps if not bout.is_decided]:
        clauses.append(f"neither surely faster nor slower {preposition} {_listed(unsure)}")
    return "; ".join(clauses)


def _crossover(steps: Sequence[Step]) -> str:
    ahead, behind = (
        [at for at, (_, bout) in enumerate(steps) if bout.outcome is outcome]
        for outcome in (Outcome.FASTER, Outcome.SLOWER)
    )
    if ahead and behind and ahead[-1] < behind[0]:
        return f"So it falls behind between {steps[ahead[-1]][0]} and {steps[behind[0]][0]}."
    if ahead and behind:
        return "There is no single point at which it falls behind."
    if behind and behind[0] == 0:
        return "It is behind from the start."
    if behind:
        return f"It is first shown to be behind at {steps[behind[0]][0]}, and may be so sooner."
    return "This run cannot say where it falls behind, or whether it does."


def _failures(contest: Contest) -> Iterator[str]:
    for name, bout in contest.bouts.items():
        if bout.quantum.failed or bout.classical.failed:
            ours, other = (f"{r.valid:,} of {r.taken:,}" for r in (bout.quantum, bout.classical))
            yield f"{ours} against {other} on {name}"


def findings(contest: Contest, swept: Sequence[Sweep]) -> Iterator[str]:
    subject, rival = map(wording.algorithms, (contest.quantum, contest.classical))
    start = f"against {rival} ({contest.setting}), {subject} is"
    others = dict(contest.bouts)
    for sweep in swept:
        steps = [
            (label, contest.bouts[n]) for n, label in sweep.steps.items() if n in contest.bouts
        ]
        if len(steps) > 1:
            others = {name: bout for name, bout in others.items() if name not in sweep.steps}
            yield f"{sweep.heading}: {start} {_verdicts(steps, 'at')}. {_crossover(steps)}"
    if others:
        yield f"By network: {start} {_verdicts(list(others.items()), 'on')}."
    if failures := list(_failures(contest)):
        yield f"Handshakes completed by {contest.name}: {'; '.join(failures)}."
