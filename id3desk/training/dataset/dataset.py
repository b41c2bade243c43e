"""The training rows as integer codes, which is all that the splitter sees."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3desk.common.arrays import Array, FloatArray, IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.table.core.derivation import Derivation
from id3desk.training.dataset.feature import EncodedFeature
from id3desk.tree.feature import Feature

MIN_ROWS_FOR_THREADS = 50_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    target_name: str
    classes: tuple[str, ...]
    target_values: Array  # per row, an index into `classes`, or the number
    numeric_target: Feature | None = None  # set for regression, which has no `classes`
    weights: FloatArray | None = None  # per row, positive
    features: tuple[EncodedFeature, ...]
    table_row_indices: IntArray  # per row, its index in the table
    unit_keys: IntArray  # per row, a content hash; rows with equal keys must share a fold
    excluded_row_count: int = 0  # rows of the table with a missing target or weight 0
    group_name: str | None = None  # the column that identifies the unit; never in `features`
    copied_row_count: int = 0  # rows that are copies of another row, originals excluded
    identifier_names: tuple[str, ...] = ()  # inputs excluded because they identify a unit
    target_derivation: Derivation | None = None

    def __len__(self) -> int:
        return len(self.target_values)

    @property
    def is_regression(self) -> bool:
        return self.numeric_target is not None

    @cached_property
    def row_weights(self) -> FloatArray:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def effective_size(self) -> float:
        """The number of independent, equally weighted rows that are worth as much (Kish)."""
        size = float(len(self))
        if self.weights is not None:
            weights = np.sort(self.weights)  # fixes the order of the sums
            size = float(weights.sum() ** 2 / np.square(weights).sum())
        if not self.has_shared_units:
            return size
        # Copies add nothing. A group's rows are assumed to lie halfway to being copies.
        fraction = self.unit_count / len(self)
        return size * (fraction if self.group_name is None else np.sqrt(fraction))

    def compute_strata(self, quantile_count: int) -> IntArray:
        """Return each row's class, or for regression its quantile of the target."""
        if not self.is_regression:
            return self.target_values
        fractions = np.arange(1, quantile_count) / quantile_count
        edges = np.quantile(self.target_values, fractions, method="lower")
        return np.searchsorted(edges, self.target_values).astype(np.int16)

    def find_canonical_order(self) -> IntArray:
        """Return the row indices in an order that depends only on their contents."""
        keys = [self.row_weights, self.target_values, *(feature.codes for feature in self.features)]
        return np.lexsort([self.unit_keys, *keys])

    @property
    def has_shared_units(self) -> bool:
        return self.group_name is not None or self.copied_row_count > 0

    @cached_property
    def unit_codes(self) -> IntArray:
        """Each row's sampling unit, from 0: its group, its set of copies, or the row itself."""
        return np.unique(self.unit_keys, return_inverse=True)[1]

    @property
    def unit_count(self) -> int:
        return int(self.unit_codes.max()) + 1 if self.has_shared_units else len(self)

    def take_rows(self, row_indices: IntArray) -> Dataset:
        features = map_parallel(
            lambda feature: feature.take_rows(row_indices),
            self.features,
            len(row_indices) > MIN_ROWS_FOR_THREADS,
        )
        return replace(
            self,
            target_values=self.target_values[row_indices],
            weights=None if self.weights is None else self.weights[row_indices],
            features=tuple(features),
            table_row_indices=self.table_row_indices[row_indices],
            unit_keys=self.unit_keys[row_indices],
        )

    def impute_missing(self) -> Dataset:
        features = map_parallel(
            lambda feature: feature.impute_missing(self.weights),
            self.features,
            len(self) > MIN_ROWS_FOR_THREADS,
        )
        return replace(self, features=tuple(features))
