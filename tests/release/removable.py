"""What goes with each of the workloads that may be deleted."""

import re
from typing import NamedTuple

from qrig.core.workload import workloads


class Parts(NamedTuple):
    runs: tuple[str, ...]  # the stored ones
    campaigns: tuple[str, ...]
    commands: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # in qrig.__all__

    def owns(self, line):
        """A line of surface.txt."""
        kind, word = re.match(r"(\w+) (?:qrig )?([\w-]*)", line).groups()
        owned = {"python": self.names, "commands": self.commands, "cells": self.campaigns}
        return word in owned.get(kind, ())


REMOVABLE = {
    "primitives": Parts(("primitives", "energy"), ("primitives", "leakage", "liboqs", "peers")),
    "qkd": Parts(("qkd",), ("qkd",), ("kme",), ("simulate_kme", "SimulatedKme")),
    "token": Parts(("token",), ("token",), ("token",), ("serve_logins",)),
}
REMOVED = [parts for name, parts in REMOVABLE.items() if name not in workloads()]
