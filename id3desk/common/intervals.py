"""Confidence intervals."""

import numpy as np

from id3desk.common.arrays import FloatArray

Z_95 = 1.959964


def compute_wilson_interval(
    proportion: FloatArray | float, sample_size: FloatArray | float, z_score: float = Z_95
) -> tuple[FloatArray, FloatArray]:
    """Return the Wilson score interval, which stays valid near 0 and 1 and for small samples."""
    shrinkage = z_score**2 / sample_size
    center = proportion + shrinkage / 2
    radius = np.sqrt(shrinkage * proportion * (1 - proportion) + shrinkage**2 / 4)
    lower, upper = np.clip(np.array([center - radius, center + radius]) / (1 + shrinkage), 0, 1)
    return lower, upper
