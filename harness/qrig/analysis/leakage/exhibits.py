"""The report's leakage tables."""

from qrig.analysis.exhibit import Exhibit
from qrig.analysis.results import Results


def leakage_exhibits(results: Results) -> list[Exhibit]:
    return []


def leakage_caveats(results: Results) -> list[str]:
    return []


def leakage_problems(results: Results) -> list[str]:
    return []
