"""No test of `make check` can build an image unnoticed."""

import re
import subprocess
import sys

from support.paths import ROOT

TESTS = """
import contextlib, pytest, qrig
from qrig.device.target import targets

def build():
    with contextlib.suppress(qrig.QrigError):
        targets()["host"].image("fast").build()

@pytest.fixture(scope="module")
def image(): build()
@pytest.fixture
def boot(): pass

def test_innocent(): pass
def test_itself(): build()
def test_through_a_fixture(image): pass
def test_known_by_its_fixture(boot): pass
@pytest.mark.builds
def test_marked(): pass
"""


def test_an_unmarked_test_that_asks_for_an_image_fails_even_if_it_hides_the_error(
    tmp_path, monkeypatch
):
    (tmp_path / "test_some.py").write_text(TESTS)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    command = [sys.executable, "-m", "pytest", "-p", "support.build_guard", "-m", "not builds"]
    said = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False
    ).stdout
    assert re.findall(r"^ERROR \S+::(\w+)", said, re.M) == ["test_itself", "test_through_a_fixture"]
    assert "so it needs @pytest.mark.builds" in said
    assert "3 passed, 2 deselected, 2 errors" in said
