"""Getting bytes from a server: verified and over a post-quantum key exchange, or not at all."""

import ipaddress
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

import pydantic
from cryptography import x509
from pydantic import AfterValidator, Field

from qrig.build import tools
from qrig.core import algorithms, files
from qrig.core.algorithms import CA_SIGNATURES, KEY_EXCHANGES
from qrig.core.errors import InputError, QrigError
from qrig.core.files import Count, Number, Table
from qrig.core.processes import ToolError, exchange
from qrig.services import addresses, certificates
from qrig.services.options import from_options
from qrig.services.pki import read_certificates
from qrig.workloads.entropy.client.sdk import client_image
from qrig.workloads.entropy.credentials import chains, psks
from qrig.workloads.entropy.credentials.server_files import as_der
from qrig.workloads.entropy.rig_settings import Name, Url, resource_in
from qrig.workloads.entropy.sampler.outcome import explain

DEFAULT_KEX = "x25519-ml-kem-768"
MOST_BYTES = 1 << 20
_ANY_ML_DSA = "ml-dsa"
# The slowest that a long fetch may be, beyond its timeout.
_SECONDS_FOR_EACH_BYTE = 1 / 256


def _post_quantum(typed: str) -> str:
    if not KEY_EXCHANGES[kex := algorithms.kex_name(typed)].post_quantum:
        choices = ", ".join(name for name, each in KEY_EXCHANGES.items() if each.post_quantum)
        raise ValueError(f"{kex} is not post-quantum. The choices are: {choices}.")
    return kex


class _Request(Table):
    url: Url
    bytes: Annotated[Count, Field(ge=1, le=MOST_BYTES)]
    ca: Path | None
    name: Name | None
    kex: Annotated[str, AfterValidator(_post_quantum)]
    sig: Annotated[str, AfterValidator(algorithms.sig_name)] | None
    chain: Path | None
    key: Path | None
    psk: Path | None
    source: Annotated[tuple[str, ...], files.OneOrMore]
    timeout: Annotated[Number, Field(ge=0.01, le=600)]

    @pydantic.model_validator(mode="after")
    def _can_verify(self) -> Self:
        resource_in(self.url)
        if bool(self.ca) == bool(self.psk):
            raise ValueError(
                "give --ca, or else --psk. Nothing is fetched from an unverified server."
            )
        if bool(self.chain) != bool(self.key) or (self.psk and (self.key or self.sig)):
            raise ValueError(
                "give --chain and --key together. Neither they nor --sig go with --psk."
            )
        return self


def _trusted(path: Path, sig: str | None) -> tuple[list[x509.Certificate], str | None]:
    """The CAs, and what the server must sign with. Beside a post-quantum CA a classical one would
    be the weakest link, so it counts only if a classical signature is asked for."""
    usable: dict[x509.Certificate, str] = {}
    fault = "it has no CA with a key of ECDSA, Ed25519, ML-DSA, SLH-DSA or Falcon."
    for ca in read_certificates(path, "--ca"):
        try:
            chains.check_dates(ca)
        except ValueError as error:
            fault = str(error)
            continue
        if kind := certificates.signature_of(ca):
            usable[ca] = kind
    if not usable:
        raise InputError(f"--ca: {path}: {fault}")
    strong = [ca for ca, kind in usable.items() if CA_SIGNATURES[kind].post_quantum]
    if strong and (sig is None or CA_SIGNATURES[sig].post_quantum):
        return strong, sig or _ANY_ML_DSA
    return list(usable), sig


def _fields(request: _Request) -> list[object]:
    """In the order of targets/entropy/linux/fetch_program.c."""
    __tracebackhide__ = True
    url = urlsplit(request.url)
    host = url.hostname or ""
    cas, sig = _trusted(request.ca, request.sig) if request.ca else ([], None)
    psk = psks.read_psks(request.psk, "--psk")[0] if request.psk else None
    own = request.chain and chains.read_chain(
        request.chain, request.key, ("--chain", "--key"), chains.CLIENT
    )
    return [
        ipaddress.ip_address(addresses.resolve(host, "the URL")).packed,
        *(url.port, request.bytes, round(1000 * request.timeout), request.kex, sig),
        *(request.name or host.removesuffix("."), resource_in(request.url), as_der(*cas)),
        *(
            (as_der(*own.certificates), own.key.for_a_client(expand=False))
            if own and own.key
            else (None, None)
        ),
        *((psk.identity, psk.key) if psk else (None, None)),
    ]


def _packed(fields: Sequence[object]) -> bytes:
    encoded = (each if isinstance(each, bytes) else str(each or "").encode() for each in fields)
    return b"".join(struct.pack("=I", len(each)) + each for each in encoded)


def _check_labels(labels: set[str], wanted: Sequence[str]) -> None:
    refused = labels - set(wanted) if wanted else {each for each in labels if "fallback" in each}
    if refused:
        why = f"not {' or '.join(wanted)}" if wanted else "so its own source has failed"
        raise QrigError(
            f"the server labelled its bytes {min(refused)!r}, {why}. Nothing was kept. --source "
            "names the labels to accept."
        )


def fetch(
    url: str,
    *,
    ca: str | Path | None = None,
    bytes: int = 32,
    name: str | None = None,
    kex: str = DEFAULT_KEX,
    sig: str | None = None,
    chain: str | Path | None = None,
    key: str | Path | None = None,
    psk: str | Path | None = None,
    source: str | Sequence[str] = (),
    timeout: float = 10,
) -> bytes:
    """Returns exactly that many bytes, or raises QrigError. The arguments are the options of
    `qrig fetch`."""
    request = from_options(_Request, locals())
    given = _packed(_fields(request))
    tools.require(tools.ALWAYS_NEEDED)
    program = client_image().build()
    seconds = 3 * request.timeout + 10 + request.bytes * _SECONDS_FOR_EACH_BYTE
    try:
        labels, _, fetched = exchange([program], given, seconds=seconds).partition(b"\n\n")
    except ToolError as error:
        if not error.output.startswith("status="):
            raise
        reply = dict(field.partition("=")[::2] for field in error.output.split())
        raise QrigError(f"{request.url}: {explain(reply)}.") from None
    _check_labels(set(labels.decode().split()), request.source)
    return fetched
