"""Reduces each feature to at most 64 bins, so that any binary split is one 64-bit mask."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.training.dataset.feature import MISSING_CODE, EncodedFeature

BIN_COUNT = 64  # bin 0 holds the missing values
MAX_VALUE_BINS = BIN_COUNT - 1
MAX_PREFERRED_EDGES = 15
NO_THRESHOLDS = np.empty(0)


@dataclass(frozen=True, eq=False)
class BinnedFeatures:
    bins: IntArray  # shape (features, rows), uint8
    code_bins: list[IntArray]  # per feature, the bin of each code; -1 if no row has the code
    is_ordered: BoolArray  # per feature

    @property
    def bin_counts(self) -> IntArray:
        return np.array([code_bins.max() + 1 for code_bins in self.code_bins])


def bin_features(
    features: Sequence[EncodedFeature], preferred_thresholds: Sequence[FloatArray] | None = None
) -> BinnedFeatures:
    """`preferred_thresholds`, per feature and most important first, become bin edges."""
    thresholds = preferred_thresholds or [NO_THRESHOLDS] * len(features)
    code_bins = list(map(bin_codes, features, thresholds, strict=True))
    bins = [lookup.take(x.codes) for lookup, x in zip(code_bins, features, strict=True)]
    is_ordered = np.array([feature.is_ordered for feature in features], bool)
    return BinnedFeatures(np.array(bins, np.uint8), code_bins, is_ordered)


def bin_codes(
    feature: EncodedFeature, preferred_thresholds: FloatArray = NO_THRESHOLDS
) -> IntArray:
    """Return the bin of each code, or -1 if no row has the code."""
    counts = np.bincount(feature.codes, minlength=len(feature.values))
    codes = np.flatnonzero(counts[1:]) + 1
    if len(codes) <= MAX_VALUE_BINS:
        bins = np.arange(len(codes))
    elif feature.is_ordered:
        bins = _bin_ordered(feature.values[codes], counts[codes], preferred_thresholds)
    else:  # the rarest categories share the last bin
        ranks = np.argsort(np.argsort(-counts[codes], kind="stable"))
        bins = np.minimum(ranks, MAX_VALUE_BINS - 1)
    code_bins = np.full(len(counts), -1, np.int8)
    code_bins[MISSING_CODE], code_bins[codes] = 0, bins + 1
    return code_bins


def _bin_ordered(values: FloatArray, counts: IntArray, thresholds: FloatArray) -> IntArray:
    """Return the bin, from 0, of each of the ascending distinct `values`."""
    preferred_starts = np.searchsorted(values, thresholds[:MAX_PREFERRED_EDGES], "right")
    # Blending both quantile functions spares a dominant value, such as 0, most of the bins.
    quantiles = (np.cumsum(counts) - counts) / counts.sum() + np.arange(len(values)) / len(values)
    probes = np.linspace(0, 2, MAX_VALUE_BINS - len(preferred_starts), endpoint=False)
    starts = np.union1d(np.searchsorted(quantiles, probes), preferred_starts)
    return np.repeat(np.arange(len(starts)), np.diff(starts, append=len(values)))
