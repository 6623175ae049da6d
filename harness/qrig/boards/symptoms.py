"""Reading what an ESP32's ROM and Zephyr print when something is wrong."""

import re
from collections.abc import Sequence
from pathlib import Path

from qrig.boards.faults import BoardFaultError
from qrig.build import elf

_BANNER = re.compile(rb"rst:0x[0-9a-f]+ \((\w+)\)")
_BROWNOUT = re.compile(rb"brown_?out", re.I)
_DOWNLOAD = re.compile(rb"waiting for download")
_FATAL = re.compile(rb"ZEPHYR FATAL ERROR|FATAL EXCEPTION|Guru Meditation|ASSERTION FAIL")
_REASONS = re.compile(
    rb"(ZEPHYR FATAL ERROR \d+: [\w ]+?)(?: on CPU|\r|\x1b|$)|EXCCAUSE \d+ \(([\w /]+)\)"
    rb"|mcause: \d+, ([\w /]+)|(ASSERTION FAIL[ -~]*)"
)
# The program counter and return addresses, on Xtensa and on RISC-V.
_CODE_ADDRESS = re.compile(
    rb"\b(?:PC |mepc: |ra: )(?:0x)?([0-9a-f]{1,16})\b|0x([0-9a-f]{8,16}):0x[0-9a-f]{8}"
)
_ALLOCATION = re.compile(
    rb"allocation failed|(failed|unable) to (allocate|get) |alloc \w* ?fail|no(t enough)? memory",
    re.I,
)
_MOST_FRAMES = 8
_NOISE = 16  # bytes that are not text. Fewer come with any reset.


def ends_the_boot(line: bytes, *, starting: bool) -> bool:
    """While a board is starting, its ROM's banner is expected and names the previous reset."""
    if _BANNER.search(line):
        return not starting
    return any(pattern.search(line) for pattern in (_BROWNOUT, _DOWNLOAD, _FATAL))


def is_allocation_error(line: bytes) -> bool:
    return bool(_ALLOCATION.search(line))


def _backtrace(text: bytes, image: Path | None) -> str:
    found = (int(one or other, 16) for one, other in _CODE_ADDRESS.findall(text))
    addresses = list(dict.fromkeys(found))
    names = elf.functions_at(image, addresses) if image and addresses else {}
    frames = [names.get(at, f"{at:#x}") for at in addresses if at in names or not names]
    once = list(dict.fromkeys(frames))[:_MOST_FRAMES]
    return f" in {' < '.join(once)}" if once else ""


def explain_ending(lines: Sequence[bytes], when: str, image: Path | None) -> BoardFaultError:
    """`lines` end with, or soon after, the one that ended the boot."""
    text = b"\n".join(lines)
    if _FATAL.search(text):
        reasons = [b"".join(found) for line in lines for found in _REASONS.findall(line)]
        reason = b"; ".join(reasons).decode().strip()[:200] or "a fatal error"
        return BoardFaultError(
            "crash", f"the board crashed {when}{_backtrace(text, image)} ({reason})"
        )
    if _BROWNOUT.search(text):
        return BoardFaultError(
            "brownout",
            f"a brownout reset the board {when}: its power supply sagged. Use a short cable and "
            "a powered hub",
        )
    if _DOWNLOAD.search(text):
        return BoardFaultError(
            "download-mode",
            "the board is in download mode, waiting for a flasher. Check that nothing holds its "
            "BOOT button or pin low",
        )
    reasons = _BANNER.findall(text)
    cause = f" (reset reason {reasons[-1].decode()})" if reasons else ""
    return BoardFaultError("crash", f"the board rebooted {when}{cause}")


def explain_no_greeting(heard: bytes, seconds: float) -> BoardFaultError:
    """`heard` is what came instead of the agent's answer."""
    banners = list(_BANNER.finditer(heard))
    since_banner = heard[banners[-1].end() :] if banners else heard
    if len(re.findall(rb"[^\t\n\r\x1b -~]", since_banner)) >= _NOISE:
        cause = (
            "the ROM's banner was clean, but what followed is not text. The image was probably "
            "built for another crystal (26 or 40 MHz) or baud rate"
            if banners
            else "the console carries bytes that are not text. Check `baud`, and the crystal "
            "(26 or 40 MHz) that the image was built for"
        )
        return BoardFaultError("not-text", f"{cause}. The raw bytes are in the board's log")
    if not heard.strip():
        return BoardFaultError("no-answer", f"the board stayed silent for {seconds:g} s")
    last = heard.strip().splitlines()[-1].decode("ascii", "replace")[:120]
    return BoardFaultError(
        "no-answer", f"the agent did not answer in {seconds:g} s. The last output was {last!r}"
    )
