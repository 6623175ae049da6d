"""The CSV of libcoap-pqc-bench: a duration for each client, dashes, then statistics."""

import re
import statistics
from collections.abc import Iterator
from decimal import Decimal

from qrig.core.cell import Cell
from qrig.core.configuration import PLAIN
from qrig.core.names import file_name
from qrig.core.profiles import ORIGINAL
from qrig.tools.importing.algorithm_names import kex_name, sig_name
from qrig.tools.importing.numbers import check_amount, reading
from qrig.tools.importing.pqc_bench_name import read_setting
from qrig.tools.importing.sheet import Row, Sheet
from qrig.tools.importing.source import NOT_STATED, Samples, Source, first_response_board, quoted

FORMAT = "libcoap-pqc-bench"
KIND = "libcoap-pqc-bench CSV"
MEANING = (
    "libcoap-pqc-bench's client, a Linux process, timed to the millisecond. The clock starts once "
    "the session is made and its first flight sent, so the client's key generation is left out, "
    "and stops when a GET of the server's time is answered or given up. The tool records no "
    "outcome, so every client counts as valid."
)
_OTHER_COLUMNS = {"cpucycles", "framessent", "bytessent", "totalframes", "totalbytes"}
_SCENARIOS = {"A": "The request is confirmable.", "C": "The request is non-confirmable."}
# A spreadsheet may guard the dashes, or take them for a formula.
_DIVIDER = re.compile(r"['=]?-{3,}|#NAME\?|Err:5\d\d")
_LEAST_MISREAD = 1000


def is_header(keys: set[str]) -> bool:
    return "duration" in keys and not keys.isdisjoint(_OTHER_COLUMNS)


def _board(source: Source) -> tuple[str, str]:
    """Its name and meaning. Settings that no column of a cell tells apart get a board each."""
    facts = source.facts
    if "security" not in facts:
        return f"libcoap-{file_name(source.path.stem)}", MEANING
    parts, sentences = ["libcoap"], [MEANING]
    if "scenario" in facts:
        parts.append(f"scenario-{facts['scenario'].lower()}")
        sentences.append(_SCENARIOS[facts["scenario"]])
    if facts["server"] != "local":
        parts.append("rasp")
        sentences.append("The server is a Raspberry Pi.")
    if "concurrency" in facts:
        parts.append(f"{facts['concurrency']}-{facts['clients']}")
        sentences.append(f"{facts['clients']} clients run at once, and wait for each other.")
    if "client_auth" in facts:
        parts.append("client-auth")
        sentences.append("The client shows a certificate too.")
    if "filtered" in facts:
        parts.append("filtered")
        sentences.append("The tool's filter has taken outliers away.")
    return "-".join(parts), " ".join(sentences)


def _cell(board: str, facts: dict[str, str]) -> Cell:
    kex = kex_name(facts["key_exchange"]) if "key_exchange" in facts else None
    sig = sig_name(facts["certificate"]) if "certificate" in facts else None
    if facts.get("security") == "nosec":
        kex, sig = PLAIN, None
    elif facts.get("security") == "psk":
        sig = "psk"
    return Cell(
        board=board,
        target="host",
        trial="handshake",
        kex=kex,
        sig=sig,
        profile=ORIGINAL,
        network=facts.get("network"),
    )


def _seconds(text: str) -> Decimal:
    # No client waits for a thousand seconds, so either mark is the decimal one.
    number = reading(text, "," if "," in text else ".")
    if number is None:
        raise ValueError("is not a finite number of seconds. Correct it, or delete the row.")
    if number >= _LEAST_MISREAD:
        raise ValueError(
            "is too long for a client: a spreadsheet may have taken its decimal point for a "
            "thousands separator. Import the file as the tool wrote it."
        )
    check_amount(text, number)
    return number


def _durations(sheet: Sheet, rows: list[Row]) -> Iterator[Decimal]:
    source, keys = sheet.source, sheet.keys
    column = keys.index("duration")
    others = [index for index, key in enumerate(keys) if key in _OTHER_COLUMNS]
    shapes = {tuple(bool(row[index].strip()) for index in others): line for line, row in rows}
    if len(shapes) > 1:
        raise source.refusal(
            "the rows above the dashes are not all single clients. An aggregated file has means "
            "and deviations there: import the files in the session's iter_N folders instead.",
            min(line for shape, line in shapes.items() if any(shape)),
        )
    if any(map(any, shapes)):
        source.notes.append("Only the durations are imported, not the columns beside them.")
    for line, row in rows:
        if not any(keys[column + 1 :]):
            sheet.check_last_number(line, row[column])
        try:
            yield _seconds(row[column])
        except ValueError as error:
            raise source.refusal(f"duration {quoted(row[column])} {error}", line) from None


def _statistics_note(sheet: Sheet, rows: list[Row], durations: list[Decimal]) -> str:
    """Takes the rows from the dashes on."""
    if not rows:
        return "The file has no row of dashes and no statistics, so its end may be missing."
    note = (
        f"The rows from line {rows[0][0]} on are the tool's statistics, not samples. Its cycles, "
        "traffic and energy are only there, and are not imported."
    )
    text = rows[1][1][sheet.keys.index("duration")] if len(rows) > 1 else ""
    stated, mean = reading(text, "," if "," in text else "."), statistics.mean(durations)
    # The stated mean may have been rounded.
    if stated is not None and abs(stated - mean) > mean / 100 + Decimal("0.0005"):
        note += f" Its mean duration is {text.strip()} s, but that of the rows is {mean:.4f} s."
    return note


def _setting_notes(facts: dict[str, str], count: int) -> Iterator[str]:
    if "security" not in facts:
        yield (
            "The file's name is not the tool's, so its algorithms and scenario are unknown. In "
            "scenario B the durations would include deliberate waiting."
        )
    elif int(facts["clients"]) != count:
        yield f"The file's name says {facts['clients']} clients, but it has {count} durations."
    if "network" in facts:
        yield f"The network, {facts['network']}, is taken from the folder {facts['session']}."


def read(sheet: Sheet) -> Samples:
    source = sheet.source
    source.facts = read_setting(source)
    rows, column = list(sheet.rows()), sheet.keys.index("duration")
    dividers = [
        index
        for index, (_, row) in enumerate(rows)
        if sum(bool(_DIVIDER.fullmatch(field.strip())) for field in row) > 1
        or row[column].strip().startswith("---")
    ]
    end = dividers[0] if dividers else len(rows)
    if again := [line for line, row in rows if row == sheet.header]:
        raise source.refusal("a second table starts here. Give each as its own file.", again[0])
    if not (durations := list(_durations(sheet, rows[:end]))):
        return
    source.notes.append(_statistics_note(sheet, rows[end:], durations))
    source.notes += _setting_notes(source.facts, len(durations))
    board, meaning = _board(source)
    source.boards[board] = first_response_board("host", meaning, NOT_STATED, None)
    cell = _cell(board, source.facts)
    start = {**cell.columns(), "boot": 1, "block": 0, "status": "ok", "imported_from": FORMAT}
    for iteration, seconds in enumerate(durations):
        microseconds = float(seconds * 1_000_000)
        yield cell, {**start, "iteration": iteration, "first_response_time_us": microseconds}
