"""What an assessment found: the content of assessment.json."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from qrig.tools.assess.estimators import View

FORMAT = 1
# Section 3.1.1.
SAMPLES_REQUIRED = 1_000_000

Encoding = Literal["binary", "hex", "base64", "bits"]
Status = Literal["ok", "not-applicable", "not-run", "failed"]


class Origin(BaseModel):
    kind: Literal["source", "file"]
    name: str
    encoding: Encoding = "binary"
    samples_asked: int
    file_bytes: int | None = None
    file_has_more: bool | None = None
    samples_sha256: str | None = None


class Estimate(BaseModel):
    estimator: str
    on: View
    status: Status
    bits: float | None = None  # for each sample, or for each bit of the bit string
    detail: str = ""

    def per_sample(self, bits_per_sample: int) -> float | None:
        if self.bits is None or self.on == "samples":
            return self.bits
        return bits_per_sample * self.bits


class Entropy(BaseModel):
    """A figure is None unless every estimator behind it has answered."""

    min_entropy: float | None
    h_original: float | None
    h_bitstring: float | None
    at_most: float | None  # only without a min_entropy: the least of those that did answer


class Claim(BaseModel):
    bits: float
    given: bool
    met: bool | None


class Profile(BaseModel):
    """What the plots show. No estimate depends on it."""

    histogram: list[int]
    autocorrelation: list[float]  # from lag 1; empty for constant data
    standard_deviation: float
    block_samples: int
    block_means: list[float]
    block_commonest_shares: list[float]


class Caveat(BaseModel):
    code: str
    text: str


class Assessment(BaseModel):
    format: int = FORMAT
    made: datetime
    versions: dict[str, str]
    origin: Origin
    samples: int
    bits_per_sample: int
    enough_samples: bool
    entropy: Entropy
    claim: Claim | None
    caveats: list[Caveat]
    estimates: list[Estimate]
    profile: Profile

    @property
    def has_failed(self) -> bool:
        misses_claim = bool(self.claim and self.claim.given and not self.claim.met)
        return misses_claim or self.entropy.min_entropy is None
