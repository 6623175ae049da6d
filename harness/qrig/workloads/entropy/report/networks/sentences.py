"""Where post-quantum falls behind, in words that claim no more than the verdicts do."""

from collections.abc import Iterator, Sequence

from qrig.report import wording
from qrig.report.description import describe
from qrig.report.section import Finding
from qrig.workloads.entropy.report.networks.comparisons import NetworkResult, Outcome, Series
from qrig.workloads.entropy.report.networks.definitions import Sweep

Step = tuple[str, NetworkResult]


def _verdicts(steps: Sequence[Step], preposition: str) -> str:
    clauses = [
        f"{outcome} {preposition} {wording.series(labels)}"
        for outcome in (Outcome.FASTER, Outcome.SLOWER)
        if (labels := [label for label, compared in steps if compared.outcome is outcome])
    ]
    if unsure := [label for label, compared in steps if not compared.is_decided]:
        clauses.append(f"neither surely faster nor slower {preposition} {wording.series(unsure)}")
    return "; ".join(clauses)


def _crossover(steps: Sequence[Step]) -> tuple[str, str]:
    """The kind of finding, and its sentence."""
    ahead, behind = (
        [at for at, (_, compared) in enumerate(steps) if compared.outcome is outcome]
        for outcome in (Outcome.FASTER, Outcome.SLOWER)
    )
    if ahead and behind and ahead[-1] < behind[0]:
        between = f"{steps[ahead[-1]][0]} and {steps[behind[0]][0]}"
        return "crossover", f"So it falls behind between {between}."
    if ahead and behind:
        return "no-single-crossover", "There is no single point at which it falls behind."
    if behind and behind[0] == 0:
        return "always-behind", "It is behind from the start."
    if behind:
        first = steps[behind[0]][0]
        return "behind-by", f"It is first shown to be behind at {first}, and may be so sooner."
    return "never-shown-behind", "This run cannot say where it falls behind, or whether it does."


def findings(series: Series, swept: Sequence[Sweep]) -> Iterator[Finding]:
    ours, rival, found = describe(series.quantum), describe(series.classical), series.by_network
    start, others = f"against {rival.contender} ({ours.ranking_name}), {ours.contender} is", found
    for sweep in swept:
        steps = [(label, found[name]) for name, label in sweep.steps.items() if name in found]
        if len(steps) > 1:
            others = {name: each for name, each in others.items() if name not in sweep.steps}
            kind, conclusion = _crossover(steps)
            text = f"{sweep.heading}: {start} {_verdicts(steps, 'at')}. {conclusion}"
            yield Finding(kind, text, outcomes={label: each.outcome for label, each in steps})
    if others:
        text = f"By network: {start} {_verdicts(list(others.items()), 'on')}."
        yield Finding("by-network", text, outcomes={n: each.outcome for n, each in others.items()})
    if counts := {
        name: [f"{side.valid:,} of {side.taken:,}" for side in each.sides]
        for name, each in found.items()
        if any(side.failed for side in each.sides)
    }:
        said = "; ".join(f"{' against '.join(both)} on {name}" for name, both in counts.items())
        yield Finding("completed", f"Handshakes completed by {series.name}: {said}.", counts=counts)
