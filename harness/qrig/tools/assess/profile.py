"""Describing the samples for the plots, so that the samples themselves need not be kept."""

import numpy as np

from qrig.tools.assess.result import Profile

# As far as the lag predictor looks.
_LAGS = 128
_BLOCKS = 100


def describe(samples: bytes, bits_per_sample: int) -> Profile:
    values = np.frombuffer(samples, np.uint8)
    centred = values - values.mean()
    # Not np.dot, whose threads crawl on a busy machine.
    sums = [
        float(np.einsum("i,i", centred[: len(centred) - lag], centred[lag:]))
        for lag in range(_LAGS + 1)
    ]
    size = len(values) // _BLOCKS
    blocks = values[: size * _BLOCKS].reshape(_BLOCKS, size)
    return Profile(
        histogram=np.bincount(values, minlength=1 << bits_per_sample).tolist(),
        autocorrelation=[each / sums[0] for each in sums[1:]] if sums[0] else [],
        standard_deviation=float(values.std()),
        block_samples=size,
        block_means=blocks.mean(axis=1).tolist(),
        block_commonest_shares=[float(np.bincount(block).max() / size) for block in blocks],
    )
