"""Building each benchmark, and an empty one to tell its size by."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from qrig.build import elf
from qrig.build.application import Application
from qrig.build.sources import WOLFSSL
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError, QrigError
from qrig.core.paths import TARGETS
from qrig.device.faults import BoardUnusableError
from qrig.runner.sampler import Booted
from qrig.runner.workload import Runner, Stage
from qrig.store.manifest import Manifest
from qrig.store.samples import Sample
from qrig.workloads.benchmark import CODE_SIZE, STATIC_SIZE, TRIAL, pqclean
from qrig.workloads.benchmark.code import Code
from qrig.workloads.benchmark.planner import BenchmarkPlanner
from qrig.workloads.benchmark.sampler import BenchmarkSampler


def application(contents: ImageContents) -> Application:
    """Without the user's code, which only a campaign knows."""
    return Application(
        contents.application, TARGETS / "benchmark", uses_board_stack=True, is_users_code=True
    )


def _name_of(contents: ImageContents) -> str:
    return str(contents.application).removeprefix("benchmark-")


class BenchmarkRunner(Runner):
    def _code_of(self, contents: ImageContents) -> Code:
        return self.campaign.planner(BenchmarkPlanner).codes[_name_of(contents)]

    def application(self, contents: ImageContents) -> Application:
        code = self._code_of(contents)
        common = [pqclean.COMMON] if code.scheme and code.scheme.needs_common else []
        options = (("QRIG_BENCHMARK_DIR", code.copy),)
        return replace(application(contents), sources=(WOLFSSL, *common), options=options)

    def refusal(self, contents: ImageContents, error: QrigError) -> QrigError:
        why = self._code_of(contents).as_the_user_knows_it(str(error))
        return InputError(f"benchmarks.{_name_of(contents)}: {why}")

    def describe(self, manifest: Manifest) -> None:
        codes = self.campaign.planner(BenchmarkPlanner).codes
        records = {
            name: codes[name].record for name in dict.fromkeys(c.benchmark for c in self.cells)
        }
        manifest.details[TRIAL.workload] = records

    def _sizes_of(self, board: str, contents: ImageContents) -> Sample:
        whole = self.application(contents)
        empty = replace(whole, options=(*whole.options, ("QRIG_BENCHMARK_EMPTY", "ON")))
        ours, rest = (self.firmware(board, contents, each).build() for each in (whole, empty))
        return {
            CODE_SIZE.name: max(0, elf.sizes(ours).flash_bytes - elf.sizes(rest).flash_bytes),
            STATIC_SIZE.name: max(0, elf.variable_bytes(ours) - elf.variable_bytes(rest)),
        }

    @cached_property
    def _sizes(self) -> dict[tuple[str, ImageContents], Sample]:
        return {}

    @contextlib.contextmanager
    def serving(self, stage: Stage) -> Iterator[None]:
        for key in dict.fromkeys((cell.board, self.rig.image_for(cell)) for cell in stage.cells):
            # A board that has gone away is given up when its turn comes.
            with contextlib.suppress(BoardUnusableError):
                self._sizes[key] = self._sizes_of(*key)
        yield

    def sampler(self, booted: Booted) -> BenchmarkSampler:
        return BenchmarkSampler(booted, self._sizes.get((booted.name, booted.image), {}))
