"""Reading the cause and the call chain from a fatal dump, on Xtensa and on RISC-V."""

import re
from pathlib import Path

from qrig.build import elf

_REGISTERS = re.compile(rb"FATAL EXCEPTION|mcause: \d|Guru Meditation")
FATAL = re.compile(_REGISTERS.pattern + rb"|ZEPHYR FATAL ERROR|ASSERTION FAIL")
_REASONS = re.compile(
    rb"(ZEPHYR FATAL ERROR \d+: [\w ]+?)(?: on CPU|\r|\x1b|$)|mcause: \d+, ([\w /]+)"
    rb"|(?:EXCCAUSE \d+|panic'ed) \(([ -(*-~]+)\)|(ASSERTION FAIL[ -~]*)",
    re.M,
)
_PROGRAM_COUNTER = re.compile(rb"\b(?:PC|mepc|MEPC)(?: +: |:? )(?:0x)?([0-9a-f]{1,16}\b|\(nil\))")
_RETURN_ADDRESS = re.compile(
    rb"\b(?:ra|RA) *: (?:0x)?([0-9a-f]{1,16})\b|0x([0-9a-f]{8,16}):0x[0-9a-f]{8}"
)
_MOST_FRAMES = 8


def _call_chain(dump: bytes, image: Path | None) -> list[str]:
    """Innermost first, although RISC-V prints the return address before the program counter."""
    counters = [int(at.replace(b"(nil)", b"0"), 16) for at in _PROGRAM_COUNTER.findall(dump)[:1]]
    addresses = counters + [int(one or other, 16) for one, other in _RETURN_ADDRESS.findall(dump)]
    names = elf.functions_at(image, addresses) if image and addresses else {}
    # A counter that is in no function stays, or the caller would be blamed for a wild jump.
    shown = [at for at in addresses if at in names or at in counters or not names]
    return list(dict.fromkeys(names.get(at, f"{at:#x}") for at in shown))[:_MOST_FRAMES]


def describe(text: bytes, image: Path | None) -> str:
    """Where and why. Later dumps are left out: they come from the handling of the first."""
    starts = [*(found.start() for found in _REGISTERS.finditer(text)), len(text), len(text)]
    reasons = [b"".join(found) for found in _REASONS.findall(text[: starts[1]])]
    reason = b"; ".join(reasons).decode().strip()[:200] or "a fatal error"
    chain = _call_chain(text[starts[0] : starts[1]], image)
    return f"in {' < '.join(chain)} ({reason})" if chain else f"({reason})"
