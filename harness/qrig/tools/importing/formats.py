"""Telling a file's format from its content."""

from pathlib import Path

from qrig.core.errors import InputError
from qrig.tools.importing import own_export, pqc_bench, serial_log
from qrig.tools.importing.serial_lines import is_log
from qrig.tools.importing.sheet import find_sheet
from qrig.tools.importing.source import Samples, Source


def _recognise(source: Source) -> tuple[str, Samples]:
    if not source.data:
        raise source.refusal("the file is empty. Save or export it again.")
    # Tables first, because one may quote a log.
    for module in (own_export, pqc_bench):
        if sheet := find_sheet(source, module.is_header):
            return module.KIND, module.read(sheet)
    if is_log(source):
        return serial_log.KIND, serial_log.read(source)
    if source.data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise source.refusal("this is a workbook or an archive. Save it as CSV, or unpack it.")
    raise source.refusal(
        "the format is not recognised. Give a serial log with [BENCH] lines, a libcoap-pqc-bench "
        "CSV with duration and cpu_cycles in its header, or what `qrig export` writes."
    )


def open_source(path: Path) -> Source:
    try:
        if path.is_char_device():
            raise InputError(f"{path} is a device. Save its output to a file, and import that.")
        source = Source(path, path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a log or CSV.") from error
    source.kind, source.samples = _recognise(source)
    return source
