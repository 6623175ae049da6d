"""A colour for each phase, pale enough to write on. Both pictures also name the phases."""

from qrig.tools.profiling.phases import Phase

COLOURS = {
    Phase.SETUP: "#c9b79c",
    Phase.TRUST: "#ffc9d6",
    Phase.KEY_GENERATION: "#77aadd",
    Phase.SHARED_SECRET: "#aee4ff",
    Phase.CERTIFICATE: "#ee8866",
    Phase.SIGNATURE: "#eedd88",
    Phase.SIGNING: "#f4b860",
    Phase.TRANSCRIPT: "#44bb99",
    Phase.KEY_SCHEDULE: "#bbcc33",
    Phase.RECORDS: "#b9a0dc",
    Phase.RANDOMNESS: "#e583b4",
    Phase.DTLS: "#9a9a9a",
    Phase.COAP: "#b5e3d0",
    Phase.OTHER: "#c4c4c4",
    Phase.OPERATION: "#8fc1e3",
    Phase.FIRST_REQUEST: "#e2e2e2",
}
