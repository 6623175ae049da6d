"""The entropy client's keys in a campaign file, and its cells."""

import itertools
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PrivateAttr

from qrig.campaign.configurations import Configurations
from qrig.campaign.planner import Planner, Whole
from qrig.campaign.rig_file import Rig
from qrig.core import algorithms, files
from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.core.files import Count, Several
from qrig.core.names import normalize
from qrig.core.networks import Network
from qrig.core.trial import Trial
from qrig.device.target import Target
from qrig.workloads.entropy import deployments, network_checks, sessions, trials
from qrig.workloads.entropy.credentials.server_files import ServerFiles, read_server_files
from qrig.workloads.entropy.deployments import NO_CLIENT, SAME, Deployment
from qrig.workloads.entropy.rig_settings import ServerSettings

DEFAULT_MTU = 1400
LEAST_RETRY_MS = 200  # as in the client's retry.c
Size = Annotated[Count, Field(ge=16, le=256)]


class Matrix(Configurations):
    path: Several[Annotated[str, files.one_of(("direct", "mixed"), "path")]] | None = None
    session: Several[Annotated[str, AfterValidator(sessions.session_name)]] = (sessions.FULL,)
    cipher: Several[Annotated[str, AfterValidator(sessions.cipher_name)]] | None = None
    network: Several[files.Text] | None = None
    # Without these, a cell has what the rig's own files have, or else the simplest.
    intermediates: (
        Several[Annotated[Count, Field(ge=0, le=deployments.MOST_INTERMEDIATES)]] | None
    ) = None
    ca_sig: Several[Annotated[files.Text, AfterValidator(deployments.ca_sig_name)]] | None = None
    client_sig: Several[Annotated[str, AfterValidator(deployments.client_sig_name)]] | None = None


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
    _files: ServerFiles = PrivateAttr(default_factory=lambda: read_server_files(ServerSettings()))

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

    def on(self, rig: Rig) -> Self:
        placed = self.model_copy()
        placed._files = read_server_files(rig.table("server", ServerSettings))
        # Cells with no certificate would be left, and the run would seem to have gone well.
        wanted = (each for sig in self.matrix.sig for each in placed._deployments(sig))
        misfits = [placed._misfit(each) for each in wanted]
        if all(misfits) and set(self.matrix.session) != {sessions.PSK}:
            raise InputError(f"the campaign has no cell for the rig's certificates: {misfits[0]}.")
        return placed

    def _deployments(self, sig: str) -> list[Deployment]:
        own, matrix = self._files, self.matrix
        usual = Deployment(sig, None, None) if own.settings.url else Deployment.usual(sig)
        if chain := own.chains.get(sig):
            usual = Deployment(sig, chain.intermediates, chain.ca_sig)
        combinations = itertools.product(
            matrix.intermediates or [usual.intermediates],
            matrix.ca_sig or [usual.ca_sig],
            matrix.client_sig or [own.client.sig if own.client else NO_CLIENT],
        )
        found = (
            Deployment(sig, count, sig if ca == SAME else ca, sig if client == SAME else client)
            for count, ca, client in combinations
        )
        return list(dict.fromkeys(found))

    def _misfit(self, wanted: Deployment) -> str | None:
        """A phrase, if the rig gives certificates and they are others."""
        own = self._files
        held = [(sig, chain.intermediates, chain.ca_sig) for sig, chain in own.chains.items()]
        is_known = wanted.intermediates is None and wanted.sig in own.chains
        if held and wanted[:3] not in held and not is_known:
            words = 'sig = "{}" with intermediates = {} and ca_sig = "{}"'
            return f"server.chain has only {' or '.join(words.format(*each) for each in held)}"
        if own.client and wanted.client_sig not in (NO_CLIENT, own.client.sig):
            return f'server.client_chain has only client_sig = "{own.client.sig}"'
        return None

    def _secured(self, configuration: dict[str, Any]) -> Iterator[dict[str, Any]]:
        for session, cipher in itertools.product(self.matrix.session, self.matrix.cipher or [None]):
            values: dict[str, Any] = configuration | {"session": session, "cipher": cipher}
            if session == sessions.KNOWN:
                clients = dict.fromkeys(d.client_sig for d in self._deployments(values["sig"]))
                yield from (values | {"client_sig": each} for each in clients)
            elif session != sessions.PSK:
                yield from (values | each._asdict() for each in self._deployments(values["sig"]))
            elif self.matrix.paired or values["sig"] == self.matrix.sig[0]:
                yield values | {"sig": None}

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
            yield from self._secured(values) if "sig" in values else [values]

    def exclusion(self, cell: Cell, target: Target[Any]) -> str | None:
        if cell.sig and cell.sig not in algorithms.SIGNATURES:
            return f"{cell.sig} is only for the hybrid trial"
        is_new_session = cell.kind in (trials.HANDSHAKE, trials.KEY_AHEAD) and cell.session not in (
            None,
            sessions.RESUMED,
        )
        if self._files.settings.is_handshake_only and cell.kex and not is_new_session:
            return 'with server.protocol = "dtls" there are no requests, and so no tickets'
        if cell.kind is trials.KEY_AHEAD and (cell.built_as == "paper" or "ml-kem" not in cell.kex):
            return "a key is made ahead only for ML-KEM, and not under paper"
        if cell.session == sessions.RESUMED and deployments.is_mutual(cell):
            return "a client that shows a certificate gets no ticket to resume with"
        return (
            sessions.exclusion(cell.built_as, cell.verify, cell.session, cell.cipher)
            or deployments.exclusion(cell)
            or (self._misfit(Deployment.of(cell)) if cell.sig else None)
        )

    def session_of(self, cell: Cell) -> tuple[str, str]:
        if not trials.uses_server(cell.kind):
            return super().session_of(cell)
        name = cell.full_configuration
        # The digit starts the size, which keeps a board of the same name, and any other session,
        # from matching.
        return f"{name}/{cell.profile}", f"{name}/[0-9]*/{cell.profile}"
