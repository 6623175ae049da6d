"""Running the real command."""

import csv
import io
import subprocess
import sys
import time
from pathlib import Path

from support import forking

QRIG = [sys.executable, "-m", "qrig"]


def qrig(*arguments, **options):
    """With an `env`, Python starts anew, as it must to have another seed for its hashes."""
    arguments = [*map(str, arguments)]
    if options.keys() <= {"cwd", "input"} and forking.is_as_good_as_a_new_start():
        done = forking.forked_qrig(arguments, 900, **options)
    else:
        done = subprocess.run(
            [*QRIG, *arguments], capture_output=True, text=True, timeout=900, check=False, **options
        )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def exported(run):
    return rows(qrig("export", run).stdout)


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def children_of(pid):
    """Process ids, with the program's name."""
    found = {}
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        try:
            found[int(child)] = Path(f"/proc/{child}/comm").read_text().strip()
        except OSError:
            continue
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
