"""The hybrid trial's keys in a campaign file, and its cells."""

import itertools
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from qrig.campaign.configurations import Configurations
from qrig.campaign.planner import Planner
from qrig.core import files
from qrig.core.algorithms import KEY_EXCHANGES, TLS_SIGNATURES
from qrig.core.cell import Cell
from qrig.core.configuration import PLAIN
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

    def exclusion(self, cell: Cell, target: Target[Any]) -> str | None:
        if not target.capabilities.runs_linux or cell.profile != FAST or cell.verify is False:
            return "the hybrid trial is for Linux boards, the fast profile and verify = true"
        if cell.kex == PLAIN or cell.sig is None:
            return "the hybrid trial has no plain session"
        is_post_quantum = KEY_EXCHANGES[cell.kex].post_quantum
        if is_post_quantum != TLS_SIGNATURES[cell.sig].post_quantum:
            return (
                "in the hybrid trial, key exchange and signature are both classical or neither is"
            )
        if is_post_quantum and cell.tls != "1.3":
            return "post-quantum sessions need TLS 1.3"
        if cell.sig == "ed25519" and cell.tls != "1.3":
            return "Ed25519 is measured in TLS 1.3 only"
        if cell.combiner != dimensions.NO_COMBINER and not is_post_quantum:
            return "a QKD key is combined only with a post-quantum session"
        return None
