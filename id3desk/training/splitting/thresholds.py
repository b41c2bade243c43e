"""Selects readable thresholds, so that the threshold shown is exactly the threshold used."""

import numpy as np

from id3desk.common.arrays import FloatArray

MAX_EXACT_EXPONENT = 22  # 10**22 is the largest power of ten that a float holds exactly
DATE_STEPS = (86_400.0, 3_600.0, 60.0, 1.0)  # seconds


def find_shortest_threshold(lower: FloatArray, upper: FloatArray, is_date: bool) -> FloatArray:
    """Return the shortest decimals t with `lower <= t < upper`, nearest to the midpoint.

    Dates, in seconds, prefer whole days, then hours, then minutes.
    """
    midpoints = lower / 2 + upper / 2
    if is_date:
        steps = [(1.0, step) for step in DATE_STEPS]
    else:
        max_exponent = min(int(np.log10(np.abs(midpoints).max(initial=1.0))), MAX_EXACT_EXPONENT)
        # Dividing by an exact power of ten gives the float that the decimal text parses to.
        steps = [
            (10.0 ** max(-exponent, 0), 10.0 ** max(exponent, 0))
            for exponent in range(max_exponent, -MAX_EXACT_EXPONENT - 1, -1)
        ]
    thresholds = lower.copy()  # adjacent floats have nothing between them
    pending = np.arange(len(lower))
    for divisor, multiplier in steps:
        centers = midpoints[pending]
        with np.errstate(over="ignore", invalid="ignore"):
            rounded = np.ceil(centers * divisor / multiplier - 0.5) * multiplier / divisor + 0.0
        is_valid = (lower[pending] <= rounded) & (rounded < upper[pending])
        if not is_date and multiplier > 1:
            is_valid &= np.abs(centers) >= multiplier  # 0 is no shorter than 5 or 500
        thresholds[pending[is_valid]] = rounded[is_valid]
        pending = pending[~is_valid]
        if not len(pending):
            break
    return thresholds
