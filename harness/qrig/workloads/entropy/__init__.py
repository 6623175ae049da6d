"""Entropy as a service: the client's handshakes, requests and pool, and the server."""

from pathlib import Path

from qrig.core.cell import Cell
from qrig.core.configuration import PLAIN
from qrig.core.contents import ImageContents
from qrig.core.workload import Command, Workload
from qrig.workloads.entropy import trials


def _contents(cell: Cell, per_config: bool) -> ImageContents:
    """Verification is chosen at run time, and the pool needs no more than plain CoAP has."""
    # Late, since every command loads this module and the algorithms need `cryptography`.
    from qrig.workloads.entropy import deployments

    extras = deployments.extras(cell, per_config=per_config)
    if per_config:
        return ImageContents(cell.profile, cell.kex or PLAIN, cell.sig, extras=extras)
    return ImageContents(cell.profile, extras=extras)


WORKLOAD = Workload(
    name="entropy",
    trials=(trials.HANDSHAKE, trials.REQUEST, trials.POOL, trials.REFILL, trials.KEY_AHEAD),
    planner=f"{__name__}.planner:EntropyPlanner",
    firmware=f"{__name__}.firmware:application",
    runner=f"{__name__}.sampler.runner:EntropyRunner",
    report=f"{__name__}.report.sections:sections",
    description=f"{__name__}.report.description:EntropyDescription",
    contents=_contents,
    campaigns=Path(__file__).with_name("campaigns"),
    commands={
        "serve": Command(
            f"{__name__}.commands.serve:serve", "Run the entropy server until Ctrl-C or SIGTERM."
        ),
        "fetch": Command(
            f"{__name__}.commands.fetch:fetch",
            "Get verified entropy from a server, over post-quantum DTLS.",
        ),
        "sdk": Command(f"{__name__}.commands.sdk:sdk", "Install the C client for Linux."),
        "choose": Command(
            f"{__name__}.commands.choose:choose",
            "Rank a run's configurations that meet a product's limits, by their cost a day.",
        ),
        "pki": Command(
            f"{__name__}.commands.pki:app",
            "Make, renew and revoke the server's and clients' certificates.",
        ),
        "provider": Command(
            f"{__name__}.commands.provider:provider",
            "Build the OpenSSL 3 RAND provider, and print an openssl.cnf that uses it.",
        ),
    },
)
