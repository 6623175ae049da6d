"""Judging how each cell changed, and whether that fails the gate."""

from collections.abc import Sequence
from dataclasses import dataclass

from qrig.analysis import wording
from qrig.analysis.compare.matching import Match
from qrig.analysis.primitives.absences import absent
from qrig.analysis.statistics.estimates import Estimate
from qrig.analysis.statistics.quantity import Ratio
from qrig.analysis.statistics.rates import Attempts, more_failures
from qrig.analysis.statistics.verdicts import Judgement, Verdict, is_worse_by, judge


@dataclass(frozen=True)
class Change:
    match: Match
    metric: str
    judgement: Judgement  # of new over base
    is_over_limit: bool
    fails_more: bool

    @property
    def estimates(self) -> tuple[Estimate | None, Estimate | None]:
        return self.match.base.estimates.get(self.metric), self.match.new.estimates.get(self.metric)

    @property
    def has_one_boot(self) -> bool:
        """On either side."""
        return any(each.boots == 1 for each in self.estimates if each)

    @property
    def verdict(self) -> str:
        if any(result.absence for result in self.match):
            return "figure lost" if self.match.new.absence else "figure gained"
        if self.judgement.verdict is Verdict.DIFFERENT:
            return f"different: {'worse' if self.judgement.sign > 0 else 'better'}"
        return self.judgement.verdict.value

    @property
    def complaint(self) -> str | None:
        base, new = self.match
        faults = []
        if self.is_over_limit:
            faults.append(f"{self.metric} is up by {wording.change(self.judgement.ratio)}")
        if self.fails_more and new.absence:
            faults.append(f"{absent(new)}, where the base run has a figure")
        elif self.fails_more:
            faults.append(
                f"fails more often, {new.failed:,} of {new.taken:,} against "
                f"{base.failed:,} of {base.taken:,}"
            )
        return f"{new.cell.name}: {'; '.join(faults)}" if faults else None


def metric_for(match: Match, asked: str | None) -> str:
    """An imported handshake includes its first request, so then ours must too."""
    return asked or max((result.cost_metric for result in match), key=len)


def _ratio(match: Match, metric: str) -> Ratio | None:
    base, new = (result.estimates.get(metric) for result in match)
    return Ratio.of(new.quantity.unpaired(), base.quantity.unpaired()) if base and new else None


def _attempts(match: Match) -> tuple[Attempts, Attempts]:
    base, new = filter(None, (result.attempts for result in match))  # a match has both
    return base, new


def changes(
    matches: Sequence[Match], asked: str | None, margin: float, limit: float | None
) -> list[Change]:
    metrics = [metric_for(match, asked) for match in matches]
    judgements = judge(list(map(_ratio, matches, metrics)), margin)
    failing = more_failures([_attempts(match) for match in matches])
    return [
        Change(match, metric, found, limit is not None and is_worse_by(found, limit), fails_more)
        for match, metric, found, fails_more in zip(
            matches, metrics, judgements, failing, strict=True
        )
    ]
