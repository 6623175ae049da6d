"""Pinned sources, the build cache, and `qrig doctor`."""

import dataclasses
import functools
import http.server
import os
import shutil
import tarfile
import threading

import pytest

from qrig import QrigError
from qrig.build import cache, downloads, images, sources
from qrig.common.paths import TARGETS
from support.board import TARGETS as BOARDS
from support.cli import qrig


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A small pinned source with no routes, an empty cache, and the tree that it pins."""
    tree = tmp_path / "made" / "tiny-1.0"
    (tree / "src").mkdir(parents=True)
    (tree / "src/tiny.c").write_text("int tiny;\n")
    (tree / "README").write_text("not compiled\n")
    monkeypatch.setenv("QRIG_CACHE", os.fspath(tmp_path / "cache"))
    monkeypatch.delenv("QRIG_SOURCES", raising=False)
    pinned = cache.hash_files(tree, [tree / "src/tiny.c"])
    return sources.Source("tiny", "1.0", "src/tiny.c", r"src/\w+\.c", pinned, ()), tree


def pack(tree, archive):
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(tree, tree.name)
        tar.add(tree / "README", f"{tree.name}/src/../../../escaped.c")


@pytest.mark.parametrize("packed", [False, True])
def test_a_users_folder_may_hold_a_tree_or_an_archive(library, monkeypatch, tmp_path, packed):
    source, tree = library
    if packed:
        pack(tree, tree.parent / "Tiny.tar.gz")
        shutil.rmtree(tree)
    monkeypatch.setenv("QRIG_SOURCES", os.fspath(tree.parent))
    assert (sources.fetch(source) / "src/tiny.c").read_text() == "int tiny;\n"
    assert not list(tmp_path.rglob("escaped.c"))


def test_altered_files_are_refused_and_the_next_route_is_tried(library, monkeypatch, tmp_path):
    source, tree = library
    pack(tree, tmp_path / "release.tar.gz")
    (tree / "src/tiny.c").write_text("int altered;\n")
    monkeypatch.setenv("QRIG_SOURCES", os.fspath(tree.parent))
    with pytest.raises(QrigError, match=r"(?s)is not the pinned tiny 1.0.*QRIG_SOURCES"):
        sources.fetch(source)

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever).start()
        try:
            url = f"http://127.0.0.1:{web.server_port}/release.tar.gz"
            fetched = sources.fetch(dataclasses.replace(source, routes=(downloads.release(url),)))
        finally:
            web.shutdown()
    assert (fetched / "src/tiny.c").read_text() == "int tiny;\n"


def test_an_edited_cache_is_fetched_again(library, monkeypatch):
    source, tree = library
    monkeypatch.setenv("QRIG_SOURCES", os.fspath(tree.parent))
    (sources.fetch(source) / "src/tiny.c").write_text("int edited;\n")
    assert (sources.fetch(source) / "src/tiny.c").read_text() == "int tiny;\n"


def test_a_failed_build_leaves_no_entry(tmp_path):
    def fail(scratch):
        (scratch / "half").touch()
        raise QrigError("no")

    with pytest.raises(QrigError):
        cache.ensure(tmp_path / "entry", fail, lambda entry: True)
    assert {path.name for path in tmp_path.iterdir()} <= {"entry.lock"}


def test_build_ids_follow_content_and_not_paths_or_dates(tmp_path, monkeypatch):
    def ids():
        return [images.server_image().build_id, *(BOARDS[t].image("fast").build_id for t in BOARDS)]

    def changed_by(name):
        before = ids()
        with (copy / name).open("a") as file:
            file.write("\n")
        return [old != new for old, new in zip(before, ids(), strict=True)]

    original = ids()
    copy = shutil.copytree(TARGETS, tmp_path / "elsewhere", copy_function=shutil.copy)
    monkeypatch.setattr(images, "TARGETS", copy)
    monkeypatch.setattr(sources, "TARGETS", copy)
    assert ids() == original
    assert changed_by("ports/rv32/port.cmake") == [False, False, True]
    assert changed_by("server/main.c") == [True, False, False]
    assert changed_by("config/user_settings.h") == [True] * 3
    assert changed_by("patches/libcoap/1-refuse-unknown-signers.patch") == [True] * 3


def test_a_second_build_comes_from_the_cache():
    first, second = qrig("build"), qrig("build")
    assert (second.returncode, second.stdout, second.stderr) == (0, first.stdout, "")
    assert len(first.stdout.splitlines()) == 5


def test_the_native_programs_under_test_have_both_sanitizers(server_program):
    for program in (server_program, BOARDS["host"].image("paper").build()):
        assert all(hook in program.read_bytes() for hook in (b"__asan_report", b"__ubsan_handle"))


@pytest.fixture
def without_qemu(tmp_path):
    """An environment whose QEMU does not work until its stand-in for apt-get has run."""
    (tmp_path / "qemu-system-riscv32").write_text("#!/bin/sh\nexit 127\n")
    (tmp_path / "sudo").write_text('#!/bin/sh\nexec "$@"\n')
    (tmp_path / "apt-get").write_text(
        '#!/bin/sh\necho "apt-get $*"\ncase "$*" in *install*) rm "${0%/*}"/qemu*;; esac\n'
    )
    for program in tmp_path.iterdir():
        program.chmod(0o755)
    return {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}


def test_a_missing_tool_is_named_with_its_package(without_qemu, tmp_path):
    doctor = qrig("doctor", env=without_qemu)
    assert (doctor.returncode, doctor.stdout.count("MISSING")) == (1, 1)
    run = qrig("run", "quick", "--out", tmp_path / "run", env=without_qemu)
    assert (run.returncode, (tmp_path / "run").exists()) == (2, False)
    assert all("qemu-system-misc" in text for text in (doctor.stdout, run.stderr))


def test_doctor_says_what_it_installs(without_qemu):
    done = qrig("doctor", "--install", env=without_qemu)
    assert done.returncode == 0
    assert "Installing these system packages with apt-get: qemu-system-misc\n" in done.stderr
    assert "install --yes --no-install-recommends qemu-system-misc\n" in done.stdout
