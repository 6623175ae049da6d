"""Finding the steps in a series of runs, and how much runs differ when nothing has changed."""

import itertools

import numpy as np
import ruptures
from scipy import special

from qrig.stats.errors import Values

SMALLEST_STEP = 0.01
FEWEST_FOR_NOISE = 8
_LEAST_SPREAD = 0.001  # or a figure that never varies would make rounding a step
_PENALTY = 2.5  # times the logarithm of the length. It is low, since each step is tested after
_FEWEST_DEGREES = 4  # in a shorter series, the runs' own errors make up for those that it lacks
_UNUSUALLY_UNSURE = 2.5  # times the usual error


def _spread(logs: Values) -> float:
    """From the second differences' median, which neither a step nor a steady creep moves."""
    return float(1.4826 * np.median(np.abs(np.diff(logs, 2))) / np.sqrt(6)) if len(logs) > 2 else 0


def night_noise(logs: Values, errors: Values) -> float:
    """The spread between runs that their own errors do not explain."""
    if len(logs) < FEWEST_FOR_NOISE:
        return 0
    return float(np.sqrt(max(0, _spread(logs) ** 2 - np.median(errors) ** 2)))


def _weakest(logs: Values, errors: Values, steps: list[int], usual: float) -> tuple[float, int]:
    """The highest p-value of any step, and that step."""
    # A run with few samples counts for less.
    excess = np.maximum(0, errors**2 - (_UNUSUALLY_UNSURE * usual) ** 2)
    weights, starts = usual**2 / (usual**2 + excess), [0, *steps]
    worth = np.add.reduceat(weights, starts)
    levels = np.add.reduceat(weights * logs, starts) / worth
    left = logs - np.repeat(levels, np.diff([*starts, len(logs)]))
    degrees = max(_FEWEST_DEGREES, len(logs) - len(starts))
    lacking = degrees - (len(logs) - len(starts))
    variance = max(usual**2, (float(weights @ left**2) + lacking * usual**2) / degrees)
    sizes = np.abs(np.diff(levels))
    t = sizes / np.sqrt(variance * (1 / worth[1:] + 1 / worth[:-1]))
    t[sizes < np.log1p(SMALLEST_STEP) * 0.999] = 0
    at = int(np.lexsort((sizes, t))[0])
    return float(2 * special.stdtr(degrees, -t[at])), steps[at]


def _best_places(logs: Values, steps: list[int]) -> list[int]:
    """Each one moved to where it fits best between its neighbours."""
    edges = [0, *steps, len(logs)]
    for at in range(1, len(edges) - 1):
        part = logs[edges[at - 1] : edges[at + 1]]
        before, count = np.arange(1, len(part)), len(part)
        gains = np.cumsum(part - part.mean())[:-1] ** 2 / (before * (count - before))
        edges[at] = edges[at - 1] + 1 + int(gains.argmax())
    return edges[1:-1]


def find_steps(logs: Values, errors: Values, chance: float) -> list[int]:
    """The first run of each new level, given the logarithms of the runs' means and their standard
    errors. `chance` is that of a false step anywhere in the series.

    PELT proposes the steps. The least sure is then dropped until all pass a t-test.
    """
    if len(logs) < 2 or np.ptp(logs) < np.log1p(SMALLEST_STEP) * 0.999:
        return []
    usual = max(_LEAST_SPREAD, float(np.median(errors)))
    scale = max(usual, _spread(logs) if len(logs) >= FEWEST_FOR_NOISE else 0)
    search = ruptures.KernelCPD(kernel="linear", min_size=1).fit((logs - logs.mean()) / scale)
    steps: list[int] = [int(at) for at in search.predict(pen=_PENALTY * np.log(len(logs) + 3))[:-1]]
    while steps:
        p_value, step = _weakest(logs, errors, steps, usual)
        if p_value <= chance / (len(logs) - 1):
            break
        steps = _best_places(logs, [each for each in steps if each != step])
    return steps


def step_sizes(logs: Values, steps: list[int]) -> list[float]:
    """Each new level over the one before."""
    levels = [part.mean() for part in np.split(logs, steps)]
    return [float(np.exp(after - before)) for before, after in itertools.pairwise(levels)]
