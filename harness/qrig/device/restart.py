"""Restarting a board through its agent, where there is no reset line to pull."""

from collections.abc import Callable

from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError

GREETING_SECONDS = 5
_ATTEMPTS = 3


def reboot_by_command(agent: Agent, greet: Callable[[], Agent]) -> Agent:
    """`greet` waits for the boot, and starts a new conversation on the same console."""
    old_boot = agent.boot_id
    for _ in range(_ATTEMPTS):
        try:
            agent.send("reboot")
        except EOFError as ending:
            raise BoardFaultError("crash", f"the board {ending}") from ending
        agent = greet()
        if agent.saw_the_boot or agent.boot_id != old_boot:
            return agent
    raise BoardFaultError(
        "no-reset", "neither DTR and RTS nor the agent restart the board. Give it a `reset_command`"
    )
