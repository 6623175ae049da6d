"""What workloads and reports may need to know of a kind of board, so that none goes by its name."""

from pydantic import BaseModel, ConfigDict


class Capabilities(BaseModel):
    # A manifest stores these. A later release may add some, and resuming must not drop them.
    model_config = ConfigDict(extra="allow", frozen=True)

    is_32_bit: bool = False  # so that its memory is a microcontroller's
    runs_linux: bool = False  # and its images lean on the system's libraries
    is_bare_metal: bool = False  # with the heap that the rig file gives it, all to itself
