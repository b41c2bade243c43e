"""Finds the range outside which a numeric target value would dominate the squared error."""

import numpy as np

from id3desk.common.arrays import FloatArray

TAIL_FRACTION, MIN_TAIL_ROWS = 0.005, 2
MAX_EXCESS_IN_RANGES = 0.5


def find_inlier_range(values: FloatArray) -> tuple[float, float]:
    """Return the range of `values`, cut back to near the range without the few extreme ones."""
    tail_count = max(int(TAIL_FRACTION * len(values)), MIN_TAIL_ROWS)
    minimum, maximum = float(values.min()), float(values.max())
    if len(values) <= 5 * tail_count:
        return minimum, maximum
    positions = [tail_count, len(values) - 1 - tail_count]
    lower, upper = np.partition(values, positions)[positions].tolist()
    if lower == upper:  # the few other values are all there is to predict
        return minimum, maximum
    margin = MAX_EXCESS_IN_RANGES * (upper - lower)
    return max(minimum, lower - margin), min(maximum, upper + margin)
