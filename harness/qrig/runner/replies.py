"""Turning the agent's reply into a sample's columns."""

from collections import defaultdict
from collections.abc import Mapping

from qrig.core.cell import Cell
from qrig.store.samples import Sample

# Fields of the reply in braces are filled in.
CAUSES = {
    "bad-argument": "the firmware does not accept this configuration",
    "no-entropy": "the pool has too little credit to give key material",
    "out-of-memory": "an allocation failed: the heap is too small",
    "operation-failed": "the library reported an error, or refused a valid signature",
    "wrong-result": "the operation's result failed its check",
}


def cause_of(status: str, reply: Mapping[str, str], causes: Mapping[str, str]) -> str:
    fields = defaultdict(lambda: "unknown", {"detail": "0", **reply})
    return {**CAUSES, **causes}.get(status, status).format_map(fields)


def columns(
    cell: Cell, reply: Mapping[str, str], cost: str, causes: Mapping[str, str] = CAUSES
) -> Sample:
    """Keeps only the kind of cost that means something on the cell's target."""
    texts = {"status", *(each.name for each in cell.kind.columns if each.type == "text")}
    sample: Sample = {}
    for key, value in reply.items():
        if key in texts:
            sample[key] = value
        elif key.endswith("time_ns"):
            if cost == "time_us":
                sample[key.removesuffix("time_ns") + cost] = int(value) / 1000
        elif key not in ("detail", "waiting_ns") and (
            cost == "instructions" or not key.endswith("instructions")
        ):
            sample[key] = int(value)
    if reply["status"] != "ok":
        sample["error"] = cause_of(reply["status"], reply, causes)
    return sample
