"""Reading QEMU's log: the blocks of code that ran, and the registers on entering some."""

import enum
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from qrig.core.errors import QrigError

# Chained blocks run without being logged.
BLOCK_OPTIONS = ("-d", "in_asm,exec,nochain")

_INSTRUCTION = re.compile(rb"0x([0-9a-f]+): +([0-9a-f]{8}|[0-9a-f]{4}) ")
_ENTERED = re.compile(rb"Trace \d+: \S+ \[[0-9a-f]+/([0-9a-f]+)/")
# The block just logged did not run after all: under -icount, its time slice had ended.
_WITHDRAWN = b"Stopped execution of TB chain"
_A0 = re.compile(rb"x10/a0 +([0-9a-f]+)")
_JAL, _JALR, _SYSTEM = 0x6F, 0x67, 0x73
_MINSTRET, _RA = 0xB02, 1


class Ending(enum.Enum):
    """What a block's last instruction does."""

    CALL = enum.auto()
    RETURN = enum.auto()
    INDIRECT_JUMP = enum.auto()  # a switch, a tail call, or a return by another register
    COUNTER_READ = enum.auto()


class Block(NamedTuple):
    start: int
    end: int
    instructions: int
    function: str
    ending: Ending | None  # None for a branch, a direct jump, or running on


class Registers(NamedTuple):
    pc: int
    a0: int  # a function's first argument, or its result


def ending_of(code: int) -> Ending | None:
    """Decodes as much of an RV32IMC instruction as following calls needs."""
    if code & 3 == 3:
        opcode, link, target = code & 0x7F, code >> 7 & 31, code >> 15 & 31
        if opcode == _SYSTEM and code >> 20 == _MINSTRET:
            return Ending.COUNTER_READ
        if opcode in (_JAL, _JALR) and link:
            return Ending.CALL
        if opcode != _JALR:
            return None
    else:
        target = code >> 7 & 31
        is_jr, is_jalr = (bool(target) and code & 0xF07F == each for each in (0x8002, 0x9002))
        if is_jalr or code & 0xE003 == 0x2001:  # c.jalr, c.jal
            return Ending.CALL
        if not is_jr:
            return None
    return Ending.RETURN if target == _RA else Ending.INDIRECT_JUMP


def _block(listing: list[re.Match[bytes]], name_at: Callable[[int], str]) -> Block:
    start, (last, code) = int(listing[0][1], 16), listing[-1].groups()
    end = int(last, 16) + len(code) // 2
    return Block(start, end, len(listing), name_at(start), ending_of(int(code, 16)))


def blocks(log: Iterable[bytes], name_at: Callable[[int], str]) -> Iterator[Block]:
    """In the order that they ran. QEMU lists a block's code once, just before it first runs."""
    # By the whole line, since one address can start blocks of several lengths.
    known: dict[bytes, Block] = {}
    listing: list[re.Match[bytes]] = []
    held = None
    for line in log:
        if listing or (block := known.get(line)) is None:
            if instruction := _INSTRUCTION.match(line):
                listing.append(instruction)
            elif line.startswith(_WITHDRAWN):
                held = None
            if not (entered := _ENTERED.match(line)):
                continue
            if not listing or int(listing[0][1], 16) != int(entered[1], 16):
                raise QrigError(
                    f"this QEMU's log does not list the code at 0x{entered[1].decode()}"
                )
            block = known[line] = _block(listing, name_at)
            listing = []
        if held:
            yield held
        held = block
    if held:
        yield held


def register_options(addresses: Collection[int]) -> list[str]:
    return ["-d", "exec,cpu,nochain", "-dfilter", ",".join(f"{at:#x}+1" for at in addresses)]


def registers(log: Iterable[bytes]) -> list[Registers]:
    seen, pc = [], 0
    for line in log:
        if entered := _ENTERED.match(line):
            pc = int(entered[1], 16)
        elif a0 := _A0.search(line):
            seen.append(Registers(pc, int(a0[1], 16)))
        elif line.startswith(_WITHDRAWN):
            seen.pop()
    return seen
