"""Which workload's C an image holds."""

from importlib import import_module

from qrig.build.application import Application
from qrig.core.contents import Contents

_WORKLOADS = {"": "entropy", "hybrid": "qkd"}


def application_of(contents: Contents) -> Application:
    name = (contents.application or "").partition("-")[0]
    firmware = import_module(f"qrig.workloads.{_WORKLOADS.get(name, name)}.firmware")
    found: Application = firmware.application(contents)
    return found
