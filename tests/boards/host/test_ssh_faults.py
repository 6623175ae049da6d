"""What is said when a board behind SSH cannot be used, and what is left running on it."""

import io
import os
import shlex
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qrig.boards.host import shell
from qrig.boards.host.ssh import ssh
from qrig.build.images import as_arguments
from qrig.campaign.rig_file import load_rig
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.runner.lanes import by_processor
from support.cli import is_running, wait_until
from support.settings import board_of, rig_of
from support.sshd import ALIAS, new_key, processes_naming, write_files


def look_at(sshd, **keys):
    board = board_of(**sshd.board(**keys))
    board.kind.survey(board)
    return board


def copied(sshd):
    board = look_at(sshd, build="copy")
    image = board.firmware(ImageContents("fast"))
    image.build()
    return board, image


@pytest.mark.parametrize(
    ("file", "prefix", "cause"),
    [
        ("known_hosts", f"{ALIAS} ", "its host key is not the one on record"),
        ("known_hosts", "another ", "its host key is unknown. Run `ssh -F '.*' pi` once"),
        ("authorized_keys", "", "it refused the login"),
    ],
)
def test_a_wrong_key_is_named_and_nothing_is_accepted(sshd, tmp_path, file, prefix, cause):
    (sshd.folder / file).write_text(text := prefix + new_key(tmp_path / "other"))
    with pytest.raises(BoardUnusableError, match=cause):
        look_at(sshd)
    assert (sshd.folder / file).read_text() == text


def test_missing_tools_are_named_by_their_packages(sshd):
    for name in ("bash", "uname", "getconf", "cat", "tar", "gzip", "flock", "find", "xargs"):
        sshd.replace_program(name, 'exec REAL "$@"')
    config = sshd.folder / "sshd_config"
    config.write_text(config.read_text().replace(":/usr/bin:/bin", ""))
    with pytest.raises(
        BoardUnusableError, match="install coreutils gcc cmake ninja-build libc6-dev"
    ):
        look_at(sshd)


@pytest.mark.parametrize(
    ("program", "script", "cause"),
    [
        ("uname", '[ "$1" = -m ] && echo riscv32 || REAL "$@"', 'riscv32. Set build = "there"'),
        ("getconf", '[ "$1" != GNU_LIBC_VERSION ] && REAL "$@"', "glibc, and it has another C"),
        ("tar", "exec cat >/dev/full", "its disk is full"),
        ("tar", 'REAL "$@" && echo >>"$3/qrig-agent"', "does not have the hash of the original"),
        ("tar", 'REAL "$@" && chmod -x "$3/qrig-agent"', "do not suit a build from this machine"),
    ],
)
def test_a_copy_that_would_not_run_is_refused(sshd, program, script, cause):
    sshd.replace_program(program, script)
    with pytest.raises(BoardUnusableError, match=cause):
        copied(sshd)
    assert not list(sshd.cache.glob("ssh/images/*.partial"))


def test_a_cross_compiler_serves_another_architecture(sshd, tmp_path):
    sshd.replace_program("uname", '[ "$1" = -m ] && echo aarch64 || REAL "$@"')
    compiler = tmp_path / "cross-gcc"
    compiler.write_text(
        "#!/bin/sh\ncase $1 in --version) echo cross 1;;\n"
        "-dumpmachine) echo aarch64-linux-gnu;; esac"
    )
    compiler.chmod(0o755)
    board = look_at(sshd, build="copy", compiler=str(compiler))
    image = board.firmware(ImageContents("fast"))
    assert image.compiler_version == "cross 1"
    wanted = {f"-DCMAKE_C_COMPILER={compiler}", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"}
    assert wanted <= set(as_arguments(image.image.cmake_options()))


@pytest.mark.parametrize("how", ["drop", "freeze"])
def test_a_busy_program_ends_with_its_connection(sshd, monkeypatch, how):
    monkeypatch.setattr(ssh, "KEEP_ALIVE_SECONDS", 1 if how == "freeze" else 5)
    login, silence = ssh.Login(ALIAS, str(sshd.config)), 2 if how == "freeze" else 600
    busy = "sh", "-c", "echo $$; exec sleep 600"
    with login.running("waiting", "boot", silence, sshd.folder / "lock", *busy) as script:
        assert script.read_line(60) == b"free"
        pid = int(script.read_line(60))
        getattr(sshd, how)()
        with pytest.raises(EOFError):
            script.read_line(60)
        assert login.link_failure(script).status == "connection-lost"
        wait_until(lambda: not is_running(pid), 60)


def test_a_long_silence_from_the_board_does_not_end_it(sshd, monkeypatch):
    monkeypatch.setattr(shell, "SILENCE_SECONDS", 0.6)
    login, slow = ssh.Login(ALIAS, str(sshd.config)), ("sh", "-c", "sleep 4; echo done")
    with login.running("waiting", "boot", 3, sshd.folder / "lock", *slow, tethered=True) as script:
        assert script.read_to_the_end(60) == b"free\ndone\n"


def test_a_crash_is_not_taken_for_a_lost_connection(sshd):
    board, image = copied(sshd)
    with board.kind.attach("pi", board, io.BytesIO()) as device, device.boot(image) as agent:
        (pid,) = processes_naming(image.path_there)
        os.kill(pid, signal.SIGKILL)
        with pytest.raises(BoardFaultError, match="ended by signal 9") as caught:
            agent.query("clock")
    assert caught.value.status == "crash"


def test_only_boards_on_different_machines_run_at_once(sshd):
    here = look_at(sshd, heap=2048)
    sshd.move_elsewhere()
    first, twin = look_at(sshd), look_at(sshd, build="copy")
    write_files(sshd.system, {"etc/machine-id": "another\n"})
    rig = rig_of(
        boards={"here": here, "first": first, "second": look_at(sshd, heap=4096), "twin": twin}
    )
    assert by_processor(rig.boards, rig) == [["first", "twin"], ["second"]]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"ssh": "-oProxyCommand=x"}, "give USER@HOST"),
        ({"ssh": "pi@raspberrypi:2222"}, "ssh://USER@HOST:PORT"),
        ({"ssh": "pi", "target": "rv32"}, 'set target = "host"'),
        ({"ssh": "pi", "baud": 9600}, "'baud' is not for target 'host'"),
        ({"ssh": "pi", "compiler": "aarch64-linux-gnu-gcc"}, 'Add build = "copy"'),
        ({"build": "copy"}, "'build' goes with `ssh`"),
    ],
)
def test_keys_that_do_not_go_together(rig_file, keys, cause):
    with pytest.raises(InputError, match=cause):
        load_rig(rig_file(pi={"target": "host", **keys}))


@pytest.mark.parametrize(
    "typed", ["pi@pi.local", "a@b.org@lab-1", "ssh://pi@[::1]:22", "pi@fe80::1%eth0"]
)
def test_usual_destinations_are_taken(typed):
    assert board_of(target="host", ssh=f" {typed} ").ssh == typed


@given(st.text("a1@:.-/ ;$`'\"\\\n%", max_size=8))
def test_no_destination_reads_as_an_option_or_as_shell(typed):
    try:
        taken = board_of(target="host", ssh=typed).ssh
    except InputError:
        return
    assert shlex.quote(taken) == taken
    assert not taken.rpartition("@")[2].startswith("-")
    assert not taken.startswith("-")
