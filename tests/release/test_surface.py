"""Every name that a release offered is still there. Its list is never made anew."""

import pkgutil
import re
import subprocess
import sys

import pytest

import qrig.workloads
from qrig.core.workload import workloads
from support.paths import DATA

from . import surface
from .removable import REMOVED

RELEASES = sorted((DATA).glob("*/surface.txt"))
# Defaults that have changed, each with its step in CHANGELOG.md.
CHANGED = {"python serve_logins: algorithms = ('ml-dsa-87', 'falcon-1024', 'ecdsa-p384')"}


@pytest.mark.parametrize("listed", RELEASES, ids=lambda path: path.parent.name)
def test_no_name_of_a_release_is_gone(listed):
    now = subprocess.check_output([sys.executable, surface.__file__], text=True, timeout=600)
    # A stored format's number may rise, and the tests of each open its earlier ones.
    now, text = (re.sub(r'"format": \d+', "format", each) for each in (now, listed.read_text()))
    then = text.splitlines()
    assert {line.split()[0] for line in then} == {kind.__name__ for kind in surface.KINDS}
    kept = {line for line in then if not any(parts.owns(line) for parts in REMOVED)}
    assert sorted(kept - CHANGED - set(now.splitlines())) == []


def test_every_workload_in_the_tree_is_installed():
    """One that is not would be taken for removed, and its tests would be left out."""
    present = {each.name for each in pkgutil.iter_modules(qrig.workloads.__path__)}
    assert present - workloads().keys() == set(), "run `pip install --editable .` again"
