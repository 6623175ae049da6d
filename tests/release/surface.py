"""Lists, a line each, the names that a user's program can depend on.

It uses only those names itself, so it can describe any release:

    PYTHONPATH=RELEASE/harness python tests/release/surface.py > tests/data/COMMIT/surface.txt
"""

import contextlib
import dataclasses
import inspect
import io
import os
import re
import runpy
import sys
import tempfile
from pathlib import Path
from unittest import mock

import qrig

ROOT = Path(qrig.__file__).parents[2]


def _printed_by(module, *arguments, folder=None):
    """In this process, since each new one would take seconds to start."""
    with (
        tempfile.TemporaryDirectory() as empty,
        contextlib.chdir(folder or empty),
        mock.patch.object(sys, "argv", [module, *arguments]),
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.suppress(SystemExit),
    ):
        runpy.run_module(module, run_name="__main__")
    return out.getvalue()


def _parameters(name, function):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        default = "" if each.default is each.empty else f" = {each.default!r}"
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{name}: {each.name} is argument {position}"
        yield f"{name}: {each.name}{default}"


def python():
    """A class has further attributes, which the manual does not show."""
    shown = set(re.findall(r"`(\w+)[`(]", (ROOT / "docs/python.md").read_text()))
    for name in qrig.__all__:
        try:
            found = getattr(qrig, name)
        except qrig.InputError:
            continue  # its workload has been removed
        yield name
        if not inspect.isclass(found):
            yield from _parameters(name, found)
            continue
        fields = dataclasses.fields(found) if dataclasses.is_dataclass(found) else ()
        for attribute in shown & {*dir(found), *(field.name for field in fields)}:
            yield f"{name}.{attribute}"
            if inspect.isfunction(method := getattr(found, attribute, None)):
                yield from _parameters(f"{name}.{attribute}", method)


def commands(*words):
    options, _, further = _printed_by("qrig", *words, "--help").partition("─ Commands ─")
    for option in re.findall(r"^│[ *]+(--[a-z-]+)", options, re.M):
        yield " ".join(["qrig", *words, option])
    for word in re.findall(r"^│ ([a-z-]+) ", further, re.M):
        yield from commands(*words, word)


def cells():
    for campaign in [
        *ROOT.glob("configs/campaigns/*.toml"),
        *ROOT.glob("harness/**/campaigns/*.toml"),
    ]:
        listed = _printed_by("pytest", "--collect-only", "-q", "--campaign", campaign.stem)
        yield from re.findall(r"^qrig-campaign-(\S+)$", listed, re.M)


def plugin():
    options = re.search(r"^[ \w]*qrig:\n.*?\n\n", _printed_by("pytest", "--help"), re.M | re.S)[0]
    yield from re.findall(r"^  (--[a-z-]+)", options, re.M)
    yield from re.findall(r"^(\w+) .*-- \S*/qrig/", _printed_by("pytest", "--fixtures"), re.M)
    yield from re.findall(r"^(@pytest.mark.qrig\w+)", _printed_by("pytest", "--markers"), re.M)


def nox():
    return re.findall(r"^[*-] (\S+)", _printed_by("nox", "--list", folder=ROOT), re.M)


def zephyr():
    port = ROOT / "targets/ports/zephyr"
    for file in (port / "Kconfig", port / "sample/Kconfig"):
        yield from re.findall(r"^\s*(?:menu)?config ((?:QRIG|SAMPLE)\w*)", file.read_text(), re.M)
    for pattern in ("*/prj.conf", "app/*.overlay", "qrig.conf", "**/qrig.dtsi"):
        yield from (str(path.relative_to(ROOT)) for path in port.glob(pattern))


def certificates():
    """The form of each file. A folder itself would put private keys in the repository."""
    with tempfile.TemporaryDirectory() as folder:
        _printed_by("qrig", "pki", "init", folder=folder)
        _printed_by("qrig", "pki", "client", "sensor", folder=folder)
        for path in Path(folder).rglob("*.*"):
            text = re.sub(r"^[A-Za-z0-9+/=]+$", "", path.read_text(), flags=re.M)
            yield " ".join([str(path.relative_to(folder)), *text.split()])


KINDS = (python, commands, cells, plugin, nox, zephyr, certificates)

if __name__ == "__main__":
    os.environ |= {"COLUMNS": "200", "TERM": "dumb"}
    for kind in KINDS:
        print(*sorted({f"{kind.__name__} {line}" for line in kind()}), sep="\n")
