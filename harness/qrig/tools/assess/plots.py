"""The page's plots."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from qrig.report.plots.canvas import BLUE, GREEN, VERMILION
from qrig.tools.assess import wording
from qrig.tools.assess.estimators import TITLES
from qrig.tools.assess.result import Assessment

_GREY = "#dddddd"
_Z_99 = NormalDist().inv_cdf(0.995)


@dataclass(frozen=True)
class Plot:
    title: str  # for those who cannot see it
    paint: Callable[[Figure, Assessment], None]
    assessment: Assessment
    inches_high: float

    def draw(self) -> Figure:
        figure = Figure(figsize=(9, self.inches_high), layout="constrained")
        with matplotlib.rc_context({"axes.formatter.useoffset": False}):
            self.paint(figure, self.assessment)
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
        return figure


def _band(axes: Axes, centre: float, deviation: float, label: str) -> None:
    reach = _Z_99 * deviation
    axes.axhspan(centre - reach, centre + reach, color=_GREY, label=label, zorder=0)


def estimators(figure: Figure, assessment: Assessment) -> None:
    axes, bits = figure.subplots(), assessment.bits_per_sample
    labels = {"samples": "on the samples", "bitstring": f"on the bit string, × {bits}"}
    for view, colour, shift in (("samples", BLUE, -0.2), ("bitstring", GREEN, 0.2)):
        if shown := [each for each in assessment.estimates if each.on == view]:
            bars = axes.barh(
                [list(TITLES).index(each.estimator) + shift for each in shown],
                [each.per_sample(bits) or 0 for each in shown],
                height=0.38,
                color=colour,
                label=labels[view],
            )
            texts = [wording.cell(each, bits if view == "bitstring" else 1) for each in shown]
            backing = {"facecolor": "white", "linewidth": 0, "pad": 0.3}
            axes.bar_label(bars, texts, padding=3, fontsize=7.5, bbox=backing)
    if claim := assessment.claim:
        label = f"{'claim' if claim.given else 'default claim'}: {claim.bits:.10g}"
        axes.axvline(claim.bits, color=VERMILION, linestyle="--", label=label)
    axes.set_yticks(range(len(TITLES)), list(TITLES.values()))
    axes.set_xticks(np.linspace(0, bits, 5 if bits < 4 else bits + 1))
    axes.set(xlim=(0, 1.08 * bits), ylim=(len(TITLES) - 0.4, -0.6))
    axes.set_xlabel(f"min-entropy, {wording.unit(assessment)}")


def histogram(figure: Figure, assessment: Assessment) -> None:
    axes, counts = figure.subplots(), assessment.profile.histogram
    axes.stairs(counts, np.arange(len(counts) + 1) - 0.5, fill=True, color=BLUE)
    axes.axhline(assessment.samples / len(counts), color=VERMILION, linewidth=1, label="uniform")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.01)
    axes.set(xlabel="sample value", ylabel="count")


def autocorrelation(figure: Figure, assessment: Assessment) -> None:
    axes, values = figure.subplots(), assessment.profile.autocorrelation
    _band(axes, 0, 1 / math.sqrt(assessment.samples), "99% of lags, for independent samples")
    axes.bar(range(1, len(values) + 1), values, width=0.6, color=BLUE)
    axes.margins(x=0.01)
    axes.set(xlabel="lag, in samples", ylabel="autocorrelation")


def drift(figure: Figure, assessment: Assessment) -> None:
    profile = assessment.profile
    means, shares = figure.subplots(2, sharex=True)
    middles = (np.arange(len(profile.block_means)) + 0.5) * profile.block_samples
    deviation = profile.standard_deviation / math.sqrt(profile.block_samples)
    label = "99% of blocks, for independent samples with no drift"
    _band(means, float(np.mean(profile.block_means)), deviation, label)
    means.plot(middles, profile.block_means, ".-", color=BLUE, linewidth=0.7)
    means.set_ylabel("mean value")
    shares.plot(middles, profile.block_commonest_shares, ".-", color=GREEN, linewidth=0.7)
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    shares.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    shares.set(xlabel="position, in samples", ylabel="commonest value's share")
    shares.set(xlim=(0, assessment.samples), ylim=(0, 1.1 * max(profile.block_commonest_shares)))
