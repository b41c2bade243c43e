"""95% confidence intervals and a paired test for weighted rows that are correlated within units.

`unit_codes` gives each row's unit as a non-negative integer; None means independent rows.
`weights` are sampling weights, so their scale has no effect; None means equal weights.
A row's influence is its first-order contribution to the error of a statistic. Influences sum to 0.
"""

from math import exp, inf, nan, sqrt

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.intervals import Z_95, compute_wilson_interval
from id3desk.tree.accuracy import Metric

UNDEFINED_METRIC = Metric(nan, nan, nan)
_Z_95_ONE_SIDED = 1.645
_MIN_VARIANCE = 1e-24  # anything less is rounding error
_MAX_LOG_MARGIN = 50.0


def compute_mean(values: FloatArray, weights: FloatArray | None) -> tuple[float, FloatArray]:
    """Return the weighted mean of `values`, and each row's influence on it."""
    mean = float(np.average(values, weights=weights))
    return mean, (values - mean) * (1 / len(values) if weights is None else weights / weights.sum())


def estimate_proportion(
    values: FloatArray, unit_codes: IntArray | None, weights: FloatArray | None = None
) -> Metric:
    """Return the mean of `values`, which lie between 0 and 1, with its Wilson score interval."""
    if not len(values):
        return UNDEFINED_METRIC
    mean, influences = compute_mean(values, weights)
    row_weights = np.ones(len(values)) if weights is None else weights
    return estimate_fraction(
        mean, influences, unit_codes, compute_effective_size(row_weights, unit_codes)
    )


def estimate_fraction(
    value: float, influences: FloatArray, unit_codes: IntArray | None, fallback_size: float
) -> Metric:
    """Add a Wilson score interval to any statistic between 0 and 1.

    The effective sample size is the number of independent 0/1 outcomes of equal variance, or
    `fallback_size` if the rows show no variance.
    """
    variance, quantile = _compute_variance(influences, unit_codes)
    has_variance = variance > _MIN_VARIANCE and 0 < value < 1
    sample_size = value * (1 - value) / variance if has_variance else fallback_size
    lower, upper = compute_wilson_interval(value, sample_size, quantile)
    return Metric(value, min(float(lower), value), max(float(upper), value))


def estimate_positive(value: float, influences: FloatArray, unit_codes: IntArray | None) -> Metric:
    """Add an interval that is symmetric on the log scale, since errors are skewed to the right."""
    if len(influences) == 1:
        return Metric(value, 0.0, inf)
    if value == 0:
        return Metric(0.0, 0.0, 0.0)
    variance, quantile = _compute_variance(influences / value, unit_codes)
    factor = exp(min(quantile * sqrt(variance), _MAX_LOG_MARGIN))
    return Metric(value, value / factor, value * factor)


def compute_effective_size(weights: FloatArray, unit_codes: IntArray | None) -> float:
    """Return Kish's effective sample size, assuming that the rows of a unit are copies."""
    totals = weights if unit_codes is None else np.bincount(unit_codes, weights)
    fractions = totals / totals.sum()
    return float(1 / (fractions @ fractions))


def is_significantly_positive(
    differences: FloatArray, unit_codes: IntArray | None, weights: FloatArray | None = None
) -> bool:
    """One-sided sign-flip test at 5% on the weighted sum of `differences` within each unit."""
    if weights is not None:
        differences = differences * (weights / weights.max())
    totals = differences if unit_codes is None else np.bincount(unit_codes, differences)
    return bool(totals.sum() > _Z_95_ONE_SIDED * np.sqrt(totals @ totals))


def _compute_variance(influences: FloatArray, unit_codes: IntArray | None) -> tuple[float, float]:
    """Return the cluster-robust variance of a statistic, and the quantile for its interval."""
    variance = float(influences @ influences)
    if unit_codes is None:
        return variance, Z_95
    degrees_of_freedom = max(int(np.count_nonzero(np.bincount(unit_codes))) - 1, 1)
    totals = np.bincount(unit_codes, influences)
    between_variance = float(totals @ totals) * (1 + 1 / degrees_of_freedom)
    return max(variance, between_variance), _compute_t_quantile(degrees_of_freedom)


def _compute_t_quantile(degrees_of_freedom: int) -> float:
    """Student's 97.5% quantile by the Cornish-Fisher expansion, within 1% from 4 degrees."""
    z, inverse = Z_95, 1 / degrees_of_freedom
    return z + (z**3 + z) / 4 * inverse + (5 * z**5 + 16 * z**3 + 3 * z) / 96 * inverse**2
