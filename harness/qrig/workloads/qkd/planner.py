"""The hybrid trial's keys in a campaign file, and its cells."""

import itertools
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from qrig.campaign.configurations import Configurations
from qrig.campaign.planner import Planner
from qrig.core import files
from qrig.core.cell import Cell
from qrig.core.files import Count, Several
from qrig.core.profiles import FAST
from qrig.core.trial import Trial
from qrig.device.target import Target
from qrig.workloads.qkd import dimensions
from qrig.workloads.qkd.rig_settings import QkdSettings


class Matrix(Configurations):
    tls: Several[Annotated[str, BeforeValidator(dimensions.tls_version)]] = ("1.3",)
    combiner: Several[Annotated[str, AfterValidator(dimensions.combiner_name)]] = (
        dimensions.COMBINERS
    )
    nodelay: Several[bool] = (True,)


class QkdPlanner(Planner):
    when_no_key: Annotated[str, files.one_of(dimensions.POLICIES, "policy")] = dimensions.FAIL
    wait_for_key_s: Annotated[files.Number, Field(ge=0, le=3600)] = 10
    keys_per_minute: Annotated[Count, Field(ge=1, le=10**9)] = 10_000
    matrix: Matrix = Matrix()

    rig_tables = {"qkd": (QkdSettings | None, None)}  # noqa: RUF012

    def combinations(self, trial: Trial) -> Iterator[dict[str, Any]]:
        matrix = self.matrix
        for nodelay, configuration, tls, combiner in itertools.product(
            matrix.nodelay, matrix.configurations(), matrix.tls, matrix.combiner
        ):
            yield configuration | {"tls": tls, "combiner": combiner, "nodelay": nodelay}

    def why_not(self, cell: Cell, target: Target[Any]) -> str | None:
        if not target.capabilities.runs_linux or cell.profile != FAST or cell.verify is False:
            return "the hybrid trial is for Linux boards, the fast profile and verify = true"
        return dimensions.why_not(cell.kex, cell.sig, cell.tls, cell.combiner)
