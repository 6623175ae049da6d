"""Turning the entropy client's reply into a sample's columns."""

from collections.abc import Mapping

from qrig.core.cell import Cell
from qrig.core.configuration import SESSION_CAUSES
from qrig.runner import replies
from qrig.store.samples import Sample
from qrig.workloads.entropy.credentials import signers
from qrig.workloads.entropy.deployments import NO_CLIENT
from qrig.workloads.entropy.sessions import FULL, RESUMED

# RFC 8446, section 6: those that a deployment's mistakes give.
_ALERTS = {
    "40": "it has none of the algorithms that were offered",
    "42": "it found the client's certificate bad",
    "44": "the client's certificate is revoked",
    "45": "the client's certificate has expired",
    "47": "it found a parameter wrong, as it does a wrong pre-shared key",
    "48": "it does not trust the client's CA",
    "49": "it denies access",
    "51": "a signature or a pre-shared key was wrong",
    "112": "it does not know the server name",
    "115": "it does not know the pre-shared key",
    "116": "it needs a client certificate",
}
_TLS_ERRORS = {
    "-425": "the server asked for what the client lacks, such as a certificate of another kind"
}
_CAUSES = {
    **SESSION_CAUSES,
    "network-error": "a datagram could not be sent or received",
    "tls-error": "DTLS failed (wolfSSL error {detail})",
    "wrong-version": "the server has only DTLS 1.2 or older, and the client needs DTLS 1.3",
    "wrong-cipher": "the session used the cipher {negotiated_cipher}",
    "not-resumed": "the server did not resume the session",
    "wrong-session": "the session was not made in the way asked for",
    "wrong-certificate": "the server's certificate or key is not the one that the board knows",
    "wrong-chain": (
        "the server sent a chain with intermediates = {negotiated_intermediates} and "
        'ca_sig = "{negotiated_ca_sig}"'
    ),
    "wrong-client-signature": "the server did not ask for the board's certificate, or got another",
    "bad-client-key": "the client's certificate or key did not load (wolfSSL error {detail})",
    "psk-not-accepted": "the server does not know the pre-shared key's identity",
    "error-reply": "the server replied with an error (CoAP code {detail})",
    "wrong-length": "the reply held {detail} bytes",
    "malformed-reply": "the reply was not the original server's JSON",
    "no-wifi": "the Wi-Fi link is down",
    "bad-entropy": "the bytes were all alike, or the same as last time",
}


def explain(reply: Mapping[str, str]) -> str:
    """Why a session or a request failed."""
    cause = replies.cause_of(reply["status"], reply, _CAUSES)
    meanings = {"refused": _ALERTS, "tls-error": _TLS_ERRORS}.get(reply["status"], {})
    meaning = meanings.get(reply.get("detail", ""))
    return f"{cause}: {meaning}" if meaning else cause


def _read_back(reply: Mapping[str, str]) -> dict[str, str]:
    """With the names of columns."""
    renamed = {"cipher": "negotiated_cipher", "client_sig": "negotiated_client_sig"}
    found = {renamed.get(key, key): value for key, value in reply.items() if key != "chain"}
    if chain := reply.get("chain"):
        signed_by = signers.signers_reported(chain)
        found["negotiated_intermediates"] = str(len(signed_by) - 1)
        found["negotiated_ca_sig"] = signers.ca_sig_of(signed_by)
    if "negotiated_sig" in reply:
        found.setdefault("negotiated_client_sig", NO_CLIENT)
    return found


def _differs(cell: Cell, reply: Mapping[str, str], dimension: str) -> bool:
    """A cell may leave it unstated, and a resumed session has no certificates."""
    stated = cell.get(dimension)
    if stated is None or cell.session == RESUMED:
        return False
    return reply.get(f"negotiated_{dimension}") != str(stated)


def _checked_status(cell: Cell, reply: Mapping[str, str]) -> str:
    # The firmware checks these too. A mislabelled figure is worth checking for twice.
    if reply["status"] == "ok":
        if reply.get("negotiated_kex") != cell.kex:
            return "wrong-group"
        if reply.get("negotiated_session", cell.session and FULL) != cell.session:
            return "not-resumed" if cell.session == RESUMED else "wrong-session"
        if reply.get("negotiated_sig") != (None if cell.session == RESUMED else cell.sig):
            return "wrong-signature"
        if reply.get("negotiated_cipher") != cell.cipher:
            return "wrong-cipher"
        if _differs(cell, reply, "intermediates") or _differs(cell, reply, "ca_sig"):
            return "wrong-chain"
        if _differs(cell, reply, "client_sig"):
            return "wrong-client-signature"
    return reply["status"]


def columns(cell: Cell, reply: Mapping[str, str], *, cost: str, aes_hardening: bool) -> Sample:
    checked = _read_back(reply)
    checked["status"] = _checked_status(cell, checked)
    sample = replies.columns(cell, checked, cost)
    if "error" in sample:
        sample["error"] = explain(checked)
    # A cell with no key exchange, not even "none", has no server to wait for.
    if "waiting_ns" in reply and cost == "time_us" and cell.kex:
        sample["waiting_us"] = int(reply["waiting_ns"]) / 1000
        sample["computing_us"] = (int(reply["time_ns"]) - int(reply["waiting_ns"])) / 1000
    if reply.get("cipher", "").startswith("aes"):
        sample["aes_hardening"] = aes_hardening
    return sample
