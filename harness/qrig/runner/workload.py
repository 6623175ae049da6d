"""One run's use of a workload: what it needs on this machine, and who takes its samples."""

import contextlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from qrig.build.application import Application, application_of
from qrig.build.firmware import Firmware
from qrig.build.tools import Tool
from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.core.cell import Cell
from qrig.core.checks import Check
from qrig.core.contents import ImageContents
from qrig.core.errors import QrigError
from qrig.core.workload import workloads
from qrig.runner.sampler import Booted, Sampler
from qrig.store.manifest import Manifest


@dataclass(frozen=True)
class Stage:
    """A run that is about to take samples."""

    cells: Sequence[Cell]  # the workload's that still lack some, on boards that are ready
    seed: int
    logs: Path
    log_stem: Callable[[str], Path]  # of a board's files there


class Runner:
    tools: ClassVar[tuple[Tool, ...]] = ()  # that this machine needs
    # Whether the harness's own work is inside some of its spans.
    times_the_harness: ClassVar[bool] = False

    def __init__(self, campaign: Campaign, rig: Rig, cells: Sequence[Cell]) -> None:
        """Given the workload's own cells."""
        self.campaign, self.rig, self.cells = campaign, rig, cells

    @classmethod
    def diagnose(cls, rig: Rig) -> Iterable[Check]:
        """What `qrig doctor` is to try."""
        return ()

    @classmethod
    def local_images(cls) -> Iterable[Firmware]:
        """Programs for this machine that `qrig build` is to build, whatever the campaign."""
        return ()

    def application(self, contents: ImageContents) -> Application:
        return application_of(contents)

    def firmware(
        self, board: str, contents: ImageContents, application: Application | None = None
    ) -> Firmware:
        recipe = self.campaign.recipes.get(contents.profile)
        application = application or self.application(contents)
        return self.rig.boards[board].firmware(contents, application, recipe)

    def is_users_code(self, contents: ImageContents) -> bool:
        """If so, the image is built before the run has a folder, and is refused if that fails."""
        return contents.profile in self.campaign.recipes or self.application(contents).is_users_code

    def refusal(self, contents: ImageContents, error: QrigError) -> QrigError:
        """For such an image that did not build."""
        return error

    def checks(self) -> Iterable[Callable[[], object]]:
        """Each raises InputError for something that is missing. All are tried before a run."""
        return ()

    def describe(self, manifest: Manifest) -> None:
        """Adds what its figures depend on besides the boards."""

    @contextlib.contextmanager
    def serving(self, stage: Stage) -> Iterator[None]:
        """Keeps running whatever the boards talk to."""
        yield

    def describe_services(self, manifest: Manifest) -> None:
        """Adds what is known only once those have started."""

    def sampler(self, booted: Booted) -> Sampler:
        return Sampler(booted)


def runner_of(workload: str) -> type[Runner]:
    found: type[Runner] = pkgutil.resolve_name(workloads()[workload].runner)
    return found
