"""The estimators of SP 800-90B section 6.3, and which of them run on which data."""

from dataclasses import dataclass
from typing import Literal

View = Literal["samples", "bitstring"]

TITLES = {
    "most-common-value": "Most common value",
    "collision": "Collision",
    "markov": "Markov",
    "compression": "Compression",
    "t-tuple": "t-tuple",
    "lrs": "Longest repeated substring",
    "multi-mcw": "MultiMCW prediction",
    "lag": "Lag prediction",
    "multi-mmc": "MultiMMC prediction",
    "lz78y": "LZ78Y prediction",
}
SECTIONS = {name: f"6.3.{number}" for number, name in enumerate(TITLES, start=1)}

# The library's names. The slow ones come late: the tuple search is quadratic in a long repeat,
# and by then a predictor has usually found that periodic data has no entropy.
_CALLS = {
    "most_common": ("most-common-value",),
    "collision": ("collision",),
    "markov": ("markov",),
    "lag_prediction": ("lag",),
    "compression": ("compression",),
    "multi_most_common": ("multi-mcw",),
    "multi_markov": ("multi-mmc",),
    "lz78y": ("lz78y",),
    "t_tuple_and_lrs": ("t-tuple", "lrs"),
}
# On wider samples the library returns nonsense for these, without complaint.
_BINARY_ONLY = {"collision", "markov", "compression"}


@dataclass(frozen=True)
class Step:
    """One call of the library, which answers for one or two estimators."""

    method: str
    view: View
    estimators: tuple[str, ...]


def steps_for(distinct_values: int) -> list[Step]:
    """As in NIST's tool, samples of two values are binary, however wide, and have no bit string."""
    is_binary = distinct_values <= 2
    steps = []
    for call, estimators in _CALLS.items():
        if is_binary or call not in _BINARY_ONLY:
            steps.append(Step(f"h_{call}", "samples", estimators))
        if not is_binary:
            steps.append(Step(f"h_bitstring_{call}", "bitstring", estimators))
    return steps
