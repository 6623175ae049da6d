"""The two ways in which a board fails."""

from qrig.core.errors import QrigError

CONNECTION_LOST = "connection-lost"


class BoardFaultError(QrigError):
    """This boot is over. `status` is what the sample in progress is recorded as."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


class BoardUnusableError(QrigError):
    """Another boot would not help. The board is given up, and the others carry on."""
