"""Turning the hybrid agent's reply into a sample's columns."""

from collections.abc import Mapping

from qrig.core.cell import Cell
from qrig.core.configuration import SESSION_CAUSES
from qrig.runner.replies import cause_of
from qrig.store.samples import Sample
from qrig.workloads.qkd import dimensions

_CAUSES = {
    **SESSION_CAUSES,
    "no-qkd-key": "the key manager had no key left",
    "key-limit": "the server's limit of keys for this client was reached",
    "keys-differ": "the data session's handshake failed: the two ends hold different keys",
    "policy-refused": "the server does not allow this kind of session",
    "kme-malformed": "the key manager's reply is not ETSI GS QKD 014's, or its key is not 256 bits",
    "tls-error": "TLS failed (wolfSSL error {detail})",
    "network-error": "the TCP connection broke",
    "malformed-reply": "the server sent a message out of turn",
    "wrong-result": "the data came back wrong",
    "wrong-version": "the session used another version of TLS",
    "wrong-session": "the session's keys were not made in the way asked for",
}
_DENIALS = {
    2: "the server has seen this key id before",
    3: "the server's key manager does not know this key id, or has delivered it already",
    4: "the server could not use its key manager",
}
_HTTP = {
    400: "check the other side's sae_id",
    401: "check its certificate, and the other side's sae_id",
}
# libcurl's errors.
_UNREACHABLE = {
    6: "its name does not resolve",
    7: "nothing is listening there",
    28: "it did not answer in time",
    **dict.fromkeys((35, 55, 56), "TLS failed, as it does if it refuses our certificate"),
    58: "libcurl cannot use our certificate or key",
    60: "its certificate is not from `ca`, or is for another name",
}
_WITHOUT_BYTES = ("tcp", "key_retrieval", "peer_key_retrieval")


def cause(status: str, reply: Mapping[str, str]) -> str:
    detail = int(reply.get("detail", 0))
    if status == "key-refused":
        return _DENIALS.get(detail, "the server refused the key id")
    if status == "kme-refused":
        hint = f": {_HTTP[detail]}" if detail in _HTTP else ""
        return f"the key manager answered with HTTP status {detail}{hint}"
    if status == "kme-unreachable":
        why = _UNREACHABLE.get(detail, f"libcurl error {detail}")
        return f"the key manager could not be reached: {why}"
    return cause_of(status, reply, _CAUSES)


def _checked_status(cell: Cell, reply: Mapping[str, str]) -> str:
    if reply["status"] != "ok":
        return reply["status"]
    for part, status in (
        ("tls", "wrong-version"),
        ("kex", "wrong-group"),
        ("sig", "wrong-signature"),
    ):
        if reply.get(f"negotiated_{part}") != getattr(cell, part):
            return status
    if "lack" in reply:
        return dimensions.FALLBACK
    return "ok" if reply.get("negotiated_combiner") == cell.combiner else "wrong-session"


def _steps(reply: Mapping[str, str]) -> Sample:
    *steps, (data_ns, _) = ([*map(int, each.split(":"))] for each in reply["steps"].split(","))
    total_ns = sum(ns for ns, _ in steps)
    found: Sample = {"time_us": total_ns / 1000}
    if reply["status"] == "ok":
        found["first_response_time_us"] = (total_ns + data_ns) / 1000
    for name, (ns, count) in zip(dimensions.STEPS, steps, strict=True):
        if ns or count:
            found[f"step_{name}_us"] = ns / 1000
            found |= {} if name in _WITHOUT_BYTES else {f"step_{name}_bytes": count}
    return found


def columns(cell: Cell, reply: Mapping[str, str]) -> Sample:
    sample: Sample = {key: value for key, value in reply.items() if key.startswith("negotiated_")}
    sample |= {
        key: int(reply[key]) for key in ("tx_bytes", "rx_bytes", "heap_after") if key in reply
    }
    sample |= _steps(reply) if "steps" in reply else {}
    sample["status"] = status = _checked_status(cell, reply)
    if status == dimensions.FALLBACK:
        sample["error"] = f"post-quantum only, not hybrid: {cause(reply['lack'], reply)}"
    elif status != "ok":
        sample["error"] = cause(status, reply)
    return sample
