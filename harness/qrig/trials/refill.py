"""The whole path from the server to usable key material."""

from qrig.trials.trial import Trial

TRIAL = Trial(
    name="refill",
    title="Refill",
    span=(
        "On an open session: fetch bytes, check them, inject them into the pool, and extract as "
        "many. They earn credit only over a verified session."
    ),
    warmups=2,
    effort=4,
)
