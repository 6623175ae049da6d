"""Why a login failed."""

from qrig.core.errors import QrigError


class LoginRefusedError(QrigError):
    """`reason` is a short code for programs. docs/web-eid.md lists them."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
