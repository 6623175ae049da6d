"""The modelled flash cache's tables, each with what the model assumes."""

from qrig.report.table import Row, TextTable
from qrig.tools.profiling.flash_cache import LINE_BYTES, LINES, SIZE_BYTES, WAYS
from qrig.tools.profiling.phases import Phase
from qrig.tools.profiling.profile import Profile
from qrig.tools.profiling.tables import ORIGIN, share

_GEOMETRY = f"{SIZE_BYTES // 1024} KB, {WAYS} ways, {LINE_BYTES}-byte lines"
MODEL_IN_BRIEF = (
    f"{_GEOMETRY}, LRU, no prefetch, empty at the start, instruction fetches only, "
    "the rv32 image's layout"
)
_ASSUMPTIONS = (
    f"Modelled, not measured: a cache with the ESP32-C3's geometry ({_GEOMETRY}). "
    "Only instruction fetches are modelled. The real cache also serves constants in flash, "
    "and the code of the operating system and the network stack.",
    "The model assumes that the least recently used line is replaced, and that nothing is "
    f"prefetched. It starts the span empty: a warm start would save at most {LINES} misses. "
    "Addresses are the rv32 image's, with all code in flash. A C3's image is laid out "
    "differently, and runs some code from ROM or RAM.",
)
_TITLE = f"{ORIGIN}: modelled flash-cache misses"


def phase_table(profile: Profile) -> TextTable:
    counts, misses, whole = profile.by_phase(), profile.misses_by_phase(), profile.misses

    def row(name: str, missed: int, instructions: int) -> Row:
        rate = 1000 * missed / instructions
        return Row([name, f"{missed:,}", share(missed, whole), f"{rate:,.2f}"])

    rows = [row(phase.value, misses[phase], counts[phase]) for phase in Phase if counts[phase]]
    return TextTable(
        f"{_TITLE}, by phase",
        ["Phase", "Modelled misses", "Share", "Per 1,000 instructions"],
        {"": [*rows, row("Whole", whole, profile.instructions)]},
        notes=list(_ASSUMPTIONS),
    )


def function_table(profile: Profile, most: int) -> TextTable:
    costs, whole = profile.by_function(), profile.misses
    costs.sort(key=lambda each: -each.own_misses)
    rows = [
        Row([name, f"{own:,}", share(own, whole), f"{total:,}", share(total, whole)])
        for name, *_, own, total in costs[:most]
    ]
    return TextTable(
        f"{_TITLE}, the top {len(rows)} of {len(costs):,} functions",
        ["Function", "Self", "Share", "Inclusive", "Share"],
        {"": rows},
        notes=[
            f"Modelled, not measured: {MODEL_IN_BRIEF}.",
            "A miss counts for the function that needed the line, not the one that displaced it.",
        ],
    )
