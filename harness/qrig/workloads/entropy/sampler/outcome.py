"""Turning the entropy client's reply into a sample's columns."""

from collections.abc import Mapping

from qrig.core.cell import Cell
from qrig.core.configuration import SESSION_CAUSES
from qrig.runner import replies
from qrig.store.samples import Sample
from qrig.workloads.entropy.sessions import FULL, RESUMED

_CAUSES = {
    **SESSION_CAUSES,
    "network-error": "a datagram could not be sent or received",
    "tls-error": "DTLS failed (wolfSSL error {detail})",
    "wrong-version": "the server did not use DTLS 1.3",
    "wrong-cipher": "the session used the cipher {negotiated_cipher}",
    "not-resumed": "the server did not resume the session",
    "wrong-session": "the session was not made in the way asked for",
    "wrong-certificate": "the server's certificate is not the one that was pinned",
    "error-reply": "the server replied with an error (CoAP code {detail})",
    "wrong-length": "the reply held {detail} bytes",
    "malformed-reply": "the reply was not the original server's JSON",
    "no-wifi": "the Wi-Fi link is down",
    "bad-entropy": "the bytes were all alike, or the same as last time",
}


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


def columns(cell: Cell, reply: Mapping[str, str], *, cost: str, aes_hardening: bool) -> Sample:
    checked = {"negotiated_cipher" if key == "cipher" else key: v for key, v in reply.items()}
    checked["status"] = _checked_status(cell, reply)
    sample = replies.columns(cell, checked, cost, _CAUSES)
    # A cell with no key exchange, not even "none", has no server to wait for.
    if "waiting_ns" in reply and cost == "time_us" and cell.kex:
        sample["waiting_us"] = int(reply["waiting_ns"]) / 1000
        sample["computing_us"] = (int(reply["time_ns"]) - int(reply["waiting_ns"])) / 1000
    if reply.get("cipher", "").startswith("aes"):
        sample["aes_hardening"] = aes_hardening
    return sample
