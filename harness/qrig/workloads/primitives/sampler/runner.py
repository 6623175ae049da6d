"""Remembering, from one boot to the next, what each image has shown."""

from collections import defaultdict
from functools import cached_property

from qrig.core.contents import ImageContents
from qrig.runner.sampler import Booted
from qrig.runner.workload import Runner
from qrig.workloads.primitives.sampler.bench import History
from qrig.workloads.primitives.sampler.sampler import PrimitiveSampler


class PrimitivesRunner(Runner):
    @cached_property
    def _histories(self) -> dict[tuple[str, ImageContents], History]:
        return defaultdict(History)

    def sampler(self, booted: Booted) -> PrimitiveSampler:
        return PrimitiveSampler(booted, self._histories[booted.name, booted.image])
