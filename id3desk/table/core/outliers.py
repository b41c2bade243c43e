"""Finds the numbers of a column that are probably missing-value codes or entry errors."""

from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import FloatArray
from id3desk.table.core.column import Column

_MAX_SAMPLED_ROWS = 2_000
_MIN_ROW_COUNT = 10
_MAX_OUTLIER_COUNT = 20
_OUTLIER_DISTANCE_RATIO = 3
_MIN_ZERO_DISTANCE = 2.6  # interquartile ranges below the median; 3.5 standard deviations

# 97, 98, 99, 997, ..., 77, 88, 777, ..., 99.9, 999.99, ...
_LARGE_CODES = {
    float(code)
    for length in range(2, 10)
    for code in (
        *(f"{'9' * (length - 1)}{last}" for last in ("7", "8", "9", "9.9", "9.99")),
        *(digit * length for digit in "678"),
    )
}
_CODES = frozenset(
    {8.0, 9.0, -1.0, -7.0, -8.0, -9.0, *_LARGE_CODES, *(-code for code in _LARGE_CODES)}
)
_SORTED_CODES = np.array(sorted(_CODES))


class SuspectValues(NamedTuple):
    missing_codes: tuple[float, ...] = ()
    outliers: tuple[float, ...] = ()


def find_suspect_values(column: Column) -> SuspectValues:
    """Return the conventional codes, and the other values, that lie far from the rest."""
    if column.column_type != "number" or len(column) < _MIN_ROW_COUNT or column.derivation:
        return SuspectValues()
    sample = np.sort(column.numbers[column.codes[:: len(column) // _MAX_SAMPLED_ROWS + 1]])
    sample = sample[: np.searchsorted(sample, np.inf)]
    if len(sample) < _MIN_ROW_COUNT:
        return SuspectValues()
    is_used = (column.value_counts > 0) & ~np.isnan(column.numbers)
    values, counts = column.numbers[is_used], column.value_counts[is_used]
    with np.errstate(over="ignore", invalid="ignore"):
        codes = [code for sign in (-1, 1) for code in _find_codes(values, counts, sign)]
        if codes:
            is_regular = ~np.isin(values, codes)
            values, counts = values[is_regular], counts[is_regular]
            sample = sample[~np.isin(sample, codes)]
        if len(sample) >= _MIN_ROW_COUNT and _is_zero_implausible(sample, values):
            codes.append(0.0)
            values, counts, sample = values[values > 0], counts[values > 0], sample[sample > 0]
        outliers = _find_outliers(sample, values, counts) if len(sample) >= _MIN_ROW_COUNT else []
    return SuspectValues(tuple(sorted(codes)), tuple(sorted(outliers)))


def _find_codes(values: FloatArray, counts: FloatArray, sign: int) -> list[float]:
    """Return the codes at the upper (`sign` 1) or lower (-1) end of `values`."""
    extreme = float(values.max() if sign > 0 else values.min())
    if extreme not in _CODES or extreme * sign < 0:
        return []
    # Single digits are codes only next to other single digits.
    is_code = np.isin(values, _SORTED_CODES) & (values * sign >= abs(extreme) / 200)
    if abs(extreme) > 9:
        is_code &= (np.abs(values) > 9) | (values < 0)
    regular = values[~is_code & (values * sign > -abs(extreme) / 2 if sign > 0 else True)]
    if len(regular) < 2:
        return []
    nearest = float(regular.max() if sign > 0 else regular.min())
    spread, nearest_count = float(np.ptp(regular)), counts[values == nearest].sum()
    codes = []
    for code in np.unique(values[is_code & (values * sign > nearest * sign)]).tolist():
        gap, count = abs(code - nearest), counts[values == code].sum()
        is_spike = count >= 3 * nearest_count
        if code == -1:  # also the lowest level of a scale, or a small change
            is_suspect = len(regular) > 2 and (
                nearest >= 1 or (nearest == 0 and is_spike and spread > 10)
            )
        elif code < 0:
            is_suspect = nearest >= 0 or gap > spread
        elif code <= 9:
            is_suspect = count > 1 and nearest <= 5 and gap >= 0.75 * spread and nearest % 1 == 0
        else:
            is_suspect = gap > spread or (is_spike and gap > 0.1 * spread)
        if is_suspect and spread > 0:
            codes.append(code)
    return codes


def _is_zero_implausible(sample: FloatArray, values: FloatArray) -> bool:
    """Return whether 0 lies far below a compact range, as with a blood pressure."""
    if sample[0] < 0 or values.min() != 0:
        return False
    positive = sample[np.searchsorted(sample, 0, "right") :]
    if len(positive) < 0.6 * len(sample) or np.count_nonzero(np.diff(positive)) < 4:
        return False
    lower, median, upper = positive[len(positive) * np.arange(1, 4) // 4]
    is_compact = median > _MIN_ZERO_DISTANCE * (upper - lower)
    min_positive = values[values > 0].min()
    is_count = min_positive == 1 and not (positive % 1).any()  # 0 is then the next lower count
    return bool(is_compact and min_positive > median / 4 and not is_count)


def _find_outliers(sample: FloatArray, values: FloatArray, counts: FloatArray) -> list[float]:
    """Return the few values that are several times as far from the median as any other.

    A fixed fence would report the whole tail of a skewed column, such as income.
    """
    median, tail_count = sample[len(sample) // 2], max(2, len(sample) // 50)
    bulk_distance = max(median - sample[tail_count], sample[-1 - tail_count] - median)
    max_distance = max(median - values.min(), values.max() - median)
    if not bulk_distance or max_distance <= _OUTLIER_DISTANCE_RATIO * bulk_distance:
        return []
    if np.count_nonzero(np.diff(sample)) < _MIN_ROW_COUNT // 2:
        return []
    distances = np.abs(values - median)
    indices = np.flatnonzero(distances >= bulk_distance)
    indices = indices[np.argsort(-distances[indices])[: _MAX_OUTLIER_COUNT + 1]]
    is_gap = distances[indices[:-1]] > _OUTLIER_DISTANCE_RATIO * distances[indices[1:]]
    max_row_count = max(1 + (len(sample) >= 20), counts.sum() // 50)
    gap_indices = np.flatnonzero(is_gap & (np.cumsum(counts[indices[:-1]]) <= max_row_count))
    return np.unique(values[indices[: gap_indices[-1] + 1]]).tolist() if len(gap_indices) else []
