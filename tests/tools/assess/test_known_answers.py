import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig.tools.assess.combination import combine
from qrig.tools.assess.estimation import estimate

sp800_90b = pytest.importorskip("sp800_90b", reason="run `make estimators`")


def figures(samples, bits):
    estimates = estimate(bytes(samples), bits)
    entropy = combine(estimates, bits, is_constant=len(set(samples)) == 1)
    return {(each.estimator, each.on): each.bits for each in estimates}, entropy


def bits_of_pi(count):
    def split(low, high):
        # The Chudnovskys' series, which gives 47 bits a term.
        if high - low == 1:
            p = -(6 * low - 5) * (2 * low - 1) * (6 * low - 1)
            return p, 10939058860032000 * low**3, p * (545140134 * low + 13591409)
        middle = (low + high) // 2
        (p1, q1, r1), (p2, q2, r2) = split(low, middle), split(middle, high)
        return p1 * p2, q1 * q2, q2 * r1 + p1 * r2

    places = count + 64
    _, q, r = split(1, places // 47 + 2)
    divisor = 13591409 * q + r
    spare = divisor.bit_length() - places
    root = math.isqrt(10005 << 2 * places)
    return f"{426880 * root * (q >> spare) // (divisor >> spare):b}"[:count]


def test_all_ten_estimators_match_nists_self_test():
    # NIST's data.pi.bin is a listing of pi's bits, in which spaces and line ends count as ones.
    digits = bits_of_pi(1_004_882)
    lines = [digits[:24], *(digits[at : at + 25] for at in range(24, len(digits), 25))]
    listing = "".join(f"   {line}\n" for line in lines)
    found, entropy = figures(bytes(character != "0" for character in listing), 1)

    published = {
        "most-common-value": 0.81114057970407438,
        "collision": 0.56953759345777466,
        "markov": 0.72318078199004532,
        "compression": 0.60155919063219654,
        "t-tuple": 0.70186099415040004,
        "lrs": 0.90880365648334804,
        "multi-mcw": 0.81233323259173817,
        "lag": 0.81143461261488992,
        "multi-mmc": 0.81118369680348135,
        "lz78y": 0.81115864436468677,
    }
    expected = {(name, "samples"): value for name, value in published.items()}
    assert found == pytest.approx(expected, abs=1e-12)
    assert entropy.min_entropy == pytest.approx(published["collision"], abs=1e-12)
    assert entropy.h_bitstring is None


def test_a_biased_source_gets_its_known_entropy_on_the_samples():
    # One value has a probability of 1/8.
    chances = np.full(256, 7 / 8 / 255)
    chances[0x5A] = 1 / 8
    samples = np.random.default_rng(1).choice(256, 30_000, p=chances).astype(np.uint8).tobytes()
    found, entropy = figures(samples, 8)

    assert 2.85 < found["most-common-value", "samples"] < 3
    assert 2.6 < entropy.h_original < 3
    assert entropy.min_entropy == min(entropy.h_original, 8 * entropy.h_bitstring)
    for binary_only in ("collision", "markov", "compression"):
        assert (binary_only, "samples") not in found
        assert 0 < found[binary_only, "bitstring"] <= 1


def test_sticky_bits_with_no_bias_get_their_known_entropy():
    flips = np.random.default_rng(2).random(100_000) < 0.2
    found, entropy = figures((flips.cumsum() % 2).astype(np.uint8).tobytes(), 1)

    assert found["most-common-value", "samples"] > 0.95
    assert found["markov", "samples"] == pytest.approx(-math.log2(0.8), abs=0.015)
    assert entropy.min_entropy < -math.log2(0.8)


def test_a_counter_has_no_entropy_and_is_spared_the_quadratic_search():
    found, entropy = figures(bytes(range(256)) * 200, 8)

    # 1/256, at the upper end of its 99% interval.
    assert found["most-common-value", "samples"] == pytest.approx(7.759, abs=0.001)
    assert found["lrs", "bitstring"] is None
    assert str(entropy.min_entropy) == "0.0"


@settings(max_examples=6)
@given(st.integers(1, 8), st.integers(2, 256), st.floats(0, 0.9), st.integers(0, 2**32))
def test_the_combination_is_the_librarys_own(bits, values, repeat_chance, seed):
    random = np.random.default_rng(seed)
    fresh = random.integers(0, min(values, 1 << bits), 10_000, dtype=np.uint8)
    repeats = random.random(len(fresh)) < repeat_chance
    samples = fresh[np.maximum.accumulate(np.where(repeats, 0, np.arange(len(fresh))))].tobytes()
    _, entropy = figures(samples, bits)

    assert entropy.min_entropy == sp800_90b.Data(samples, bits).h_initial()
    assert 0 <= entropy.min_entropy <= -math.log2(np.bincount(list(samples)).max() / len(samples))
