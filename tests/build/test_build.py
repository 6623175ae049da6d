"""Pinned sources and the build cache."""

import dataclasses
import functools
import http.server
import os
import shutil
import subprocess
import tarfile
import threading

import pytest

from qrig import InputError, QrigError
from qrig.build import cache, downloads, images, sources
from qrig.core.paths import TARGETS
from qrig.workloads.entropy import firmware as entropy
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


def test_an_altered_download_is_refused_and_the_next_route_is_tried(library, tmp_path):
    source, tree = library
    pack(tree, tmp_path / "release.tar.gz")
    (tree / "src/tiny.c").write_text("int altered;\n")
    altered = downloads.at_hand(tree)
    with pytest.raises(QrigError, match=r"(?s)is not the pinned tiny 1.0.*QRIG_SOURCES"):
        sources.fetch(dataclasses.replace(source, routes=(altered,)))

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever).start()
        try:
            url = f"http://127.0.0.1:{web.server_port}/release.tar.gz"
            routes = altered, downloads.release(url)
            fetched = sources.fetch(dataclasses.replace(source, routes=routes))
        finally:
            web.shutdown()
    assert (fetched / "src/tiny.c").read_text() == "int tiny;\n"


def test_an_edited_cache_is_fetched_again(library, monkeypatch):
    source, tree = library
    monkeypatch.setenv("QRIG_SOURCES", os.fspath(tree.parent))
    (sources.fetch(source) / "src/tiny.c").write_text("int edited;\n")
    assert (sources.fetch(source) / "src/tiny.c").read_text() == "int tiny;\n"


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("tiny.c", "int edited;", "src/tiny.c differs"),
        ("extra.c", "", "src/extra.c is new"),
    ],
)
def test_an_edited_copy_is_refused_with_a_warm_cache(library, monkeypatch, file, content, words):
    source, tree = library
    (tree.parent / "tiny-1.0.tar.gz.asc").write_text("a signature")
    monkeypatch.setenv("QRIG_SOURCES", os.fspath(tree.parent))
    sources.fetch(source)
    (tree / "src" / file).write_text(content)
    with pytest.raises(InputError, match=f"tiny-1.0 is not the pinned tiny 1.0: {words}"):
        sources.fetch(source)


def test_a_run_whose_images_are_built_names_the_edited_file(server_program, tmp_path):
    """The copy has our patches undone, as a download would."""
    copy = shutil.copytree(sources.fetch(sources.LIBCOAP), tmp_path / "mine/libcoap")
    for patch in reversed(sources.LIBCOAP.patches):
        subprocess.run(
            ["patch", "-Rsp1"], input=patch.text.encode(), cwd=copy, check=True, timeout=60
        )
    env = os.environ | {"QRIG_SOURCES": os.fspath(copy.parent)}
    assert qrig("sources", env=env).returncode == 0
    with (copy / "src/coap_pdu.c").open("a") as file:
        file.write("/* mine */\n")
    done = qrig("run", "quick", "--board", "host", "--out", tmp_path / "run", env=env)
    assert (done.returncode, (tmp_path / "run").exists()) == (2, False)
    assert "src/coap_pdu.c differs. " in done.stderr


@pytest.mark.parametrize("damage", [b"", b"\x7fELF", None], ids=["empty", "cut", "deleted"])
def test_a_damaged_image_is_built_again(lab, monkeypatch, damage):
    built = BOARDS["host"].image("fast").build().parent
    for folder in (built, entropy.server_image().build().parent):
        shutil.copytree(folder, lab.folder / "cache/images" / folder.name)
    monkeypatch.setenv("QRIG_CACHE", os.fspath(lab.folder / "cache"))
    # The compiler has had its turn above.
    monkeypatch.setattr(images.Image, "_compile", lambda _, to: shutil.copytree(built, to / "e"))
    program = BOARDS["host"].image("fast").path
    program.unlink() if damage is None else program.write_bytes(damage)
    campaign = {"trials": "pool", "iterations": 2, "matrix": {"profile": "fast"}}
    assert lab.run_boards({"host": {"target": "host"}}, campaign).run.ok
    assert program.read_bytes() == (built / program.name).read_bytes()


def test_a_failed_build_leaves_no_entry(tmp_path):
    def fail(scratch):
        (scratch / "half").touch()
        raise QrigError("no")

    with pytest.raises(QrigError):
        cache.ensure(tmp_path / "entry", fail)
    assert {path.name for path in tmp_path.iterdir()} <= {"entry.lock"}


def test_build_ids_follow_content_and_not_paths_or_dates(tmp_path, monkeypatch):
    def ids():
        return [
            entropy.server_image().build_id,
            *(BOARDS[t].image("fast").build_id for t in BOARDS),
        ]

    def changed_by(name):
        before = ids()
        with (copy / name).open("a") as file:
            file.write("\n")
        return [old != new for old, new in zip(before, ids(), strict=True)]

    original = ids()
    copy = shutil.copytree(TARGETS, tmp_path / "elsewhere", copy_function=shutil.copy)
    for module in (images, sources, entropy):
        monkeypatch.setattr(module, "TARGETS", copy)
    for name, board in BOARDS.items():
        moved = dataclasses.replace(board, port=copy / "ports" / name)
        monkeypatch.setitem(BOARDS, name, moved)
    assert ids() == original
    assert changed_by("ports/rv32/CMakeLists.txt") == [False, False, True]
    assert changed_by("server/main.c") == [True, False, False]
    assert changed_by("entropy/client.c") == [False, True, True]
    assert changed_by("runtime/pool.c") == [False, True, True]
    assert changed_by("entropy/protocol/wire.h") == [True] * 3
    assert changed_by("runtime/common/wipe.h") == [True] * 3
    assert changed_by("ports/zephyr/Kconfig") == [False] * 3
    assert changed_by("config/user_settings.h") == [True] * 3
    assert changed_by("patches/libcoap/1-refuse-unknown-signers.patch") == [True] * 3


@pytest.mark.builds
def test_a_second_build_comes_from_the_cache():
    first, second = qrig("build"), qrig("build")
    assert (second.returncode, second.stdout, second.stderr) == (0, first.stdout, "")
    assert len(first.stdout.splitlines()) == 5


def test_the_native_programs_under_test_have_both_sanitizers(server_program):
    for program in (server_program, BOARDS["host"].image("paper").build()):
        assert all(hook in program.read_bytes() for hook in (b"__asan_report", b"__ubsan_handle"))
