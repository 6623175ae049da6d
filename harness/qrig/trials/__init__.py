"""The kinds of measurement. Each has a handler of the same name in targets/core/agent."""

from qrig.trials import handshake, pool, refill, request
from qrig.trials.trial import Trial

TRIALS: dict[str, Trial] = {
    module.TRIAL.name: module.TRIAL for module in (handshake, request, pool, refill)
}
