"""Every name that a release offered is still there. Its list is never made anew."""

import subprocess
import sys

import pytest

from support.paths import DATA

from . import surface

RELEASES = sorted((DATA).glob("*/surface.txt"))


@pytest.mark.parametrize("listed", RELEASES, ids=lambda path: path.parent.name)
def test_no_name_of_a_release_is_gone(listed):
    now = subprocess.check_output([sys.executable, surface.__file__], text=True, timeout=600)
    then = listed.read_text().splitlines()
    assert {line.split()[0] for line in then} == {kind.__name__ for kind in surface.KINDS}
    assert sorted(set(then) - set(now.splitlines())) == []
