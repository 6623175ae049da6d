"""benchmarks/start_up.py has the time. This keeps out what would make it long."""

import re
import subprocess
import sys

import pytest

_HEAVY = {"cryptography", "pydantic", "numpy", "jinja2", "serial", "elftools", "tornado"}


@pytest.mark.parametrize("option", ["--version", "--help"])
def test_no_large_library_is_loaded(option):
    command = [sys.executable, "-X", "importtime", "-m", "qrig", option]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    loaded = set(re.findall(r"\| +(\w+)\S*$", done.stderr, re.M))
    assert "qrig" in loaded
    assert not loaded & _HEAVY
