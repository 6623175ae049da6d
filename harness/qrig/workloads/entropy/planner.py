"""The entropy client's keys in a campaign file, and its cells."""

import itertools
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from qrig.campaign.configurations import Configurations
from qrig.campaign.planner import Planner, Whole
from qrig.core import algorithms, files
from qrig.core.cell import Cell
from qrig.core.files import Count, Several
from qrig.core.names import normalize
from qrig.core.networks import Network
from qrig.core.trial import Trial
from qrig.device.target import Target
from qrig.workloads.entropy import network_checks, sessions, trials
from qrig.workloads.entropy.rig_settings import ServerSettings

DEFAULT_MTU = 1400
LEAST_RETRY_MS = 200  # as in the client's retry.c
Size = Annotated[Count, Field(ge=16, le=256)]


class Matrix(Configurations):
    path: Several[Annotated[str, files.one_of(("direct", "mixed"), "path")]] | None = None
    session: Several[Annotated[str, AfterValidator(sessions.session_name)]] = (sessions.FULL,)
    cipher: Several[Annotated[str, AfterValidator(sessions.cipher_name)]] | None = None
    network: Several[files.Text] | None = None


class EntropyPlanner(Planner):
    request_size: Size = 32
    pool_sizes: Several[Size] = (16, 32, 64, 128, 256)
    # The largest DTLS datagram. Below 576 bytes even a first hello would need fragments.
    mtu: Annotated[Count, Field(ge=576, le=DEFAULT_MTU)] = DEFAULT_MTU
    # Within 100 ms of its last, the server ignores a request for a repeat.
    least_retry_ms: Annotated[Count, Field(ge=110, le=60_000)] = LEAST_RETRY_MS
    networks: Annotated[
        dict[Annotated[str, AfterValidator(network_checks.own_name)], Network],
        Field(max_length=network_checks.MOST_NETWORKS),
    ] = Field(default_factory=dict)
    pcap: bool = False
    matrix: Matrix = Matrix()

    rig_tables = {"server": (ServerSettings, ServerSettings())}  # noqa: RUF012

    @property
    def chosen_networks(self) -> dict[str, Network | None]:
        """None for the path with no relay."""
        return network_checks.resolve(self.matrix.network, self.networks)

    def check_unused(self) -> None:
        if not any(self.chosen_networks.values()) and self.pcap:
            raise ValueError(
                "pcap: it is the relay that captures. List a network under [matrix]. An empty "
                "[networks.NAME] is a relay that changes nothing."
            )

    def check(self, campaign: Whole) -> None:
        for sig in self.matrix.sig:
            if sig not in (*algorithms.SIGNATURES, *campaign.taken_by_others(self, "sig")):
                raise ValueError(
                    f"matrix.sig: {sig!r} is only for the hybrid trial. The choices are: "
                    f"{', '.join(algorithms.SIGNATURES)}."
                )
        networks = self.chosen_networks
        for name, base in campaign.chosen_profiles.items():
            if base and normalize(name) in map(normalize, networks):
                raise ValueError(f"{name!r} names both a profile and a network. Rename one.")
        for name, network in networks.items():
            if network:
                network_checks.check_time(name, network, campaign.timeout_s)
        self.check_unused()

    def combinations(self, trial: Trial) -> Iterator[dict[str, Any]]:
        if not trials.uses_server(trial):
            yield from ({"op": op, "size": n} for op in trials.POOL_OPS for n in self.pool_sizes)
            return
        matrix = self.matrix
        networks = [name if network else None for name, network in self.chosen_networks.items()]
        for configuration, path, network in itertools.product(
            matrix.configurations(), matrix.path or [None], networks
        ):
            values = configuration | {"size": self.request_size, "path": path, "network": network}
            if "sig" not in values:
                yield values
                continue
            for session, cipher in itertools.product(matrix.session, matrix.cipher or [None]):
                yield values | {"session": session, "cipher": cipher}

    def exclusion(self, cell: Cell, target: Target[Any]) -> str | None:
        if cell.sig and cell.sig not in algorithms.SIGNATURES:
            return f"{cell.sig} is only for the hybrid trial"
        return sessions.exclusion(cell.built_as, cell.verify, cell.session, cell.cipher)

    def session_of(self, cell: Cell) -> tuple[str, str]:
        if not trials.uses_server(cell.kind):
            return super().session_of(cell)
        name = "/".join([cell.configuration, *cell.departures.values()])
        # The digit starts the size, which keeps a board of the same name, and any other session,
        # from matching.
        return f"{name}/{cell.profile}", f"{name}/[0-9]*/{cell.profile}"
