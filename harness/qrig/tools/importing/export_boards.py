"""Working out, from an export's rows, what each board is and what its figures span."""

from dataclasses import dataclass, field
from typing import Literal

from qrig.core.workload import trial_named
from qrig.device.target import targets
from qrig.store.manifest import BoardRecord
from qrig.store.samples import Sample
from qrig.tools.importing import pqc_bench, serial_log
from qrig.tools.importing.source import NOT_STATED, Source

_MEANINGS = {serial_log.FORMAT: serial_log.MEANING, pqc_bench.FORMAT: pqc_bench.MEANING}
_COSTS = ("time_us", "instructions", "first_response_time_us", "first_response_instructions")


@dataclass
class BoardRows:
    name: str
    target: str
    origins: set[str] = field(default_factory=set)
    # For valid samples: each trial and the costs that it comes with, and the first such line.
    costs: dict[tuple[str, tuple[str, ...]], int] = field(default_factory=dict)

    def add(self, line: int, sample: Sample) -> None:
        self.origins.add(sample["imported_from"])
        if sample["status"] == "ok":
            costs = tuple(filter(sample.__contains__, _COSTS))
            self.costs.setdefault((sample["trial"], costs), line)

    def _cost(self) -> Literal["time_us", "instructions"]:
        if self.target in targets():
            return targets()[self.target].cost
        found = {cost.removeprefix("first_response_") for _, costs in self.costs for cost in costs}
        return "instructions" if found == {"instructions"} else "time_us"

    def _ends_at_response(self, cost: str) -> bool:
        found = {name for trial, costs in self.costs if trial == "handshake" for name in costs}
        if not found:
            return self.origins <= _MEANINGS.keys()
        return cost not in found and f"first_response_{cost}" in found

    def _meaning(self, ends_at_response: bool) -> str:
        if self.origins <= _MEANINGS.keys():
            return " ".join(_MEANINGS[origin] for origin in sorted(self.origins))
        kind = targets().get(self.target)
        return (
            (kind.meaning if kind else f"The target {self.target!r} is unknown to qrig.")
            + " Read from an export, which does not say what machine or build took the figures."
            + " A handshake includes its first request." * ends_at_response
        )

    def record(self, source: Source) -> BoardRecord:
        kind, cost = targets().get(self.target), self._cost()
        ends_at_response = self._ends_at_response(cost)
        for (trial, costs), line in self.costs.items():
            needed = f"first_response_{cost}" if trial == "handshake" and ends_at_response else cost
            has_cost = any(each.name in _COSTS for each in trial_named(trial).metrics)
            if has_cost and needed not in costs:
                raise source.refusal(
                    f"the status is ok, but there is no {needed}, which is what board "
                    f"{self.name} is compared by. Fill it in, or give a cause as the status.",
                    line,
                )
        if kind and kind.emulated and any("time_us" in costs for _, costs in self.costs):
            source.notes.append(f"Board {self.name} is emulated: its time_us is no hardware's.")
        return BoardRecord(
            target=self.target,
            cost=cost,
            capabilities=kind.capabilities if kind else None,
            emulated=bool(kind and kind.emulated),
            simulated=bool(kind and kind.simulated),
            meaning=self._meaning(ends_at_response),
            machine=NOT_STATED,
            heap=None,
            images={},
            imported=True,
            handshake_ends="first_response" if ends_at_response else "connected",
        )
