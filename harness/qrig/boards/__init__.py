"""The kinds of board, and the link to the agent that runs on each."""

from qrig.boards.host import target as host
from qrig.boards.rv32 import target as rv32
from qrig.boards.zephyr import qemu as zephyr_qemu
from qrig.boards.zephyr import target as zephyr
from qrig.device.target import Target

TARGETS: dict[str, Target] = {
    target.name: target
    for target in (host.TARGET, rv32.TARGET, zephyr.TARGET, zephyr_qemu.TARGET, zephyr.SIMULATED)
}
