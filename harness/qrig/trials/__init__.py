"""The kinds of measurement. The firmware has a command of the same name for each."""

from qrig.trials import handshake, hybrid, leakage, pool, primitive, refill, request, token
from qrig.trials.trial import Trial

TRIALS: dict[str, Trial] = {
    module.TRIAL.name: module.TRIAL
    for module in (handshake, request, pool, refill, primitive, leakage, hybrid, token)
}
