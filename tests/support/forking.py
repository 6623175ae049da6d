"""Starting qrig by forking a Python that has loaded its libraries, which saves a second or more.

It is still a process of its own, and imports every module of qrig itself.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

_LIBRARIES = ["pytest", "pydantic.main", "typer", "rich.console", "rich.table", "jinja2"]
_LIBRARIES += ["cryptography.x509", "pandas", "scipy.stats", "matplotlib.figure"]
# Python and those libraries read none of these as they load.
_READ_LATER = ("QRIG_", "PYTEST_", "XDG_STATE_HOME")
# By dotted name, what a forked qrig is to have in place of its own.
patches = {}

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(_LIBRARIES)


def _read_at_start():
    return {key: value for key, value in os.environ.items() if not key.startswith(_READ_LATER)}


_USUAL = _read_at_start()


def is_as_good_as_a_new_start():
    return _read_at_start() == _USUAL


def _become_qrig(arguments, cwd, env, streams, patched):
    gc.freeze()  # or a collection would copy every page that the libraries have
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
    sys.stdin, sys.argv[1:] = os.fdopen(0, closefd=False), arguments
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for target, value in patched.items():
        pytest.MonkeyPatch().setattr(target, value)
    try:
        runpy.run_module("qrig", run_name="__main__")
    finally:
        atexit._run_exitfuncs()


def forked_qrig(arguments, seconds, cwd=".", input=""):
    with tempfile.TemporaryDirectory() as folder:
        stdin, *outputs = streams = [Path(folder, name) for name in ("in", "out", "errors")]
        stdin.write_text(input)
        given = arguments, os.path.abspath(cwd), dict(os.environ), streams, patches
        process = _context.Process(target=_become_qrig, args=given)
        process.start()
        try:
            process.join(seconds)
            status = process.exitcode
            assert status is not None, f"qrig took over {seconds} s"
        finally:
            if process.is_alive():
                process.kill()
                process.join()
            process.close()
        return subprocess.CompletedProcess(arguments, status, *(o.read_text() for o in outputs))


def blank_figure(plot, kind):
    """Here, so that a forked qrig can be given it without importing more."""
    from matplotlib.figure import Figure

    return Figure()
