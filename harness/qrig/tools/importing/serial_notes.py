"""What a reader of the figures should know about a serial log."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from qrig.tools.importing.serial_boots import HANDSHAKE, POOL_OPS, Boot, Log, Test
from qrig.tools.importing.serial_lines import Message
from qrig.tools.importing.source import listed, quoted


def _lines(messages: list[Message]) -> str:
    first, *others = sorted(messages)
    rest = f", and line{'s' * (len(others) > 1)} {listed([other.line for other in others])}"
    return f"line {first.line} ({quoted(first.text)}){rest if others else ''}"


def _count_problems(boot: Boot) -> Iterator[str]:
    numbers: dict[Test, list[int]] = defaultdict(list)
    handshakes: Counter[str] = Counter()
    for attempt in boot.attempts:
        if attempt.iteration is not None:
            numbers[attempt.test].append(attempt.iteration)
            if attempt.test.name == HANDSHAKE:
                handshakes["handshake_ok" if attempt.status == "ok" else "handshake_fail"] += 1
    for test, found in numbers.items():
        key = "bench_iterations" if test.name in POOL_OPS else "full_cycle_iterations"
        if missing := max(found) + 1 - len(set(found)):
            yield f"{test} lacks {missing} of iterations 0 to {max(found)}"
        elif found != list(range(len(found))):
            yield f"{test} has iterations twice or out of order"
        elif boot.is_finished and boot.facts.get(key, str(len(found))) != str(len(found)):
            yield f"{key} is {boot.facts[key]}, but {test} has {len(found)}"
    for key in ("handshake_ok", "handshake_fail"):
        if boot.facts.get(key, str(handshakes[key])) != str(handshakes[key]):
            yield f"{key} is {boot.facts[key]}, but the log has {handshakes[key]}"


def log_notes(log: Log) -> Iterator[str]:
    attempts = [attempt for boot in log.boots for attempt in boot.attempts]
    unnumbered = [attempt.message for attempt in attempts if attempt.iteration is None]
    for what, messages in (
        ("Left out as cut short or garbled", log.damaged),
        ("Left out as a copy of the line before", log.repeated),
        ("Left out as a test that qrig does not know", log.unknown),
        ("An error outside any iteration counts as one failed sample", unnumbered),
        ("The firmware warned", log.warnings),
    ):
        if messages:
            yield f"{what}: {_lines(messages)}."
    measured = [boot for boot in log.boots if boot.attempts]
    if ends := [boot.last.line for boot in log.boots if boot.last and boot.is_broken_off]:
        yield (
            f"[BENCH_END] is missing after line {listed(ends)}: the board restarted or the log "
            "stops. The attempt under way there is not recorded."
        )
    for boot in measured:
        if problems := list(_count_problems(boot)):
            first = boot.attempts[0].message.line
            yield f"In the boot whose samples start at line {first}, {listed(problems, '; ')}."
