"""Class impurity measures, expressed as a sum of one integer term per class.

Integer terms make cumulative sums exact. The scales keep every sum within 63 bits.
"""

from functools import lru_cache
from typing import Protocol

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray

COUNT_TERM_SCALE = 2.0**35  # for up to 5,000,000 rows
TOTAL_WEIGHT_BITS = 40
WEIGHTED_ENTROPY_SCALE = 2.0**15
WEIGHTED_GINI_SCALE = 2.0**-18


class Impurity(Protocol):
    def compute_terms(self, class_weights: IntArray) -> IntArray: ...

    def compute_total(self, weights: IntArray, term_sums: IntArray) -> FloatArray:
        """Return weight times impurity."""


class Entropy:
    """Entropy in bits of integer counts, through a table of n·log₂(n)."""

    def __init__(self, max_row_count: int) -> None:
        self._terms = _build_entropy_terms(max_row_count)

    def compute_terms(self, class_weights: IntArray) -> IntArray:
        return self._terms.take(class_weights)

    def compute_total(self, weights: IntArray, term_sums: IntArray) -> FloatArray:
        return (self._terms.take(weights) - term_sums) * (1 / COUNT_TERM_SCALE)


class WeightedEntropy:
    """Entropy in bits of the weights from `quantize_weights`."""

    def compute_terms(self, class_weights: IntArray) -> IntArray:
        return _compute_entropy_terms(class_weights, WEIGHTED_ENTROPY_SCALE)

    def compute_total(self, weights: IntArray, term_sums: IntArray) -> FloatArray:
        return (self.compute_terms(weights) - term_sums) * (1 / WEIGHTED_ENTROPY_SCALE)


class Gini:
    """Gini impurity of integer counts."""

    def compute_terms(self, class_weights: IntArray) -> IntArray:
        return class_weights * class_weights

    def compute_total(self, weights: IntArray, term_sums: IntArray) -> FloatArray:
        return weights - term_sums / np.maximum(weights, 1)


class WeightedGini:
    """Gini impurity of the weights from `quantize_weights`."""

    def compute_terms(self, class_weights: IntArray) -> IntArray:
        return np.rint(class_weights * (class_weights * WEIGHTED_GINI_SCALE)).astype(np.int64)

    def compute_total(self, weights: IntArray, term_sums: IntArray) -> FloatArray:
        return weights - term_sums / (np.maximum(weights, 1) * WEIGHTED_GINI_SCALE)


def quantize_weights(weights: FloatArray) -> tuple[IntArray, float]:
    """Return positive fixed-point weights that sum to about 2**40 at most, and their scale.

    The scale is a power of two, so integer weights keep their exact ratios.
    """
    scale = 2.0 ** (TOTAL_WEIGHT_BITS - np.frexp(weights.sum())[1])
    return np.maximum(np.rint(weights * scale), 1).astype(np.int64), float(scale)


def _compute_entropy_terms(weights: IntArray, scale: float) -> IntArray:
    return np.rint(weights * np.log2(np.maximum(weights, 1)) * scale).astype(np.int64)


@lru_cache(maxsize=2)
def _build_entropy_terms(max_row_count: int) -> IntArray:
    return _compute_entropy_terms(np.arange(max_row_count + 1), COUNT_TERM_SCALE)
