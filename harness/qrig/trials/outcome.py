"""Turning the agent's reply into a sample's columns."""

from collections.abc import Mapping
from typing import Any

from qrig.core.cell import Cell
from qrig.workloads.entropy.sessions import FULL, RESUMED

_TEXT_FIELDS = ("status", "negotiated_kex", "negotiated_sig", "negotiated_session", "source")

_CAUSES = {
    "bad-argument": "the firmware does not accept this configuration",
    "no-entropy": "the pool has too little credit to give key material",
    "out-of-memory": "an allocation failed: the heap is too small",
    "network-error": "a datagram could not be sent or received",
    "unreachable": "nothing is listening at the server's address",
    "timeout": "the server did not answer in time",
    "bad-ca": "the CA certificate did not load (wolfSSL error {detail})",
    "untrusted-certificate": "the server's certificate is not from our CA (wolfSSL error {detail})",
    "expired-certificate": "a certificate has expired",
    "premature-certificate": "a certificate is not valid yet",
    "wrong-name": "the server's certificate is for another name",
    "refused": "the server ended the session (TLS alert {detail})",
    "tls-error": "DTLS failed (wolfSSL error {detail})",
    "wrong-version": "the server did not use DTLS 1.3",
    "wrong-group": "the session used the key exchange {negotiated_kex}",
    "wrong-signature": "the server signed with {negotiated_sig}",
    "wrong-cipher": "the session used the cipher {cipher}",
    "not-resumed": "the server did not resume the session",
    "wrong-session": "the session was not made in the way asked for",
    "wrong-certificate": "the server's certificate is not the one that was pinned",
    "error-reply": "the server replied with an error (CoAP code {detail})",
    "wrong-length": "the reply held {detail} bytes",
    "malformed-reply": "the reply was not the original server's JSON",
    "no-wifi": "the Wi-Fi link is down",
    "operation-failed": "the library reported an error, or refused a valid signature",
    "wrong-result": "the operation's result failed its check",
    "bad-entropy": "the bytes were all alike, or the same as last time",
}


def cause_of(status: str, reply: Mapping[str, str]) -> str:
    unknown = dict.fromkeys(("negotiated_kex", "negotiated_sig", "cipher"), "unknown")
    return _CAUSES.get(status, status).format_map({"detail": 0, **unknown, **reply})


def _checked_status(cell: Cell, reply: Mapping[str, str]) -> str:
    # The firmware checks these too. A mislabelled figure is worth checking for twice.
    if reply["status"] == "ok":
        if reply.get("negotiated_kex") != cell.kex:
            return "wrong-group"
        if reply.get("negotiated_session", cell.session and FULL) != cell.session:
            return "not-resumed" if cell.session == RESUMED else "wrong-session"
        if reply.get("negotiated_sig") != (None if cell.session == RESUMED else cell.sig):
            return "wrong-signature"
        if reply.get("cipher") != cell.cipher:
            return "wrong-cipher"
    return reply["status"]


def columns(
    cell: Cell, reply: Mapping[str, str], *, cost: str, aes_hardening: bool
) -> dict[str, Any]:
    """Keeps only the kind of cost that means something on the cell's target."""
    sample: dict[str, Any] = {}
    for key, value in reply.items():
        if key in _TEXT_FIELDS:
            sample[key] = value
        elif key == "cipher":
            sample["negotiated_cipher"] = value
        elif key.endswith("time_ns"):
            if cost == "time_us":
                sample[key.removesuffix("time_ns") + cost] = int(value) / 1000
        elif key == "waiting_ns":
            # A cell with no key exchange, not even "none", has no server to wait for.
            if cost == "time_us" and cell.kex:
                sample["waiting_us"] = int(value) / 1000
                sample["computing_us"] = (int(reply["time_ns"]) - int(value)) / 1000
        elif key != "detail" and (cost == "instructions" or not key.endswith("instructions")):
            sample[key] = int(value)
    if reply.get("cipher", "").startswith("aes"):
        sample["aes_hardening"] = aes_hardening
    sample["status"] = status = _checked_status(cell, reply)
    if status != "ok":
        sample["error"] = cause_of(status, reply)
    return sample
