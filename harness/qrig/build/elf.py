"""Reading sizes, the compiler and functions from an image's ELF file."""

import contextlib
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Section, SymbolTableSection

from qrig.build.firmware import without_label
from qrig.core.errors import QrigError

# Linker scripts use sections like these to set address space aside. They hold nothing.
_PLACEHOLDERS = ("dummy", ".heap", "noload", "reserved")
# The ESP32s run some code from RAM, and their linker scripts mark flash as writable.
_RAM_CODE = (".iram", ".loader", ".rtc")
_FLASH_ONLY = (".flash", ".rodata", ".text")


class Sizes(NamedTuple):
    flash_bytes: int
    ram_bytes: int


class Function(NamedTuple):
    name: str
    start: int
    size: int
    file: str  # known only if the function is static


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[ELFFile]:
    try:
        with path.open("rb") as file:
            yield ELFFile(file)
    except (OSError, ELFError) as error:
        raise QrigError(f"cannot read {path} as an ELF file: {error}") from error


def _is_writable(section: Section) -> bool:
    return bool(section["sh_flags"] & SH_FLAGS.SHF_WRITE) and not section.name.startswith(
        _FLASH_ONLY
    )


def variable_bytes(path: Path) -> int:
    """The static variables, without the padding between them."""
    with _opened(path) as elf:
        writable = {index for index, each in enumerate(elf.iter_sections()) if _is_writable(each)}
        tables = (
            each for each in elf.iter_sections("SHT_SYMTAB") if isinstance(each, SymbolTableSection)
        )
        found = {
            symbol["st_value"]: symbol["st_size"]
            for table in tables
            for symbol in table.iter_symbols()
            if symbol["st_info"]["type"] == "STT_OBJECT" and symbol["st_size"]
            if symbol["st_shndx"] in writable
        }
    return sum(found.values())


def sizes(path: Path) -> Sizes:
    """Flash holds code, constants and initial data. RAM is what is static, stacks included."""
    flash = ram = 0
    with _opened(path) as elf:
        for section in elf.iter_sections():
            flags, name = section["sh_flags"], section.name
            if not flags & SH_FLAGS.SHF_ALLOC or any(word in name for word in _PLACEHOLDERS):
                continue
            if section["sh_type"] != "SHT_NOBITS":
                flash += section["sh_size"]
            if name.startswith(_RAM_CODE) or _is_writable(section):
                ram += section["sh_size"]
    return Sizes(flash, ram)


def code_digest(path: Path) -> str:
    """Of all that is loaded but the image's label, and the linker's own notes."""
    digest = hashlib.sha256()
    with _opened(path) as elf:
        for section in elf.iter_sections():
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_type"] != "SHT_NOTE":
                digest.update(f"{section.name} {section['sh_size']}".encode())
                if section["sh_type"] != "SHT_NOBITS":
                    digest.update(without_label(section.data()))
    return digest.hexdigest()


def compiler(path: Path) -> str:
    with _opened(path) as elf:
        comment = elf.get_section_by_name(".comment")
        said: bytes = comment.data() if comment else b""
    return said.strip(b"\0").partition(b"\0")[0].decode(errors="replace") or "unknown"


def is_xtensa(path: Path) -> bool:
    with _opened(path) as elf:
        return bool(elf["e_machine"] == "EM_XTENSA")


def functions(path: Path) -> list[Function]:
    found, file = [], ""
    with _opened(path) as elf:
        table = elf.get_section_by_name(".symtab")
        for symbol in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
            kind, is_static = symbol["st_info"]["type"], symbol["st_info"]["bind"] == "STB_LOCAL"
            if kind == "STT_FILE":
                file = symbol.name
            elif kind == "STT_FUNC":
                start, size = symbol["st_value"], symbol["st_size"]
                found.append(Function(symbol.name, start, size, file if is_static else ""))
    return found


def addresses(path: Path, names: Iterable[str]) -> dict[str, int]:
    """Leaves out the symbols that the file lacks."""
    with _opened(path) as elf:
        table = elf.get_section_by_name(".symtab")
        if not isinstance(table, SymbolTableSection):
            return {}
        found = ((name, table.get_symbol_by_name(name)) for name in names)
        return {name: symbols[0]["st_value"] for name, symbols in found if symbols}


def functions_at(path: Path, addresses: Iterable[int]) -> dict[int, str]:
    """Leaves out the addresses that are in no function."""
    wanted = set(addresses)
    return {
        at: each.name
        for each in functions(path)
        for at in wanted
        if 0 <= at - each.start < each.size
    }


def heap_of(image: Path) -> int | None:
    """Where a port has the linker lay the heap out, between these two symbols."""
    ends = addresses(image, ("qr_heap_start", "qr_heap_end"))
    return ends["qr_heap_end"] - ends["qr_heap_start"] if ends else None
