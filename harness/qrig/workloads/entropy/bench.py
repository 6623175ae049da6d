"""One board, measured one cell at a time, for users' own tests."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from qrig.api.runs import choose_seed
from qrig.campaign import cells
from qrig.campaign.campaign_file import campaign_from
from qrig.campaign.configurations import DEFAULT_KEX, DEFAULT_SIG
from qrig.campaign.rig_file import Rig
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError, QrigError
from qrig.core.statuses import is_wrong_result
from qrig.device.target import Attach
from qrig.runner.execute import Share, execute
from qrig.runner.provenance import new_manifest
from qrig.runner.setup import PreparedRun
from qrig.store.run_folder import RunFolder, create_run, open_run
from qrig.store.samples import read_samples
from qrig.workloads.entropy.sampler.runner import EntropyRunner
from qrig.workloads.entropy.sampler.service import Service
from qrig.workloads.entropy.sessions import FULL


@dataclass(frozen=True)
class Measurement:
    """`samples` have the columns of the export. `folder` is a run folder that holds them."""

    samples: tuple[Mapping[str, Any], ...]
    cost: str  # the column that means something on this board: time_us or instructions
    folder: Path

    @property
    def failure_rate(self) -> float:
        return sum(sample["status"] != "ok" for sample in self.samples) / len(self.samples)

    def values(self, column: str) -> list[float]:
        """Of the valid samples. Raises QrigError if there are none, so no budget passes idly, or
        if any result was wrong."""
        if wrong := [sample for sample in self.samples if is_wrong_result(sample["status"])]:
            raise QrigError(f"a result was wrong: {wrong[0]['status']}: {wrong[0]['error']}")
        valid = [sample for sample in self.samples if sample["status"] == "ok"]
        if not valid:
            raise QrigError(f"no sample is valid: {self.samples[0]['error']}")
        if not (values := [sample[column] for sample in valid if column in sample]):
            raise QrigError(f"these samples have no {column!r}. Their cost is {self.cost!r}.")
        return values

    def median(self, column: str) -> float:
        return statistics.median(self.values(column))


class Keeper(Protocol):
    """Where a board's measurements go."""

    labels: dict[str, str]

    def new_folder(self) -> Path: ...

    def record(self, run: RunFolder) -> None: ...


class Board:
    """What the `board` fixture gives. Do not make one yourself."""

    def __init__(
        self,
        rig: Rig,
        service: Service,
        keeper: Keeper,
        lent: tuple[Attach, ImageContents] | None = None,
    ) -> None:
        ((name, board),) = rig.boards.items()
        self.name = name
        self.target = board.target
        self._rig, self._service, self._keeper = rig, service, keeper
        self._devices = {name: lent[0]} if lent else {}
        self._usual = lent[1] if lent else ImageContents("fast")

    def __repr__(self) -> str:
        return f"<board {self.name} ({self.target})>"

    def measure(
        self,
        trial: str = "handshake",
        *,
        kex: str | None = None,
        sig: str | None = None,
        verify: bool = True,
        profile: str | None = None,
        session: str = FULL,
        cipher: str | None = None,
        intermediates: int | None = None,
        ca_sig: str | None = None,
        client_sig: str | None = None,
        network: str | None = None,
        op: str | None = None,
        size: int = 32,
        iterations: int = 20,
        boots: int = 1,
    ) -> Measurement:
        """Builds and flashes if it must, and runs one cell.

        The defaults are ML-KEM-512, ML-DSA-44 and `fast`, or under twister the scenario's own.
        The default cipher is the profile's. `network` names a shipped one.
        `op` is for the pool trial: extract (the default), inject or both.
        """
        matrix = {
            "kex": kex or self._usual.kex or DEFAULT_KEX,
            "sig": sig or self._usual.sig or DEFAULT_SIG,
            "verify": verify,
            "profile": profile or self._usual.profile,
            "session": session,
            "cipher": cipher,
            "intermediates": intermediates,
            "ca_sig": ca_sig,
            "client_sig": client_sig,
            "network": network,
        }
        settings = {"name": "measure", "trials": trial, "iterations": iterations, "boots": boots}
        settings |= {"request_size": size, "pool_sizes": size, "matrix": matrix}
        campaign = campaign_from(settings, "measure")
        planned = cells.expand(campaign, self._rig)
        chosen = [cell for cell in planned if cell.op == (op or planned[0].op)]
        if len(chosen) != 1:
            ops = ", ".join(cell.op for cell in planned if cell.op) or "none"
            raise InputError(f"measure: give one value of each. The ops of {trial} are: {ops}.")
        setup = PreparedRun(campaign, self._rig, chosen)
        if self._service.own and self._service.serves(chosen[0]):
            setup.runner(EntropyRunner).service = self._service
        manifest = new_manifest(setup, choose_seed(None), None, self._keeper.labels)
        with create_run(self._keeper.new_folder(), manifest) as run:
            execute(run, setup, share=Share(devices=self._devices))
        self._keeper.record(run := open_run(run.path))
        record = run.manifest.boards[self.name]
        if record.given_up:
            raise QrigError(f"{record.given_up}. Its log is in {run.logs}")
        return Measurement(tuple(read_samples(run.samples)), record.cost, run.path)
