"""A profile's tables, for the terminal and the page."""

from qrig.report import wording
from qrig.report.description import describe
from qrig.report.profiles.notes import arithmetic_note
from qrig.report.table import Row, TextTable
from qrig.report.wording import MISSING
from qrig.tools.profiling.phases import Phase
from qrig.tools.profiling.profile import Profile
from qrig.workloads.entropy.sessions import CIPHER_LABELS

ORIGIN = "Board rv32 (emulated)"


def subject(profile: Profile) -> str:
    cell = profile.cell
    parts = [describe(cell).configuration, describe(cell).setting]
    # The setting leaves out a profile's usual cipher.
    if cell.cipher and "cipher" not in cell.conditions:
        parts.append(CIPHER_LABELS[cell.cipher])
    return f"one {cell.trial}, {', '.join(parts)}"


def remarks(profile: Profile) -> list[str]:
    said = [
        "Instructions are not cycles or times on hardware. "
        "This is one sample: random inputs, such as keys, move the count from one to the next."
    ]
    said += filter(None, [arithmetic_note([profile.cell])])
    if repeats := profile.sample.get("retransmissions"):
        said.append(f"This sample includes {wording.counted(repeats, 'retransmission')}.")
    return said


def share(part: int, whole: int) -> str:
    return wording.percent(part / whole) if whole else MISSING


def check_table(profile: Profile) -> TextTable:
    rows = [
        Row([metric, f"{profiled:,}", f"{reported:,}", f"{profiled - reported:,}"])
        for metric, profiled, reported in profile.checks
    ]
    return TextTable(
        f"{ORIGIN}: the profile against the firmware's own figures for this {profile.cell.trial}",
        ["Figure", "Profile", "Firmware", "Difference"],
        {"": rows},
    )


def phase_table(profile: Profile) -> TextTable:
    counts, peaks, whole = profile.by_phase(), profile.heap.peak_by_phase(), profile.instructions

    def row(name: str, count: int, peak: int) -> Row:
        figures = [f"{count:,}", share(count, whole)] if count else [MISSING] * 2
        return Row([name, *figures, f"{peak:,}"])

    rows = [row(phase.value, counts[phase], peaks[phase]) for phase in Phase if phase in peaks]
    note = "A heap peak is of all that is live during the phase, whoever asked for it."
    if Phase.FIRST_REQUEST in peaks:
        note += " As in a run, the first request counts for the heap and not for instructions."
    return TextTable(
        f"{ORIGIN}: by phase",
        ["Phase", "Instructions", "Share", "Heap peak, bytes"],
        {"": [*rows, row("Whole", whole, profile.heap.peak.live_bytes)]},
        notes=[note],
    )


def function_table(profile: Profile, most: int, *, inclusive: bool = False) -> TextTable:
    costs, whole = profile.by_function(), profile.instructions
    if inclusive:
        costs.sort(key=lambda each: -each.inclusive)
    rows = [
        Row([name, f"{own:,}", share(own, whole), f"{total:,}", share(total, whole)])
        for name, own, total, *_ in costs[:most]
    ]
    order = "inclusive" if inclusive else "self"
    return TextTable(
        f"{ORIGIN}: the top {len(rows)} of {len(costs):,} functions, by {order} instructions",
        ["Function", "Self", "Share", "Inclusive", "Share"],
        {"": rows},
        notes=["An inlined function counts as its caller."],
    )


def holding_table(profile: Profile, most: int) -> TextTable:
    peak, holdings = profile.heap.peak, profile.heap.at_peak

    def row(names: list[str], blocks: int, size: int) -> Row:
        return Row([*names, f"{blocks:,}", f"{size:,}", share(size, peak.live_bytes)])

    rows = [
        row([owner.function, owner.called_by, owner.phase.value], blocks, size)
        for owner, blocks, size in holdings[:most]
    ]
    if rest := holdings[most:]:
        blocks, size = sum(each.blocks for each in rest), sum(each.size for each in rest)
        rows.append(row([f"{len(rest)} more", "", ""], blocks, size))
    return TextTable(
        f"{ORIGIN}: the {peak.live_bytes:,} bytes live at the heap's peak ({peak.phase.value})",
        ["Asked for by", "Called by", "During", "Blocks", "Bytes", "Share"],
        {"": rows},
        text_columns=3,
    )
