"""Handshakes per second of the server's CPU time."""

import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from benchmarks.load import usage
from benchmarks.load.generator import Algorithms, Generator, Target
from qrig.core.errors import QrigError
from qrig.stats.errors import Clusters
from qrig.stats.estimates import Estimate

Starter = Callable[[Algorithms], AbstractContextManager[Target]]

CLIENTS = 16
_WARM_UP_SECONDS = 0.3


@dataclass(frozen=True)
class Sample:
    server: str
    algorithms: Algorithms
    repeat: int
    handshakes: int
    retransmissions: int
    cpu_seconds: float


def _sample(
    generator: Generator,
    server: str,
    start: Starter,
    algorithms: Algorithms,
    repeat: int,
    seconds: float,
) -> Sample:
    with start(algorithms) as target:
        warm_up = generator.run(target, algorithms, CLIENTS, _WARM_UP_SECONDS, churn=True)
        before = usage.cpu_seconds(target.pid)
        tally = generator.run(target, algorithms, CLIENTS, seconds, churn=True)
        used = usage.cpu_seconds(target.pid) - before
    # A failed handshake costs time and counts for nothing, which would flatter the other servers.
    if error := warm_up.first_error or tally.first_error:
        raise QrigError(f"{server} failed a session with {algorithms}: {error}")
    return Sample(server, algorithms, repeat, tally.handshakes, tally.retransmissions, used)


def measure(
    generator: Generator,
    servers: Mapping[str, Starter],
    choices: Sequence[Algorithms],
    repeats: int,
    seconds: float,
) -> list[Sample]:
    """The servers take turns in shuffled order, so that a slow spell falls on all of them."""
    chance = random.Random(0)
    return [
        _sample(generator, server, servers[server], algorithms, repeat, seconds)
        for repeat in range(repeats)
        for algorithms in choices
        for server in chance.sample(list(servers), len(servers))
    ]


def rate(samples: Sequence[Sample], server: str, algorithms: Algorithms) -> Estimate:
    chosen = [each for each in samples if (each.server, each.algorithms) == (server, algorithms)]
    rates = np.array([each.handshakes / each.cpu_seconds for each in chosen])
    return Estimate(rates, Clusters.of(np.array([each.repeat for each in chosen])))
