"""Detection of target leakage: a single feature that determines the target."""

import numpy as np
import pandas as pd

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.limits import MAX_CLASSES
from id3desk.table.parsing.string_arrays import factorize_keys

MIN_ERROR_REDUCTION_FACTOR = 50
MIN_RANK_CORRELATION = 0.998


def is_target_leakage(error_count: float, baseline_error_count: float) -> bool:
    """Return whether one feature alone avoids nearly all errors of the majority-class baseline.

    The arguments may also both be error rates.
    """
    return bool(MIN_ERROR_REDUCTION_FACTOR * error_count <= baseline_error_count)


def is_monotonic_copy(values: FloatArray, target_values: FloatArray) -> bool:
    """Return whether a feature is nearly a monotonic function of a numeric target (Spearman).

    The arrays have one element per row, with NaN where it is missing.
    """
    is_complete = np.isfinite(values) & np.isfinite(target_values)
    if 2 * is_complete.sum() <= len(values):
        return False
    ranks = pd.DataFrame(np.c_[values, target_values][is_complete]).rank().to_numpy()
    has_variance = np.ptp(ranks, axis=0).all()
    return bool(has_variance and abs(np.corrcoef(ranks.T)[0, 1]) >= MIN_RANK_CORRELATION)


def count_single_feature_errors(values: FloatArray, labels: IntArray, is_ordered: bool) -> int:
    """Return the errors of predicting each value's majority label (1R), plus a penalty.

    `values` (NaN if missing) and `labels` have one element per row. The penalty counts label
    changes along an ordered feature beyond the number of classes, or else single-row categories.
    """
    unique_values, value_codes = np.unique(values, return_inverse=True)
    majority_labels, majority_counts = _find_majority_labels(value_codes, labels)
    if is_ordered:
        penalty = max(np.count_nonzero(np.diff(majority_labels)) - len(np.unique(labels)), 0)
    else:
        penalty = np.count_nonzero((np.bincount(value_codes) == 1) & ~np.isnan(unique_values))
    return int(len(labels) - majority_counts.sum() + penalty)


def _find_majority_labels(value_codes: IntArray, labels: IntArray) -> tuple[IntArray, IntArray]:
    """Return each value's most frequent label (the first seen on a tie), and its row count."""
    pair_codes, first_indices = factorize_keys(value_codes * (MAX_CLASSES + 1) + labels)
    pair_counts = np.bincount(pair_codes)
    # In ascending frequency, so the most frequent pair is written last.
    order = np.argsort(-pair_counts, kind="stable")[::-1]
    majority_pairs = np.zeros(value_codes.max() + 1, np.intp)
    majority_pairs[value_codes[first_indices[order]]] = order
    return labels[first_indices[majority_pairs]], pair_counts[majority_pairs]
