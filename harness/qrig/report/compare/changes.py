"""Judging how each cell changed, and whether that fails the gate."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from qrig.report import contention, wording
from qrig.report.compare.matching import Match, Side
from qrig.report.results import CellResult
from qrig.stats.errors import Clusters
from qrig.stats.estimates import Estimate
from qrig.stats.quantity import Ratio
from qrig.stats.rates import Attempts, more_failures
from qrig.stats.verdicts import Judgement, Verdict, is_worse_by, judge
from qrig.store.manifest import IMAGE_SIZES

BUSY = "explained by a busy machine"
# Times the limit. Sharing caches and cores can slow code this much, with no wait at all. And data
# that cannot rule out this much have checked nothing.
GROSS = 2


class Reading(NamedTuple):
    """One side's figure for one cell."""

    measured: Estimate | None
    without_waits: Estimate | None  # for a processor
    is_disturbed: bool = False  # by other programs

    @classmethod
    def of(cls, side: Side, result: CellResult, metric: str) -> Self:
        if metric in IMAGE_SIZES:
            if (size := side.results.size_of(result, metric)) is None:
                return cls(None, None)
            # It is the same in every boot, however few there were, and so has no error.
            exact = Estimate(np.full(2, float(size)), Clusters.of(np.arange(2)))
            return cls(exact, exact)
        is_disturbed = metric.endswith("_us") and (
            result.cell.board in side.busy_boards or contention.is_inflated(result, metric)
        )
        calm = contention.without_waits(result, metric)
        return cls(result.estimates.get(metric), calm, is_disturbed)


@dataclass(frozen=True)
class Change:
    match: Match
    metric: str
    readings: tuple[Reading, Reading]
    judgement: Judgement  # of new over base
    without_waits: Judgement  # what the gate goes by
    limit: float | None
    fails_more: bool

    @property
    def estimates(self) -> tuple[Estimate | None, Estimate | None]:
        return self.readings[0].measured, self.readings[1].measured

    @property
    def has_one_boot(self) -> bool:
        """On either side."""
        return any(each.boots == 1 for each in self.estimates if each)

    @property
    def _is_disturbed(self) -> bool:
        return any(reading.is_disturbed for reading in self.readings)

    @property
    def is_over_limit(self) -> bool:
        base, new = self.estimates
        if self.limit is None or not (base and new):
            return False
        if base.mean == 0:
            return new.mean > 0
        allowed = (1 + self.limit) * GROSS - 1 if self._is_disturbed else self.limit
        return is_worse_by(self.without_waits, allowed)

    @property
    def verdict(self) -> str:
        if any(result.absence for result in self.match):
            return "figure lost" if self.match.new.absence else "figure gained"
        if self.judgement.verdict is not Verdict.DIFFERENT:
            return self.judgement.verdict.value
        rest = self.without_waits
        remains = rest.verdict is Verdict.DIFFERENT and rest.sign == self.judgement.sign
        if self._is_disturbed and not remains:
            return BUSY
        return f"different: {'worse' if self.judgement.sign > 0 else 'better'}"

    @property
    def _growth(self) -> str:
        if self.without_waits.ratio is None:
            return "from nothing"
        words = f"by {wording.change(self.without_waits.ratio)}"
        return words + " without the waits for a processor" * self._is_disturbed

    @property
    def complaint(self) -> str | None:
        base, new = self.match
        faults = []
        if self.is_over_limit:
            faults.append(f"{self.metric} is up {self._growth}")
        if self.fails_more and new.absence:
            faults.append(f"{new.why_blank}, where the base run has a figure")
        elif self.fails_more:
            faults.append(
                f"fails more often, {new.failed:,} of {new.taken:,} against "
                f"{base.failed:,} of {base.taken:,}"
            )
        if new.wrong_results:
            faults.append(f"gave {new.wrong_results}")
        return f"{new.cell.name}: {'; '.join(faults)}" if faults else None

    @property
    def doubt(self) -> str | None:
        """Why the gate could not check a cell that it has no complaint about."""
        base, new = self.match
        if self.limit is None or self.complaint:
            return None
        if not all(self.estimates):
            # A cell that has begun to work cannot have got worse.
            return None if new.valid else "no valid sample in either run"
        if (ratio := self.without_waits.ratio) is None:
            return None  # the new figure is zero
        if is_worse_by(self.without_waits, self.limit):
            return f"the machine was busy, which may be why {self.metric} is up {self._growth}"
        ends = ratio.interval()
        if ends is None or ends[1] > (1 + self.limit) * GROSS:
            return (
                f"too little data, with {new.valid:,} valid against the base's {base.valid:,}, "
                f"and a change of {wording.change(ratio)}"
            )
        return None


def metric_for(match: Match, asked: str | None) -> str:
    """An imported cost may include the first request, so then ours must too."""
    return asked or max((result.cost_metric for result in match), key=len)


def _ratio(base: Estimate | None, new: Estimate | None) -> Ratio | None:
    return Ratio.of(new.quantity.unpaired(), base.quantity.unpaired()) if base and new else None


def _attempts(match: Match) -> tuple[Attempts, Attempts]:
    base, new = filter(None, (result.attempts for result in match))  # a match has both
    return base, new


def changes(
    readings: Mapping[Match, tuple[Reading, Reading]],
    asked: str | None,
    margin: float,
    limit: float | None,
) -> list[Change]:
    pairs = readings.values()
    measured = judge([_ratio(base.measured, new.measured) for base, new in pairs], margin)
    calm = judge([_ratio(base.without_waits, new.without_waits) for base, new in pairs], margin)
    failing = more_failures([_attempts(match) for match in readings])
    return [
        Change(match, metric_for(match, asked), readings[match], whole, rest, limit, fails_more)
        for match, whole, rest, fails_more in zip(readings, measured, calm, failing, strict=True)
    ]
