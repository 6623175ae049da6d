"""Primitives images, driven by hand or by a campaign."""

import contextlib
import tempfile

import qrig
from qrig.core.contents import Contents
from qrig.device.agent import Agent
from qrig.device.target import targets
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.primitives.sampler.bench import Bench, History
from support.board import any_board
from support.lab import outcome_of, toml


def image_of(target, implementation, algorithm="ml-kem-512", profile="fast"):
    contents = Contents(profile, application=primitives.application(implementation, algorithm))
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


def measured(folder, board, matrix, **campaign):
    """Runs a campaign on one board, which is named `sim`."""
    settings = {"trials": "primitive", "iterations": 4, "boots": 2, "matrix": matrix} | campaign
    (folder / "campaign.toml").write_text(toml(settings))
    (folder / "rig.toml").write_text(toml({"boards": {"sim": board}}))
    run = qrig.run_campaign(folder / "campaign.toml", rig=folder / "rig.toml", out=folder / "run")
    return outcome_of(run)
