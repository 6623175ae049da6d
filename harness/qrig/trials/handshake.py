"""A new session and its first request."""

from qrig.trials.trial import Trial

TRIAL = Trial(
    name="handshake",
    title="Handshake",
    span=(
        "From creating the session to connected. The first response is counted from the same "
        "start, and is what the original study calls a handshake."
    ),
    warmups=1,
    effort=50,
)
