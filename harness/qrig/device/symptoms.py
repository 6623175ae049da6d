"""Reading what an ESP32's ROM and Zephyr print when something is wrong."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from qrig.device import crash_dump
from qrig.device.faults import BoardFaultError

OLD_REVISION_OPTION = "CONFIG_ESP32_USE_UNSUPPORTED_REVISION"
OLD_REVISION = (
    f"this image aborts on an ESP32 below revision 3. Build it with {OLD_REVISION_OPTION}=y"
)
_BANNER = re.compile(rb"rst:0x[0-9a-f]+ \((\w+)\)")
# The ESP32-C6's ROM calls it LP_BOD_SYS.
_BROWNOUT = re.compile(rb"brown_?out|\(LP_BOD_SYS\)", re.I)
_DOWNLOAD = re.compile(rb"waiting for download")
# The HAL complains about an old chip at every start, but names the option only when it aborts.
_REVISION_ABORT = re.compile(OLD_REVISION_OPTION.encode())
_ENDINGS = (_BROWNOUT, _DOWNLOAD, _REVISION_ABORT, crash_dump.FATAL)
# A failed SHA-256 comparison is not among these, since a healthy simple boot can have one.
_ROM_COMPLAINT = re.compile(
    rb"(?:invalid header: |flash read err|csum err|Checksum failure|Invalid image block"
    rb"|Invalid chip id|ets_(?:main|loader)\.c \d)[ -~]*"
)
_ROM_HANDS_OVER = b"entry 0x"
# Espressif's log, Zephyr's in both forms, and MCUboot's.
_ERROR = re.compile(r"^E \(\d+\) |^E: |<err> |\[ERR\]|\babort\(\)")
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_ALLOCATION = re.compile(
    rb"allocation failed|(failed|unable) to (allocate|get) |alloc \w* ?fail|no(t enough)? memory",
    re.I,
)
_NOISE = 16  # bytes that are not text. Fewer come with any reset.
# A good start can show three: for opening the port, for our reset, and for an old chip's watchdog.
_MOST_BANNERS = 3


def is_banner(line: bytes) -> bool:
    return bool(_BANNER.search(line))


def keeps_resetting(lines: Iterable[bytes]) -> bool:
    return sum(map(is_banner, lines)) > _MOST_BANNERS


def ends_the_boot(line: bytes, *, starting: bool) -> bool:
    """While a board is starting, its ROM's banner is expected and names the previous reset."""
    if is_banner(line):
        return not starting
    return any(pattern.search(line) for pattern in _ENDINGS)


def is_allocation_error(line: bytes) -> bool:
    return bool(_ALLOCATION.search(line))


def _brownout(when: str) -> BoardFaultError:
    return BoardFaultError(
        "brownout",
        f"a brownout reset the board {when}: its power supply sagged. Use a short cable and "
        "a powered hub",
    )


def explain_ending(lines: Sequence[bytes], when: str, image: Path | None) -> BoardFaultError:
    """`lines` end with, or soon after, the one that ended the boot."""
    text = b"\n".join(lines)
    if _REVISION_ABORT.search(text):
        return BoardFaultError("crash", OLD_REVISION)
    if crash_dump.FATAL.search(text):
        where_and_why = crash_dump.describe(text, image)
        return BoardFaultError("crash", f"the board crashed {when} {where_and_why}")
    if _BROWNOUT.search(text):
        return _brownout(when)
    if _DOWNLOAD.search(text):
        return BoardFaultError(
            "download-mode",
            "the board is in download mode, waiting for a flasher. Check that nothing holds its "
            "BOOT button or pin low",
        )
    reasons = _BANNER.findall(text)
    cause = f" (reset reason {reasons[-1].decode()})" if reasons else ""
    return BoardFaultError("crash", f"the board rebooted {when}{cause}")


def _telling_line(heard: bytes) -> str:
    """A sentence that quotes the first error, since later ones follow from it."""
    text = _COLOUR.sub(b"", heard).decode("ascii", "replace")
    said = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    for line in said:
        if _ERROR.search(line) and "ESP32 chip revision" not in line:
            return f"Its first error was {line[:160]!r}"
    return f"The last output was {said[-1][:160]!r}"


def explain_no_greeting(heard: bytes, seconds: float) -> BoardFaultError:
    """`heard` is what came instead of the agent's answer."""
    banners = list(_BANNER.finditer(heard))
    # A complaint does not count if the ROM started an image after it.
    if complaint := _ROM_COMPLAINT.search(heard.rpartition(_ROM_HANDS_OVER)[2]):
        again = ", and keeps resetting" * (len(banners) > 1)
        return BoardFaultError(
            "crash",
            f"the ROM cannot boot the image{again}. It says {complaint[0].decode().strip()!r}. "
            "Check the image's chip, address and flash mode, and that nothing is wired to the "
            "flash or strapping pins",
        )
    if len(banners) > _MOST_BANNERS:
        last = banners[-1]
        if _BROWNOUT.search(last[0]):
            return _brownout("at every start")
        # The ROM's lines before the last banner would hide what the image said last.
        one_boot = re.split(rb"ESP-ROM:|ets \w{3} ", heard[banners[-2].end() : last.start()])[0]
        return BoardFaultError(
            "crash",
            f"the board keeps resetting (reset reason {last[1].decode()}). "
            + _telling_line(one_boot.partition(b"\n")[2]),
        )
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
    return BoardFaultError(
        "no-answer", f"the agent did not answer in {seconds:g} s. {_telling_line(heard)}"
    )
