"""Applications and ports stand alone, and may lie anywhere."""

import contextlib
import dataclasses
import graphlib
import io
import re
import runpy
import shutil
import subprocess

import pytest

from qrig import InputError, QrigError
from qrig.boards.zephyr import workspace
from qrig.boards.zephyr.images import PORT, WestImage
from qrig.build import cache, images, object_cache, tools
from qrig.core.contents import ImageContents
from qrig.core.paths import TARGETS
from qrig.core.workload import workloads
from qrig.device.agent import Agent
from support import outside
from support.board import TARGETS as BOARDS
from support.board import any_board
from support.paths import ROOT
from support.zephyr_workspace import ESP32C3, started

IMAGES = {"entropy": None, "primitives": "primitives-control", "qkd": "hybrid", "token": "token"}
APPLICATIONS = {name: image for name, image in IMAGES.items() if name in workloads()}


def outside_image(folder, target="rv32", **options):
    usual = BOARDS[target].image("fast")
    application = outside.application_in(folder, **options)
    return dataclasses.replace(usual, application=application, contents=outside.CONTENTS)


def built_in(scratch, image):
    scratch.mkdir()
    return (image._compile(scratch) / image.path.name).read_bytes()


@pytest.mark.builds
@pytest.mark.parametrize("target", BOARDS)
def test_an_outside_application_is_measured_on_an_outside_port(tmp_path, target):
    image = outside_image(tmp_path / "my code", target)
    image = dataclasses.replace(image, port=shutil.copytree(image.port, tmp_path / "my-port"))
    with (
        (tmp_path / "log").open("wb") as log,
        contextlib.closing(BOARDS[target].boot(image.build(), 65_536, log)) as process,
    ):
        agent = Agent(process, io.BytesIO(), image.path)
        agent.start(image.build_id)
        right, wrong = (agent.query("sum", expected=outside.SUM + error) for error in (0, 1))
    assert (right["status"], wrong["status"]) == ("ok", "wrong-sum")
    assert {"time_ns", "stack_peak", "heap_peak"} <= right.keys()
    if target == "rv32":
        assert 3 * outside.ROUNDS < int(right["instructions"]) < 10 * outside.ROUNDS


@pytest.mark.builds
def test_an_outside_application_runs_in_the_generic_zephyr_one(tmp_path):
    application = outside.application_in(tmp_path)
    image = WestImage(application, PORT, workspace.stand_in(), ESP32C3, outside.CONTENTS, None, ())
    with started(image.build()) as console:
        assert "application=summing" in console.wait_for("hello")
        assert console.ask("sum", expected=outside.SUM)["status"] == "ok"


def test_the_id_follows_outside_files_and_options_but_not_their_place(tmp_path):
    original = outside_image(tmp_path / "one").build_id
    assert outside_image(tmp_path / "two").build_id == original
    assert outside_image(tmp_path / "two", ROUNDS="7").build_id != original
    for name in ("application/commands.c", "library/sum.h", "library/table.inc"):
        image = outside_image(folder := tmp_path / name.replace("/", "-"))
        with (folder / name).open("a") as file:
            file.write("\n")
        assert image.build_id != original


def test_a_missing_input_is_named(tmp_path):
    with pytest.raises(InputError, match=r"there is no .*absent\.c"):
        outside_image(tmp_path, OPERATION=tmp_path / "absent.c").build()


@pytest.mark.builds
def test_a_need_that_the_port_does_not_meet_is_named(tmp_path):
    with pytest.raises(QrigError, match="needs linux, which the port rv32 does not offer"):
        outside_image(tmp_path, ALSO_NEEDS="linux").build()


@pytest.mark.builds
@pytest.mark.parametrize("kept", APPLICATIONS)
def test_each_application_builds_the_same_without_the_others(tmp_path, monkeypatch, kept):
    contents = ImageContents("fast", application=APPLICATIONS[kept])
    image = any_board("host").firmware(contents)
    usual = image.build().read_bytes()
    copy = shutil.copytree(TARGETS, tmp_path / "targets")
    for other in {*APPLICATIONS, "server"} - {kept}:
        shutil.rmtree(copy / other, ignore_errors=True)
    monkeypatch.setattr(images, "TARGETS", copy)
    application = dataclasses.replace(image.application, folder=copy / kept)
    moved = dataclasses.replace(image, application=application, port=copy / "ports/host")
    assert built_in(tmp_path / "scratch", moved) == usual


@pytest.mark.builds
def test_objects_are_shared_and_change_nothing(tmp_path, monkeypatch):
    """Nor can a user's settings, which here would turn the cache off."""
    monkeypatch.setenv("CCACHE_DISABLE", "1")
    monkeypatch.setattr(object_cache, "cache_folder", lambda name: tmp_path / name)
    image = outside_image(tmp_path / "code", "host")
    first, second = (built_in(tmp_path / name, image) for name in ("first", "second"))
    printed = subprocess.check_output(
        ["ccache", "--print-stats"], env=object_cache.environment(), text=True, timeout=30
    )
    counts = {name: int(count) for name, count in map(str.split, printed.splitlines())}
    assert counts["direct_cache_hit"] + counts["preprocessed_cache_hit"] == counts["cache_miss"] > 0
    absent = dataclasses.replace(tools.CCACHE, probe=("no-ccache",))
    monkeypatch.setattr(tools, "CCACHE", absent)
    assert built_in(tmp_path / "third", image) == first == second


def test_a_seal_is_hashed_once_until_a_file_changes(tmp_path, monkeypatch):
    def make(scratch):
        (scratch / "made").mkdir()
        (scratch / "made/image").write_text("sound")
        return scratch / "made"

    entry, hashed, digest = cache.ensure(tmp_path / "entry", make), [], cache._digest
    monkeypatch.setattr(cache, "_digest", lambda each: hashed.append(each) or digest(each))
    monkeypatch.setattr(cache, "_COARSEST_FILE_TIME_NS", 0)
    assert [cache.is_sound(entry) for _ in range(3)] == [True] * 3
    assert hashed == [entry]
    (entry / "image").unlink()
    assert not cache.is_sound(entry)


@pytest.mark.parametrize("folder", ["server", *APPLICATIONS])
def test_no_modules_include_each_other(folder):
    files = list((TARGETS / folder).rglob("*.[ch]"))
    uses = {file.with_suffix(""): set() for file in files}
    for file in files:
        for name in re.findall(r'^#include "(.+)\.h"', file.read_text(), re.M):
            places = (file.parent, TARGETS / folder, TARGETS / folder / "source")
            found = [place / name for place in places if place / name in uses]
            uses[file.with_suffix("")] |= set(found[:1]) - {file.with_suffix("")}
    graphlib.TopologicalSorter(uses).prepare()


def test_the_algorithms_headers_are_current():
    headers = runpy.run_path(ROOT / "scripts/generate_algorithm_headers.py")["headers"]()
    assert {path: path.read_text() for path in headers} == headers, "run `make algorithms`"
