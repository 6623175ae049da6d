"""Which boards can work at the same time without disturbing each other."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from qrig.campaign.rig_file import Rig
from qrig.core import threads
from qrig.runner.board_driver import BoardDriver
from qrig.runner.turns import Turns


def by_processor(boards: Iterable[str], rig: Rig) -> list[list[str]]:
    """The boards that share each processor, other than this machine's."""
    lanes = defaultdict(list)
    for name in boards:
        if processor := rig.boards[name].kind.own_processor(name, rig.boards[name]):
            lanes[processor].append(name)
    return list(lanes.values())


def _build_in_turn(drivers: Iterable[BoardDriver]) -> None:
    for driver in drivers:
        driver.build()


def build_for(drivers: Sequence[BoardDriver], rig: Rig, turns: Turns) -> None:
    """Remote boards may each take an hour, so they build at the same time."""
    remote = by_processor((d.name for d in drivers if rig.boards[d.name].kind.is_remote), rig)
    for driver in drivers:
        if not any(driver.name in lane for lane in remote):
            with turns.take(alone=False):
                driver.build()
    threads.side_by_side(
        [partial(_build_in_turn, [d for d in drivers if d.name in lane]) for lane in remote]
    )
