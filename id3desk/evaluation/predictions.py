"""Out-of-sample predictions, beside the observed values of their rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from id3desk.common.arrays import Array, BoolArray, FloatArray, IntArray
from id3desk.common.formatting import format_percent
from id3desk.evaluation.intervals import estimate_proportion
from id3desk.tree.accuracy import Metric
from id3desk.tree.model import TreeModel


class RocCurve(NamedTuple):
    """One point per distinct probability threshold, descending. Each array runs from 0 to 1."""

    selected_fraction: FloatArray  # of all rows; the x axis of a cumulative gains chart
    true_positive_rate: FloatArray
    false_positive_rate: FloatArray

    @property
    def auc(self) -> float:
        """The area under the ROC curve."""
        return float(np.trapezoid(self.true_positive_rate, self.false_positive_rate))


@dataclass(frozen=True, eq=False, kw_only=True)
class ValidationPredictions:
    """The arrays named in `ROW_FIELDS` have one entry per evaluated row."""

    ROW_FIELDS: ClassVar[tuple[str, ...]] = (
        "table_row_indices", "observed", "predicted", "weights", "unit_codes",
    )  # fmt: skip

    table_row_indices: IntArray
    observed: Array  # a class index or a number
    predicted: Array
    weights: FloatArray | None = None
    unit_codes: IntArray | None = None  # each row's group or set of copies; None if independent

    def __len__(self) -> int:
        return len(self.observed)

    @cached_property
    def row_weights(self) -> FloatArray:
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def unit_count(self) -> int:
        """The number of independent sampling units."""
        if self.unit_codes is None:
            return len(self)
        return int(np.count_nonzero(np.bincount(self.unit_codes)))

    def compute_mean(self, values: FloatArray | BoolArray) -> float:
        """Return the weighted mean of one value per row."""
        return float(np.average(values, weights=self.weights))

    def estimate_proportion(
        self, values: FloatArray | BoolArray, row_mask: BoolArray | slice = slice(None)
    ) -> Metric:
        """Return the weighted mean of `values`, from 0 to 1, over the rows in `row_mask`."""
        unit_codes = None if self.unit_codes is None else self.unit_codes[row_mask]
        return estimate_proportion(
            values[row_mask].astype(float), unit_codes, self.row_weights[row_mask]
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in cls.ROW_FIELDS
            if getattr(parts[0], name) is not None
        }
        return replace(parts[0], **arrays)


@dataclass(frozen=True, eq=False, kw_only=True)
class NumericPredictions(ValidationPredictions):
    ROW_FIELDS: ClassVar[tuple[str, ...]] = (*ValidationPredictions.ROW_FIELDS, "is_covered")

    is_covered: BoolArray  # the observed value lies in the 80% prediction interval

    @cached_property
    def residuals(self) -> FloatArray:
        """Observed minus predicted."""
        return np.asarray(self.observed - self.predicted)

    def find_largest_errors(self, max_count: int) -> IntArray:
        """Return indices into these arrays, by descending absolute residual, without exact hits."""
        errors = np.abs(self.residuals)
        count = min(max_count, len(self))
        threshold = np.partition(errors, -count)[-count]
        indices = np.flatnonzero((errors >= threshold) & (errors > 0))
        return indices[np.lexsort((self.table_row_indices[indices], -errors[indices]))][:count]


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassPredictions(ValidationPredictions):
    """A label is an index into `classes`. Rates use the row weights; counts are rows."""

    ROW_FIELDS: ClassVar[tuple[str, ...]] = (*ValidationPredictions.ROW_FIELDS, "node_indices")

    classes: tuple[str, ...]
    node_indices: IntArray  # into `node_probabilities`, which the rows of one leaf share
    node_probabilities: FloatArray  # shape (nodes, classes)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        offsets = np.cumsum([0, *(len(part.node_probabilities) for part in parts[:-1])])
        shifted = [
            replace(part, node_indices=part.node_indices + offset)
            for part, offset in zip(parts, offsets, strict=True)
        ]
        probabilities = np.concatenate([part.node_probabilities for part in parts])
        return replace(super().concatenate(shifted), node_probabilities=probabilities)

    @cached_property
    def confusion_matrix(self) -> IntArray:
        """Row counts, indexed by [true label, predicted label]."""
        return self._sum_cells(None)

    @cached_property
    def weighted_confusion_matrix(self) -> FloatArray:
        return self._sum_cells(self.row_weights)

    @property
    def accuracy(self) -> float:
        return self.compute_mean(self.predicted == self.observed)

    @property
    def precision(self) -> FloatArray:
        """Per class; NaN for a class that is never predicted."""
        return self._divide_diagonal(self.weighted_confusion_matrix.sum(axis=0))

    @property
    def recall(self) -> FloatArray:
        """Per class; NaN for a class that no row has."""
        return self._divide_diagonal(self.weighted_confusion_matrix.sum(axis=1))

    def format_cell(self, true_label: int, predicted_label: int) -> str:
        """Return a confusion matrix cell's row count and, with weights, its weight fraction."""
        count = self.confusion_matrix[true_label, predicted_label]
        if self.weights is None or not count:
            return f"{count:,}"
        weight = self.weighted_confusion_matrix[true_label, predicted_label]
        return f"{count:,} ({format_percent(weight / self._total_weight)})"

    @cached_property
    def _total_weight(self) -> float:
        return float(self.row_weights.sum())

    def get_table_row_indices(self, true_label: int, predicted_label: int) -> IntArray:
        """Return the sorted table rows in one cell of the confusion matrix."""
        row_mask = (self.observed == true_label) & (self.predicted == predicted_label)
        return np.sort(self.table_row_indices[row_mask])

    def rank_rows(self, label: int) -> IntArray:
        """Return each row's dense rank by its probability of `label`; 0 is the highest."""
        node_ranks = np.unique(-self.node_probabilities[:, label], return_inverse=True)[1]
        return node_ranks[self.node_indices]

    def compute_roc_curve(self, label: int) -> RocCurve | None:
        """Return the one-vs-rest curve of `label`; None without both positive and negative rows."""
        is_positive = self.observed == label
        if is_positive.all() or not is_positive.any():
            return None
        row_ranks = self.rank_rows(label)
        true_positives, false_positives = (
            np.append(0, np.bincount(row_ranks, self.row_weights * row_mask).cumsum())
            for row_mask in (is_positive, ~is_positive)
        )
        selected = true_positives + false_positives
        return RocCurve(
            selected_fraction=selected / selected[-1],
            true_positive_rate=true_positives / true_positives[-1],
            false_positive_rate=false_positives / false_positives[-1],
        )

    def _sum_cells(self, weights: FloatArray | None) -> Array:
        class_count = len(self.classes)
        cell_indices = self.observed.astype(np.int64) * class_count + self.predicted
        return np.bincount(cell_indices, weights, class_count**2).reshape(class_count, class_count)

    def _divide_diagonal(self, totals: FloatArray) -> FloatArray:
        return self.weighted_confusion_matrix.diagonal() / np.where(totals > 0, totals, np.nan)


def build_predictions(
    model: TreeModel,
    terminal_nodes: IntArray,
    observed: Array,
    *,
    unseen_classes: Sequence[str] = (),
    **row_arrays: Any,
) -> ValidationPredictions:
    """Return the predictions for rows that end at `terminal_nodes` of `model`.

    `unseen_classes` follow the model's classes, with probability 0. `row_arrays` are the other
    fields of `ValidationPredictions`.
    """
    row_arrays.update(observed=observed, predicted=model.predictions[terminal_nodes])
    if model.is_regression:
        lower, upper = model.intervals[terminal_nodes].T
        return NumericPredictions(
            is_covered=(lower <= observed) & (observed <= upper), **row_arrays
        )
    distinct_nodes, node_indices = np.unique(terminal_nodes, return_inverse=True)
    probabilities = model.compute_probabilities(distinct_nodes)
    return ClassPredictions(
        classes=(*model.classes, *unseen_classes),
        node_indices=node_indices,
        node_probabilities=np.pad(probabilities, [(0, 0), (0, len(unseen_classes))]),
        **row_arrays,
    )
