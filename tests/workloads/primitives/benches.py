"""Primitives images, driven by hand or by a campaign."""

import contextlib
import functools
import tempfile

from qrig.core.contents import ImageContents
from qrig.device.agent import Agent
from qrig.device.target import targets
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.primitives.sampler.bench import Bench, History
from support import lab
from support.board import any_board


def image_of(target, implementation, algorithm="ml-kem-512", profile="fast"):
    contents = ImageContents(profile, application=primitives.application(implementation, algorithm))
    return any_board(target).firmware(contents)


@contextlib.contextmanager
def agent_of(target, implementation, algorithm, *, heap=None, profile="fast"):
    image, kind = image_of(target, implementation, algorithm, profile), targets()[target]
    with tempfile.TemporaryFile("a+b", buffering=0) as log:
        with contextlib.closing(
            kind.boot(image.build(), heap or kind.default_heap, log)
        ) as console:
            agent = Agent(console, log)
            agent.start(image.build_id)
            yield agent
        log.seek(0)
        said = [line for line in log if not line.startswith((b"< @", b"> @"))]
        assert not said, b"".join(said).decode(errors="replace")


def chosen(agent, implementation, algorithm):
    bench = Bench(agent, algorithm, implementation, History(), 300)
    bench.choose()
    return bench


@contextlib.contextmanager
def bench_of(target, implementation, algorithm, **options):
    with agent_of(target, implementation, algorithm, **options) as agent:
        yield chosen(agent, implementation, algorithm)


measured = functools.partial(lab.measured, trials="primitive")
