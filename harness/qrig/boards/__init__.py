"""The kinds of board, and the link to the agent that runs on each."""

from qrig.boards import host, rv32, zephyr, zephyr_qemu
from qrig.boards.target import Target

TARGETS: dict[str, Target] = {
    target.name: target
    for target in (host.TARGET, rv32.TARGET, zephyr.TARGET, zephyr_qemu.TARGET, zephyr.SIMULATED)
}
