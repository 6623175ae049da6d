"""Skewed samples whose true mean and percentiles are known."""

import numpy as np
from scipy import signal, stats

from qrig.stats.errors import Clusters
from qrig.stats.estimates import Estimate
from qrig.stats.rates import Attempts

FIVE_BOOTS = (20,) * 5


def boots_of(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def estimate(values, sizes=FIVE_BOOTS):
    return Estimate(np.asarray(values, dtype=float), Clusters.of(boots_of(sizes)))


def skewed(chance, sizes=FIVE_BOOTS, between=0.0, within=0.05, correlation=0.0, median=10_000):
    """Lognormal, with an offset for each boot and AR(1) noise."""
    boots = boots_of(sizes)
    shocks = chance.normal(size=len(boots) + 100)
    noise = signal.lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], shocks)[100:]
    offsets = chance.normal(0, between, len(sizes))[boots]
    return estimate(median * np.exp(offsets + within * noise), sizes)


def truth(between, within, median=10_000):
    return stats.lognorm(np.hypot(between, within), scale=median)


def attempts(chance, rate, sizes=FIVE_BOOTS, likeness=20):
    """Each boot has its own rate of success. The lower the likeness, the more they differ."""
    rates = chance.beta(rate * likeness, (1 - rate) * likeness, len(sizes))[boots_of(sizes)]
    return Attempts((chance.random(len(rates)) < rates) * 1.0, Clusters.of(boots_of(sizes)))
