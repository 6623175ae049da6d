"""The findings of `qrig doctor`."""

from collections.abc import Callable
from dataclasses import dataclass

from qrig.core.errors import QrigError


@dataclass(frozen=True)
class Check:
    """One finding of `diagnose`. If it is not ok, `detail` says what to do."""

    name: str
    ok: bool
    detail: str


def attempt(name: str, probe: Callable[[], object]) -> Check:
    try:
        return Check(name, True, str(probe()))
    except QrigError as error:
        return Check(name, False, str(error))
