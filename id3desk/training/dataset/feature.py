"""One input feature as integer codes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.tree.feature import Feature

MISSING_CODE = 0


@dataclass(frozen=True, eq=False)
class EncodedFeature:
    """Code 0 is a missing value. The other codes ascend with the value."""

    feature: Feature
    codes: IntArray  # per row
    values: FloatArray  # per code: the number, or the index into `feature.categories`
    imputed_code: int = MISSING_CODE  # replaces missing values, after `impute_missing`
    is_imputed: BoolArray | None = None  # per row

    @property
    def is_numeric(self) -> bool:
        """Whether the values are numbers or dates."""
        return self.feature.column_type != "category"

    @property
    def is_ordered(self) -> bool:
        """Whether splits are thresholds on `values`: numbers, dates and ordinal categories."""
        return self.is_numeric or self.feature.is_ordinal

    @property
    def is_missing(self) -> BoolArray:
        """Per row, whether the value was missing before any imputation."""
        return self.codes == MISSING_CODE if self.is_imputed is None else self.is_imputed

    @property
    def is_date(self) -> bool:
        return self.feature.column_type == "date"

    @cached_property
    def has_missing(self) -> bool:
        return not self.codes.all()

    def take_rows(self, row_indices: IntArray) -> EncodedFeature:
        is_imputed = None if self.is_imputed is None else self.is_imputed[row_indices]
        return replace(self, codes=self.codes.take(row_indices), is_imputed=is_imputed)

    def impute_missing(self, weights: FloatArray | None = None) -> EncodedFeature:
        """Replace missing values by the median of an ordered feature, or else by the mode."""
        counts = np.bincount(self.codes, weights, minlength=len(self.values))
        missing_count, counts[MISSING_CODE] = counts[MISSING_CODE], 0
        if not counts.any():
            return self
        codes, values, imputed_code = self.codes, self.values, int(counts.argmax())
        if self.is_ordered:
            median = self._compute_median(counts)
            imputed_code = int(np.searchsorted(values[1:], median)) + 1
            if values[imputed_code] != median:
                values = np.insert(values, imputed_code, median)
                codes = codes.astype(np.min_scalar_type(len(values))) + (codes >= imputed_code)
        is_missing = codes == MISSING_CODE if missing_count else None
        if is_missing is not None:
            codes = np.where(is_missing, imputed_code, codes)
        return replace(
            self, codes=codes, values=values, imputed_code=imputed_code, is_imputed=is_missing
        )

    def _compute_median(self, counts: FloatArray) -> float:
        cumulative_counts = counts.cumsum()
        half = cumulative_counts[-1] / 2
        lower = self.values[np.searchsorted(cumulative_counts, half, "left")]
        upper = self.values[np.searchsorted(cumulative_counts, half, "right")]
        median = lower if lower == upper or self.feature.is_ordinal else lower / 2 + upper / 2
        return np.floor(median) if self.is_date else median
