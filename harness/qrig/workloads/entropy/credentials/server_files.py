"""The files that a rig's [server] names, read and checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.core.algorithms import CA_SIGNATURES, SIGNATURES
from qrig.core.errors import InputError
from qrig.services import certificates
from qrig.services.pki import as_pem, read_certificates
from qrig.workloads.entropy.credentials import chains, psks
from qrig.workloads.entropy.credentials.chains import Chain
from qrig.workloads.entropy.credentials.psks import Psk
from qrig.workloads.entropy.rig_settings import SIG_PLACEHOLDER, ServerSettings

# What the agent has room for. See targets/entropy/trials.
_LARGEST_CA, _LARGEST_SLH_DSA_CA, _LARGEST_CLIENT_CHAIN = 8192, 31_744, 12_288


def as_der(*found: x509.Certificate) -> bytes:
    return b"".join(each.public_bytes(Encoding.DER) for each in found)


def _check_room(key: str, der: bytes, room: int) -> None:
    if len(der) > room:
        raise InputError(f"server.{key}: a board has room for {room:,} bytes, not {len(der):,}.")


def _read(path: str | None, key: str) -> list[x509.Certificate]:
    return read_certificates(Path(path), f"server.{key}") if path else []


def _server_chains(settings: ServerSettings) -> Iterator[Chain]:
    for place, path in enumerate(settings.chain or ()):
        key = Path(settings.key[place]) if settings.key else None
        yield chains.read_chain(Path(path), key, ("server.chain", "server.key"))


@dataclass(frozen=True)
class ServerFiles:
    settings: ServerSettings
    chains: dict[str, Chain]  # by signature
    cas: Sequence[x509.Certificate]
    pinnable: Sequence[x509.Certificate]
    client: Chain | None
    client_cas: Sequence[x509.Certificate]
    psk: Psk | None

    def name_for(self, sig: str) -> str:
        """The one that a board checks."""
        settings, chain = self.settings, self.chains.get(sig)
        name = (settings.name or settings.elsewhere or "").replace(SIG_PLACEHOLDER, sig)
        if chain is None:
            return name
        held = [*chain.hosts, *chains.common_names(chain.own)]
        name = name or next(iter(held), "").replace("*", "qrig")
        if not chain.is_for(name):
            raise InputError(
                f"server.name: the {sig} certificate is not for {name!r}. Its names are: "
                f"{', '.join(map(repr, dict.fromkeys(held))) or 'none'}."
            )
        return name

    def _only_ca_for(self, sig: str) -> x509.Certificate:
        fitting = [ca for ca in self.cas if certificates.signature_of(ca) == sig]
        if len(self.cas) > 1 and len(fitting) != 1:
            raise InputError(
                f"server.ca: {self.settings.ca} has {len(self.cas)} certificates, and "
                f"{len(fitting)} of them have {sig} keys. Keep one for each signature."
            )
        return (fitting or self.cas)[0]

    def ca_for(self, sig: str, ca_sig: str | None) -> bytes:
        """As DER. A board trusts one CA."""
        signers = (ca_sig or sig).split(",")
        try:
            if sig in self.chains:
                ca = self.chains[sig].anchor(self.cas)
            elif self.cas:
                ca = self._only_ca_for(signers[-1])
            else:
                raise ValueError("verifying needs the running server's CA certificate file.")
        except ValueError as error:
            raise InputError(f"server.ca: {error}") from None
        if (kind := certificates.signature_of(ca)) is None:
            raise InputError(
                f"server.ca: {chains.called(ca.subject)} has a key that no board can check, such "
                f"as RSA. The choices are: {', '.join(CA_SIGNATURES)}."
            )
        if kind not in (*SIGNATURES, *signers):
            raise InputError(
                f"server.ca: it has a key of {kind}, which an image holds only if a cell needs it. "
                f'Give the server\'s `chain` too, or set ca_sig = "{kind}" under [matrix].'
            )
        room = _LARGEST_SLH_DSA_CA if kind.startswith("slh-dsa") else _LARGEST_CA
        _check_room("ca", der := as_der(ca), room)
        return der

    def pinned_for(self, sig: str) -> x509.Certificate:
        if sig in self.chains:
            return self.chains[sig].own
        if not self.pinnable:
            raise InputError(
                "server.certificate: pinned and known sessions need a file with the running "
                "server's own certificate."
            )
        fitting = [each for each in self.pinnable if certificates.signature_of(each) == sig]
        if len(fitting) > 1:
            fitting = [each for each in fitting if not certificates.is_ca(each)]
        if len(fitting) != 1:
            raise InputError(
                f"server.certificate: {self.settings.certificate} has {len(fitting)} server "
                f"certificates with {sig} keys. Give one for each signature that is pinned."
            )
        return fitting[0]

    def client_anchor(self) -> x509.Certificate:
        """What the run's own server must trust."""
        assert self.client
        try:
            return self.client.anchor(self.client_cas)
        except ValueError as error:
            raise InputError(f"server.client_ca: {error}") from None

    @property
    def public(self) -> dict[str, bytes]:
        """By the name of its file in a run folder. These are written anew, and so hold no key."""
        found = {f"chain-{sig}": chain.certificates for sig, chain in self.chains.items()}
        others = {"ca": self.cas, "certificate": self.pinnable, "client-ca": self.client_cas}
        others["client-chain"] = self.client.certificates if self.client else ()
        return {f"{name}.pem": as_pem(*each) for name, each in (found | others).items() if each}


def read_server_files(settings: ServerSettings) -> ServerFiles:
    by_sig: dict[str, Chain] = {}
    for chain in _server_chains(settings):
        if chain.sig not in SIGNATURES:
            raise InputError(
                f"server.chain: a board takes {chain.sig} from a CA, not from a server."
            )
        if by_sig.setdefault(chain.sig, chain) is not chain:
            raise InputError(
                f"server.chain: two have {chain.sig} keys. Keep one for each signature."
            )
    client = None
    if settings.client_chain and settings.client_key:
        what = "server.client_chain", "server.client_key"
        client = chains.read_chain(
            Path(settings.client_chain), Path(settings.client_key), what, chains.CLIENT
        )
        _check_room("client_chain", as_der(*client.certificates), _LARGEST_CLIENT_CHAIN)
        if client.sig not in SIGNATURES:
            raise InputError(f"server.client_chain: a board cannot sign with {client.sig}.")
    return ServerFiles(
        settings,
        by_sig,
        _read(settings.ca, "ca"),
        _read(settings.certificate, "certificate"),
        client,
        _read(settings.client_ca, "client_ca"),
        psks.read_psks(Path(settings.psk), "server.psk")[0] if settings.psk else None,
    )
