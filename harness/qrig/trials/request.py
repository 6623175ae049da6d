"""One request on a session that is already open."""

from qrig.trials.trial import Trial

TRIAL = Trial(
    name="request",
    title="Request",
    span="One request on an open session, from sending it to the checked reply.",
    warmups=2,
    effort=4,
)
