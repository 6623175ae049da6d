"""Why a build failed, in a few lines, from the hundreds that it prints."""

import re

from qrig.build.recipes import Recipe
from qrig.core.errors import QrigError
from qrig.core.paths import cache_folder
from qrig.core.processes import ToolError

_LESS = "Take what is not needed out of `build_options`."
# The first that is found is the cause. The words may use the pattern's groups.
_KNOWN = {
    r"region `(\w+)' overflowed by (\d+) bytes": (
        "it overflows the memory region {0} by {1} bytes, before it has any heap.\n"
        "Lower `stack` if the image is for primitives. " + _LESS
    ),
    r"qrig: CONFIG_QRIG_HEAP_SIZE is more than": (
        "its `heap` is more than the RAM that is left.\n"
        "Remove `heap` from the rig file, and the image takes all that there is."
    ),
    r"qrig: no RAM is left for the heap": "it leaves no RAM for a heap.\n" + _LESS,
    r"No board named '([^']*)' found": (
        "Zephyr has no board named {0}.\nCorrect `platform`. `west boards` lists them."
    ),
    r"Board qualifiers `([^`]*)` for board `([^`]*)` not found": (
        "the board {1} has no variant {0}.\nCorrect `platform`, as in esp32_devkitc/esp32/procpu."
    ),
    r'Could not find a package configuration file provided by\s+"Zephyr-sdk"': (
        "the Zephyr SDK was not found.\nRun `west sdk install` in the workspace."
    ),
    r"No module named '([\w.]+)'": (
        "Zephyr's Python lacks the module {0}.\nRun `west packages pip --install` in the workspace."
    ),
    r"attempt to assign the value .* to the undefined symbol (\w+)": (
        "Zephyr has no option CONFIG_{0}.\nCorrect it in `build_options`."
    ),
}
# Then a tool's own first complaint. CMake indents its message below the heading.
_COMPLAINTS = (
    r"^.*\b[Ee]rror: .*|^.*undefined reference to .*",
    r"^CMake Error.*\n((?: +.+\n){1,6})",
)


def explain(output: str) -> str | None:
    for pattern, words in _KNOWN.items():
        if found := re.search(pattern, output):
            return words.format(*found.groups())
    for pattern in _COMPLAINTS:
        if found := re.search(pattern, output, re.M):
            return " ".join(found[found.lastindex or 0].split())[:400]
    return None


def failure(image: str, build_id: str, error: ToolError, recipe: Recipe | None) -> QrigError:
    """Keeps the whole output in a log. Under a campaign's own profile, the input is at fault."""
    log = cache_folder("logs") / f"{image}-{build_id}.log"
    log.write_text(error.output)
    why = explain(error.output) or str(error).partition("\n")[0].rstrip(":")
    why += f"\nThe log is {log}"
    return recipe.refusal(image, why) if recipe else QrigError(f"{image} did not build: {why}")
