"""The applications other than the entropy client: what each needs, and who runs its blocks."""

import contextlib
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from qrig.boards.host.ssh.image import RemoteImage
from qrig.campaign.plan import Block
from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.device.agent import Agent
from qrig.runner.setup import Setup
from qrig.workloads.entropy.sampler.sampler import Recorder
from qrig.workloads.primitives.sampler.bench import Experience
from qrig.workloads.primitives.sampler.sampler import PrimitiveSampler
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.qkd.sampler.link import Link, open_link
from qrig.workloads.qkd.sampler.sampler import HybridSampler
from qrig.workloads.token import algorithms as tokens
from qrig.workloads.token.sampler.sampler import TokenSampler
from qrig.workloads.token.sampler.site import Site, open_site


class BlockSampler(Protocol):
    answered: int  # iterations that the board got through
    needs_restart: bool

    def run_block(self, block: Block, iterations: deque[int]) -> None: ...


class Workloads:
    def __init__(self, setup: Setup, link: Link | None, site: Site | None) -> None:
        self._setup, self._link, self._site = setup, link, site
        self._experience: dict[tuple[str, Contents], Experience] = defaultdict(Experience)

    def _token_storage(self, board: str, image: Contents, site: Site) -> str:
        """Never where `qrig token` keeps a user's."""
        firmware = self._setup.firmware[board, image]
        if isinstance(firmware, RemoteImage):
            return str(firmware.machine.cache / "bench-token.bin")
        if self._setup.rig.boards[board].kind.runs_zephyr:
            return "bench"
        return str(site.folder / f"{list(self._setup.rig.boards).index(board)}.bin")

    def sampler(
        self, board: str, agent: Agent, record: Recorder, *, boot: int, image: Contents
    ) -> BlockSampler:
        campaign, settings = self._setup.campaign, self._setup.rig.boards[board]
        if image.application == hybrid.APPLICATION:
            assert self._link
            return HybridSampler(agent, campaign, self._link, record, boot=boot, image=image)
        if image.application == tokens.APPLICATION:
            assert self._site
            storage = self._token_storage(board, image, self._site)
            return TokenSampler(
                agent, settings, self._site, storage, record, boot=boot, image=image
            )
        seen = self._experience[board, image]
        return PrimitiveSampler(agent, settings, campaign, seen, record, boot=boot, image=image)


@contextlib.contextmanager
def serving(setup: Setup, cells: Collection[Cell], logs: Path) -> Iterator[Workloads]:
    """Starts what these cells need on this machine."""
    with contextlib.ExitStack() as stack:
        link = site = None
        if combiners := {cell.combiner for cell in cells if cell.trial == hybrid.TRIAL}:
            needs_keys = combiners != {hybrid.NO_COMBINER}
            link = stack.enter_context(
                open_link(setup.campaign, setup.rig, logs, needs_keys=needs_keys)
            )
        if algorithms := {str(cell.algorithm) for cell in cells if cell.trial == tokens.TRIAL}:
            site = stack.enter_context(open_site(sorted(algorithms), logs))
        yield Workloads(setup, link, site)
