"""The report's energy tables."""

from qrig.analysis.exhibit import Exhibit
from qrig.analysis.results import Results


def energy_exhibits(results: Results) -> list[Exhibit]:
    return []
