"""What a board trusts and presents in each deployment, and what the run's own server does."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial

from cryptography import x509

from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.services import pki
from qrig.workloads.entropy.credentials import issuing
from qrig.workloads.entropy.credentials.chains import Chain
from qrig.workloads.entropy.credentials.server_files import ServerFiles, as_der
from qrig.workloads.entropy.deployments import NO_CLIENT, Deployment
from qrig.workloads.entropy.sessions import KNOWN, PINNED, PSK


@dataclass(frozen=True)
class Client:
    chain: bytes  # DER
    key: bytes = field(repr=False)

    @classmethod
    def of(cls, chain: Chain) -> "Client":
        assert chain.key
        return cls(as_der(*chain.certificates), chain.key.for_a_client())


@dataclass(frozen=True)
class Identity:
    name: str
    ca: bytes | None  # DER
    own: x509.Certificate | None = None  # the server's, for a pin or a known key
    sni: str | None = None  # the name to ask for, if that is another
    client: Client | None = None


Identities = dict[Deployment, list[Identity]]  # each by round


def _by_deployment(cells: Iterable[Cell]) -> dict[Deployment, list[Cell]]:
    found: dict[Deployment, list[Cell]] = {}
    for cell in (cell for cell in cells if cell.sig):
        found.setdefault(Deployment.of(cell), []).append(cell)
    return found


def _from_files(files: ServerFiles, wanted: Deployment, cells: list[Cell]) -> Identity:
    """With only what these cells need, since the files may have no more."""
    sessions = {cell.session for cell in cells if cell.verify}
    return Identity(
        files.name_for(wanted.sig),
        files.ca_for(wanted.sig, wanted.ca_sig) if sessions - {PINNED, KNOWN} else None,
        files.pinned_for(wanted.sig) if sessions & {PINNED, KNOWN} else None,
    )


def check(files: ServerFiles, cells: list[Cell]) -> None:
    """Raises InputError for what these cells need and the files lack. It builds nothing."""
    is_running = bool(files.settings.url)
    if is_running and not files.psk and any(cell.session == PSK for cell in cells):
        raise InputError("server.psk: psk sessions need a file with a key that the server knows.")
    for wanted, own in _by_deployment(cells).items():
        if is_running or files.chains:
            _from_files(files, wanted, own)
        if wanted.is_mutual and is_running and not files.client:
            raise InputError(
                "server.client_chain: client_sig needs a certificate that the running server "
                "trusts, and its `client_key`."
            )
        if wanted.is_mutual and files.client and not is_running:
            files.client_anchor()


def for_running_server(files: ServerFiles, cells: list[Cell]) -> Identities:
    found: Identities = {}
    for wanted, own in _by_deployment(cells).items():
        known = _from_files(files, wanted, own)
        client = Client.of(files.client) if files.client and wanted.is_mutual else None
        found[wanted] = [Identity(known.name, known.ca, known.own, client=client)]
    return found


class OwnIdentities:
    """The server has a name for each deployment and round.

    What checking a certificate costs depends on its key. With new ones for every round, that shows
    in the intervals instead of hiding as a bias of the whole run.
    """

    def __init__(self, files: ServerFiles, cells: list[Cell], rounds: int) -> None:
        self._files = files
        self.for_boards: Identities = {}
        self.chains: dict[str, Chain] = {}
        self.client_cas: dict[str, list[x509.Certificate]] = {}
        self._client = cache(self._new_client)
        # The server needs one certificate even if no cell does.
        by_deployment = _by_deployment(cells) or {Deployment.usual("ecdsa-p256"): []}
        for number, (wanted, own) in enumerate(by_deployment.items()):
            # All are as long as the usual one, since a name's length is part of what is measured.
            domain = pki.DOMAIN if wanted == Deployment.usual(wanted.sig) else f"{number:04x}.test"
            add = partial(self._add, wanted, own)
            self.for_boards[wanted] = [
                add(f"{wanted.sig}.{n:02}.{domain}", n) for n in range(rounds)
            ]

    def _new_client(self, sig: str, _round: int) -> tuple[Client, x509.Certificate]:
        if self._files.client:
            return Client.of(self._files.client), self._files.client_anchor()
        chain, ca = issuing.new_client_chain(sig)
        return Client.of(chain), ca

    def _add(self, wanted: Deployment, cells: list[Cell], name: str, number: int) -> Identity:
        client = None
        if wanted.client_sig != NO_CLIENT:
            client, ca = self._client(wanted.client_sig, number)
            self.client_cas[name] = [ca]
        if chain := self._files.chains.get(wanted.sig):
            known = _from_files(self._files, wanted, cells)
            self.chains[name] = chain
            return Identity(known.name, known.ca, known.own, name, client)
        self.chains[name], root = issuing.new_server_chain(
            name, wanted.sig, wanted.intermediates or 0, wanted.ca_sig or wanted.sig
        )
        return Identity(name, as_der(root), self.chains[name].own, client=client)
