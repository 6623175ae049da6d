"""What `qrig doctor` and `qrig run` say of a missing tool."""

import os
import shutil

import pytest

from support.cli import qrig

pytestmark = pytest.mark.builds


@pytest.fixture(params=["qemu-system-misc", "qemu-system-riscv"], ids=["debian-12", "debian-14"])
def package(request):
    return request.param


@pytest.fixture
def without_qemu(tmp_path, package):
    """An environment whose QEMU does not work until its stand-in for apt-get has run."""
    (tmp_path / "apt-cache").write_text(f'#!/bin/sh\n[ "$2" = {package} ] && echo "Version: 1"\n')
    (tmp_path / "qemu-system-riscv32").write_text("#!/bin/sh\nexit 127\n")
    (tmp_path / "sudo").write_text('#!/bin/sh\nexec "$@"\n')
    (tmp_path / "apt-get").write_text(
        '#!/bin/sh\necho "apt-get $*"\ncase "$*" in *install*) rm "${0%/*}"/qemu*;; esac\n'
    )
    for program in tmp_path.iterdir():
        program.chmod(0o755)
    return {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}


def test_a_missing_tool_is_named_with_its_package(without_qemu, package, tmp_path):
    doctor = qrig("doctor", env=without_qemu)
    assert (doctor.returncode, doctor.stdout.count("MISSING")) == (1, 1)
    run = qrig("run", "quick", "--out", tmp_path / "run", env=without_qemu)
    assert (run.returncode, (tmp_path / "run").exists()) == (2, False)
    assert all(package in text for text in (doctor.stdout, run.stderr))


def test_doctor_says_what_it_installs(without_qemu, package, tmp_path):
    # The sources are in the cache, but a first run of the primitives would need cargo.
    shutil.copy(tmp_path / "qemu-system-riscv32", tmp_path / "cargo")
    done = qrig("doctor", "--install", env=without_qemu)
    assert done.returncode == 0
    names = f"{package} cargo ca-certificates"
    assert f"Installing these system packages with apt-get: {names}\n" in done.stderr
    assert f"install --yes --no-install-recommends {names}\n" in done.stdout
