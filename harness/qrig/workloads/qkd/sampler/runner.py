"""What the hybrid trial needs on this machine: key managers, certificates and Bob's server."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

from qrig.build import tools
from qrig.campaign.rig_file import Rig
from qrig.core.checks import Check, attempt
from qrig.core.errors import InputError
from qrig.runner.sampler import Booted
from qrig.runner.workload import Runner, Stage
from qrig.workloads.qkd.dimensions import NO_COMBINER
from qrig.workloads.qkd.rig_settings import QkdSettings
from qrig.workloads.qkd.sampler.bob import Bob
from qrig.workloads.qkd.sampler.key_managers import external_managers, simulated_managers
from qrig.workloads.qkd.sampler.sampler import SessionSampler


def _try_files(settings: QkdSettings) -> str:
    external_managers(settings)
    return "the certificates and keys are sound. A run tries the key managers themselves"


class QkdRunner(Runner):
    tools = (tools.JANSSON,)

    @classmethod
    def diagnose(cls, rig: Rig) -> Iterator[Check]:
        if (settings := rig.table("qkd", QkdSettings)).alice:
            yield attempt("qkd", partial(_try_files, settings))

    def checks(self) -> list[Callable[[], object]]:
        return [self._check_server, partial(_try_files, self.rig.table("qkd", QkdSettings))]

    def _check_server(self) -> None:
        if self.rig.server.elsewhere:
            raise InputError(
                "server.url: the hybrid trial has a server of its own, on this machine. Use a rig "
                "file with `bind` in its place."
            )
        if ":" in self.rig.server.resolve():
            raise InputError("server.bind: the hybrid trial has only IPv4.")
        self.rig.server.check_reachable({c.board: self.rig.boards[c.board] for c in self.cells})

    @contextlib.contextmanager
    def serving(self, stage: Stage) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            managers = None
            if any(cell.combiner != NO_COMBINER for cell in stage.cells):
                managers = external_managers(self.rig.table("qkd", QkdSettings))
                managers = managers or stack.enter_context(
                    simulated_managers(self.rig, stage.logs / "kme.log")
                )
            self._bob = Bob(self.campaign, self.rig, managers, stage.logs)
            yield

    def sampler(self, booted: Booted) -> SessionSampler:
        return SessionSampler(booted, self._bob)
