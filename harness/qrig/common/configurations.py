"""A campaign's configurations. noxfile.py lists them with no dependency installed."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from qrig.common import algorithms
from qrig.common.cell import Cell
from qrig.common.names import choose, squash

DEFAULTS: dict[str, Any] = {
    "kex": ("ml-kem-512",),
    "sig": ("ml-dsa-44",),
    "verify": (True,),
    "profile": ("fast",),
    "trials": ("handshake",),
}
Configuration = tuple[str | None, str | None, bool | None]


def combine(
    kexes: Iterable[str], sigs: Iterable[str], verifies: Iterable[bool]
) -> Iterator[Configuration]:
    secured = list(itertools.product(sigs, verifies))
    for kex in kexes:
        for sig, verify in [(None, None)] if kex == algorithms.PLAIN else secured:
            yield kex, sig, verify


def _values(table: Mapping[str, Any], key: str, proper: Callable[[str], Any]) -> list[Any]:
    typed = next((value for name, value in table.items() if squash(name) == key), DEFAULTS[key])
    return [proper(str(value)) for value in (typed if isinstance(typed, list | tuple) else [typed])]


def _truth(typed: str) -> bool:
    return typed.lower() in ("true", "t", "yes", "y", "on", "1", "1.0")


def configurations_in(campaign: Mapping[str, Any]) -> dict[str, str]:
    """Each one's name, and the glob that selects its cells. The pool trial, which has no key
    exchange, counts as one for each profile. Checks only what it reads; raises ValueError."""
    tables = [value for key, value in campaign.items() if squash(key) == "matrix"]
    matrix = {
        key: value for table in tables if isinstance(table, dict) for key, value in table.items()
    }
    trials = set(_values(campaign, "trials", squash))
    combined = list(
        combine(
            _values(matrix, "kex", algorithms.kex_name),
            _values(matrix, "sig", algorithms.sig_name),
            _values(matrix, "verify", _truth),
        )
    )
    found = {}
    for profile in _values(
        matrix, "profile", lambda name: choose(name, algorithms.PROFILES, "profile")
    ):
        for kex, sig, verify in combined if trials - {"pool"} else ():
            cell = Cell(
                board="", target="", trial="", kex=kex, sig=sig, verify=verify, profile=profile
            )
            # The digit starts the size, which keeps a board of the same name from matching.
            found[f"{cell.configuration}/{profile}"] = f"{cell.configuration}/[0-9]*/{profile}"
        if "pool" in trials:
            found[f"pool/{profile}"] = f"pool/*/{profile}"
    return found
