"""The serial log of the original QEaaS benchmark firmware."""

import re
from collections import Counter, defaultdict

from qrig.core.cell import Cell
from qrig.core.configuration import PLAIN
from qrig.core.names import file_name
from qrig.core.profiles import ORIGINAL
from qrig.store.samples import Sample
from qrig.tools.importing.algorithm_names import kex_name, sig_name
from qrig.tools.importing.serial_boots import HANDSHAKE, POOL_OPS, Attempt, Boot, Log, Test
from qrig.tools.importing.serial_lines import messages, text_of
from qrig.tools.importing.serial_notes import log_notes
from qrig.tools.importing.source import NOT_STATED, Samples, Source, first_response_board

FORMAT = "qeaas-log"
KIND = "QEaaS serial log"
MEANING = (
    "The original QEaaS firmware on Zephyr, timed by the board's own clock. A handshake runs from "
    "creating the session to the first response, and any reply with a payload counts as valid. "
    "An extraction from the pool may include a top-up from the hardware generator."
)
# No server and no heap bears on the pool.
Configuration = tuple[str | None, str | None, bool | None]  # kex, sig and verify
_POOL_CONDITIONS = ("zephyr",)
_CONDITIONS = (*_POOL_CONDITIONS, "coap_uri", "proxy_backend", "heap_pool_size")
_BYTES_ASKED = re.compile(r"/random_number/(\d{1,4})$")


def _configuration(facts: dict[str, str]) -> Configuration:
    # A plain build names algorithms too, so they mean nothing until the transport is known.
    transport = facts.get("transport") or facts.get("coap_uri", "").partition(":")[0]
    if transport.lower() != "coaps":
        return PLAIN if transport.lower() == "coap" else None, None, None
    kex = kex_name(facts.get("key_exchange") or facts.get("pqc_kem") or PLAIN)
    sig = sig_name(facts["signature"]) if facts.get("signature") else None
    verify = {"enabled": True, "disabled": False}.get(facts.get("cert_verify", "").lower())
    return None if kex == PLAIN else kex, sig, verify


def _board(source: Source, boot: Boot) -> str:
    """Adds the boot's board to the source, and returns its name."""
    facts, configuration = boot.facts, _configuration(boot.facts)
    name = facts.get("board")
    is_unlabelled = (
        configuration[0] != PLAIN
        and None in configuration
        and any(attempt.test.name not in POOL_OPS for attempt in boot.attempts)
    )
    if is_unlabelled or not name:
        source.notes.append(
            f"The boot whose samples start at line {boot.attempts[0].message.line} does not state "
            "all of board, transport, key_exchange, signature and cert_verify. What is unknown is "
            "left empty. To label it, restore its [BENCH_META] lines."
        )
    if not name or (is_unlabelled and configuration[0] is None):
        # Unknown configurations of two logs must not fall into one cell.
        name = f"{name or 'unknown'}-{file_name(source.path.stem)}"
    stated = facts.get("heap_pool_size", "")
    heap = int(stated) if re.fullmatch(r"[0-9]{1,12}", stated) else None
    record = first_response_board("zephyr", MEANING, facts.get("board") or NOT_STATED, heap)
    if source.boards.setdefault(name, record).heap != heap:
        source.boards[name].heap = None
    return name


def _cell(board: str, facts: dict[str, str], test: Test) -> Cell:
    if test.name in POOL_OPS:
        op = POOL_OPS[test.name]
        return Cell(
            board=board, target="zephyr", trial="pool", profile=ORIGINAL, op=op, size=test.size
        )
    kex, sig, verify = _configuration(facts)
    asked = _BYTES_ASKED.search(facts.get("proxy_backend", ""))
    return Cell(
        board=board,
        target="zephyr",
        trial="handshake" if test.name == HANDSHAKE else "request",
        kex=kex,
        sig=sig,
        verify=verify,
        profile=ORIGINAL,
        size=int(asked[1]) if asked else None,
    )


def _outcome(attempt: Attempt) -> Sample:
    if attempt.status != "ok":
        return {"status": attempt.status, "error": attempt.message.text}
    column = "first_response_time_us" if attempt.test.name == HANDSHAKE else "time_us"
    return {"status": "ok", column: attempt.microseconds}


def _facts(boots: list[Boot]) -> dict[str, str]:
    """Where boots differ, each value is given once."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for boot in boots:
        for key, value in boot.facts.items():
            values[key][value] = None
    return {key: ", ".join(found) for key, found in values.items()}


def read(source: Source) -> Samples:
    log = Log(list(messages(text_of(source))))
    boots = [boot for boot in log.boots if boot.attempts]
    source.facts = _facts(boots)
    source.notes += log_notes(log)
    blocks: Counter[Cell] = Counter()
    following: Counter[Cell] = Counter()
    for number, boot in enumerate(boots, 1):
        board, first = _board(source, boot), following.copy()
        tests = {attempt.test for attempt in boot.attempts}
        cells = {test: _cell(board, boot.facts, test) for test in tests}
        for cell in cells.values():
            keys = _POOL_CONDITIONS if cell.trial == "pool" else _CONDITIONS
            source.note_conditions(cell, boot.facts, keys)
        for attempt in boot.attempts:
            cell = cells[attempt.test]
            iteration = max(following[cell], first[cell] + (attempt.iteration or 0))
            following[cell] = iteration + 1
            place = {"boot": number, "block": blocks[cell], "iteration": iteration}
            yield cell, {**cell.columns(), **place, **_outcome(attempt), "imported_from": FORMAT}
        blocks.update(cells.values())
