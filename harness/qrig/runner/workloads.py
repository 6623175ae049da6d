"""The applications other than the entropy client: what each needs, and who runs its blocks."""

import contextlib
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from qrig.boards.agent import Agent
from qrig.campaign.plan import Block
from qrig.common import hybrid
from qrig.common.cell import Cell
from qrig.common.contents import Contents
from qrig.runner.hybrid.link import Link, open_link
from qrig.runner.hybrid.sampler import HybridSampler
from qrig.runner.primitives.bench import Experience
from qrig.runner.primitives.sampler import PrimitiveSampler
from qrig.runner.sampler import Recorder
from qrig.runner.setup import Setup


class BlockSampler(Protocol):
    answered: int  # iterations that the board got through
    needs_restart: bool

    def run_block(self, block: Block, iterations: deque[int]) -> None: ...


class Workloads:
    def __init__(self, setup: Setup, link: Link | None) -> None:
        self._setup, self._link = setup, link
        self._experience: dict[tuple[str, Contents], Experience] = defaultdict(Experience)

    def sampler(
        self, board: str, agent: Agent, record: Recorder, *, boot: int, image: Contents
    ) -> BlockSampler:
        campaign, settings = self._setup.campaign, self._setup.rig.boards[board]
        if image.application == hybrid.APPLICATION:
            assert self._link
            return HybridSampler(agent, campaign, self._link, record, boot=boot, image=image)
        seen = self._experience[board, image]
        return PrimitiveSampler(agent, settings, campaign, seen, record, boot=boot, image=image)


@contextlib.contextmanager
def serving(setup: Setup, cells: Collection[Cell], logs: Path) -> Iterator[Workloads]:
    """Starts what these cells need on this machine."""
    with contextlib.ExitStack() as stack:
        link = None
        if combiners := {cell.combiner for cell in cells if cell.trial == hybrid.TRIAL}:
            needs_keys = combiners != {hybrid.NO_COMBINER}
            link = stack.enter_context(
                open_link(setup.campaign, setup.rig, logs, needs_keys=needs_keys)
            )
        yield Workloads(setup, link)
