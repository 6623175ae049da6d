"""Loads the server on loopback. Exits with 1 if it misses a target."""

import argparse
import logging
import sys
import tempfile
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from benchmarks.load import example_builds, handshakes, hellos, memory, report, servers, usage
from benchmarks.load.generator import CIPHER, Algorithms, Generator
from qrig.build import tools
from qrig.core.errors import InputError, QrigError
from qrig.services.pki import open_or_create
from qrig.workloads.entropy.firmware import server_image

SESSIONS, HELLOS = 1000, 20_000
HEADLINE = Algorithms("ml-kem-512", "ml-dsa-44")
CHOICES = (HEADLINE, Algorithms("x25519-ml-kem-768", "ml-dsa-65"), Algorithms("p256", "ecdsa-p256"))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="nox -s load --", description=__doc__)
    parser.add_argument("--waves", type=int, default=10, help="of opening every session")
    parser.add_argument("--repeats", type=int, default=8, help="of each handshake measurement")
    parser.add_argument("--seconds", type=float, default=3, help="for each wave and each repeat")
    options = parser.parse_args()
    if min(options.waves, options.repeats) < 2 or not 1 <= options.seconds <= 3600:
        parser.error("it takes at least 2 waves and 2 repeats, of 1 to 3600 seconds")
    return options


def _hold_sessions(
    generator: Generator, start: handshakes.Starter, options: argparse.Namespace
) -> list[str]:
    print(f"\n{SESSIONS:,} sessions of {HEADLINE}, held for {options.seconds:g} s a wave\n")
    with start(HEADLINE) as target:
        idle_kib = usage.resident_kib(target.pid)
        waves = [
            memory.run_wave(generator, target, HEADLINE, SESSIONS, options.seconds)
            for _ in range(options.waves)
        ]
    print(report.waves_table(waves))
    if all(wave.held_kib for wave in waves):
        print(f"\nResident: {idle_kib:,} KiB at the start. Growth: {memory.growth(waves):.2%}")
    return memory.faults(waves, SESSIONS)


def _leave_hellos(generator: Generator, start: handshakes.Starter) -> list[str]:
    with start(HEADLINE) as target:
        after = hellos.leave_unanswered(generator, target, HEADLINE, HELLOS)
    print(
        f"\nAfter {HELLOS:,} hellos with no second one, a client took {after.seconds:.3f} s. "
        f"Resident memory grew by {after.grown_kib:,} KiB"
    )
    return after.faults()


def _compare_handshakes(
    generator: Generator, starters: Mapping[str, handshakes.Starter], options: argparse.Namespace
) -> list[str]:
    print(
        f"\nHandshakes per server CPU second with {CIPHER}: "
        f"means of {options.repeats} repeats of {options.seconds:g} s, and 95% intervals\n",
        flush=True,
    )
    began, others = time.monotonic(), usage.others_cpu_seconds()
    samples = handshakes.measure(generator, starters, CHOICES, options.repeats, options.seconds)
    cores = (usage.others_cpu_seconds() - others) / (time.monotonic() - began)
    print(report.rates_table(samples, CHOICES))
    print(
        f"\nHandshakes: {sum(each.handshakes for each in samples):,}. "
        f"Resent: {sum(each.retransmissions for each in samples)}. "
        f"Other work meanwhile: {max(0, cores):.2f} cores"
    )
    return report.missed_ratios(samples, CHOICES)


def _benchmark(options: argparse.Namespace) -> list[str]:
    image = server_image()
    if image.sanitized:
        raise InputError("unset QRIG_SANITIZE: sanitizers would spoil every figure.")
    tools.require(tools.ALWAYS_NEEDED)
    program = image.build()
    default, equal = example_builds.with_default_options(), example_builds.with_equal_options()
    print(f"Server {image.build_id}; {image.compiler_version}; {usage.processor()}")
    with tempfile.TemporaryDirectory() as folder:
        pki = open_or_create(Path(folder))
        generator = Generator(program.with_name("qrig-load"), pki)
        starters: dict[str, handshakes.Starter] = {
            report.OURS: partial(servers.ours, program, pki),
            report.DEFAULT: partial(servers.example, default, pki),
            report.EQUAL: partial(servers.example, equal, pki, in_memory=True),
        }
        return [
            *_hold_sessions(generator, starters[report.OURS], options),
            *_leave_hellos(generator, starters[report.OURS]),
            *_compare_handshakes(generator, starters, options),
        ]


def main() -> int:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        missed = _benchmark(_options())
    except QrigError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    print("", *([f"MISSED: {miss}" for miss in missed] or ["Every target is met."]), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
