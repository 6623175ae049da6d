"""What a build that fails says. real/test_images.py has the failures that need a real linker."""

import re
from pathlib import Path

import pytest

from qrig.boards.zephyr import workspace
from qrig.build import cache
from qrig.core.contents import ImageContents
from qrig.core.errors import QrigError
from qrig.core.processes import ToolError
from support.board import any_board
from support.zephyr_workspace import ESP32C3, PORT

pytestmark = pytest.mark.builds


def failure(target, contents, **settings):
    """The message's lines, and the log that it names."""
    with pytest.raises(QrigError) as raised:
        any_board(target, **settings).firmware(contents).build()
    *lines, last = str(raised.value).splitlines()
    assert 1 <= len(lines) <= 2
    return " ".join(lines), Path(re.fullmatch("The log is (.+)", last)[1]).read_text()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"platform": "esp32c9_devkit"}, "no board named esp32c9_devkit. Correct `platform`"),
        ({"build_options": ["-DCONFIG_NO_SUCH=y"]}, "no option CONFIG_NO_SUCH. Correct it"),
        ({"build_options": ["-DCMAKE_C_FLAGS=-fno-such"]}, "unrecognized command-line option"),
        ({"heap": 16_000_000}, "`heap` is more than the RAM that is left. Remove `heap`"),
    ],
)
def test_it_says_why_and_where_the_log_is(settings, cause):
    plain = ImageContents("fast", "none")
    said, log = failure("simulated", plain, **{"platform": ESP32C3} | settings)
    assert cause in said
    assert "FATAL ERROR" in log


def test_a_build_leaves_the_shared_workspace_as_it_was(tmp_path, monkeypatch):
    """A changed cache entry is deleted by the next process, even under this one's build."""
    monkeypatch.setenv("QRIG_CACHE", str(tmp_path))
    stand_in = workspace.stand_in()
    with pytest.raises(ToolError, match=r"(?i)no board named"):
        stand_in.west("build", "-b", "none", "-d", tmp_path / "out", PORT / "app", seconds=60)
    assert cache.is_sound(stand_in.top)
