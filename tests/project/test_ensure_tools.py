import os
import shutil
import subprocess

import pytest

from qrig.core.paths import TARGETS


@pytest.mark.parametrize("tool", ["nginx", "actionlint"])
def test_what_debian_lacks_is_skipped_with_a_reason_but_not_in_ci(tmp_path, tool):
    (programs := tmp_path / "bin").mkdir()
    for name in ("sh", "mkdir", "cut"):
        (programs / name).symlink_to(shutil.which(name))
    script = TARGETS.parent / "scripts/ensure-tools.sh"
    for strictness, status in (("", 0), ("1", 1)):
        env = {"PATH": os.fspath(programs), "QRIG_SKIP_NOTHING": strictness}
        done = subprocess.run(
            ["sh", script, tool],
            cwd=tmp_path,
            env=env,
            capture_output=True,
            timeout=60,
            check=False,
        )
        assert done.returncode == status
        assert b"micromamba" in done.stderr
