"""Starting the login service, and choosing where each board's token is kept."""

import contextlib
from collections.abc import Iterator

from qrig.runner.sampler import Booted
from qrig.runner.workload import Runner, Stage
from qrig.workloads.token.sampler.sampler import TokenSampler
from qrig.workloads.token.sampler.site import open_site


class TokenRunner(Runner):
    times_the_harness = True

    @contextlib.contextmanager
    def serving(self, stage: Stage) -> Iterator[None]:
        with open_site(sorted({cell.algorithm for cell in stage.cells}), stage.logs) as self._site:
            yield

    def _storage(self, booted: Booted) -> str:
        """Never where `qrig token` keeps a user's."""
        kind = booted.board.kind
        if there := kind.scratch_folder(booted.board):
            return f"{there}/bench-token.bin"
        if kind.has_flash:
            return "bench"
        return str(self._site.folder / f"{list(self.rig.boards).index(booted.name)}.bin")

    def sampler(self, booted: Booted) -> TokenSampler:
        return TokenSampler(booted, self._site, self._storage(booted))
