"""The loss that the Recommended method minimizes, for either kind of target.

Each row is a vector of *moments*, such that its loss at a leaf is the dot product with the leaf's
*loss coefficients*. Sums of moments are therefore sufficient statistics.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.training.criteria.base import BinaryCriterion
from id3desk.training.criteria.impurity import quantize_weights
from id3desk.training.criteria.regression import RegressionCriterion
from id3desk.training.criteria.soft_labels import SoftLabelCriterion
from id3desk.training.dataset.dataset import Dataset
from id3desk.tree.nodes import Tree
from id3desk.tree.statistics import ClassCounts, NodeStatistics, TargetMoments
from id3desk.tree.targets import ClassTarget, Target

BRIER_WEIGHT = 2.0  # relative to the misclassification cost
MIN_SIBLING_Z_SCORE = 1.96
TEMPERATURE_EXPONENTS = (0.8, 1.0, 1.25, 1.5, 2.0, 3.0)
MIN_RELATIVE_PROBABILITY = 0.02
REGRESSION_SIGNAL_SCALE = 0.12
CHANCE_CORRECTED_ERRORS, REGRESSION_CHANCE_GAIN_ROWS = 2.5, 8.0
OUTPUT_RESOLUTION = 2.0**-24  # hides rounding errors, so rescaling the target changes nothing
FOREST_PRIOR_ROWS = 30.0
MAX_CALIBRATION_SLOPE = 1.5


class Objective(Protocol):
    """Moments have shape (moments, rows), and their sums shape (nodes, moments)."""

    @property
    def signal_scale(self) -> float:
        """The fraction of the rows that carry information: the error rate of the root."""

    @property
    def chance_gain_rows(self) -> float:
        """The loss that the best split of pure noise removes, in units of a row's mean loss."""

    def encode_outputs(self, dataset: Dataset) -> FloatArray:
        """Return what the forest averages, shape (outputs, rows)."""

    def calibrate(self, predicted: FloatArray, observed: FloatArray) -> FloatArray:
        """Recalibrate forest outputs, whose first columns are the predictions for `observed`."""

    def compute_moments(self, outputs: FloatArray, weights: FloatArray) -> FloatArray: ...

    def sum_moments(self, statistics: NodeStatistics) -> FloatArray: ...

    def create_criterion(self, outputs: FloatArray, weights: FloatArray) -> BinaryCriterion: ...

    def compute_coefficients(self, sums: FloatArray, real_sums: FloatArray) -> FloatArray:
        """Return each node's loss coefficients. `real_sums` leave out the synthetic rows."""

    def find_redundant_pairs(
        self, real_sums: FloatArray, row_counts: IntArray, first_children: IntArray
    ) -> BoolArray:
        """Mark the sibling pairs that a reader could not tell apart as leaves."""

    def smooth_predictions(self, tree: Tree, sums: FloatArray) -> Tree:
        """Return `tree` with the predictions that this objective implies."""


@dataclass(frozen=True, eq=False)
class ClassificationObjective:
    """Misclassification cost plus `BRIER_WEIGHT` times the Brier score."""

    costs: FloatArray
    signal_scale: float

    @property
    def chance_gain_rows(self) -> float:
        return CHANCE_CORRECTED_ERRORS / self.signal_scale

    def encode_outputs(self, dataset: Dataset) -> FloatArray:
        return np.eye(len(self.costs))[:, dataset.target_values]

    def calibrate(self, predicted: FloatArray, observed: FloatArray) -> FloatArray:
        """Temperature scaling, by the Brier score."""
        known = predicted[:, : observed.shape[1]]
        exponent = min(
            TEMPERATURE_EXPONENTS, key=lambda x: np.square(_normalize(known**x) - observed).sum()
        )
        scaled = predicted**exponent
        return _normalize(scaled * (scaled >= MIN_RELATIVE_PROBABILITY * scaled.max(axis=0)))

    def compute_moments(self, outputs: FloatArray, weights: FloatArray) -> FloatArray:
        return outputs * weights

    def sum_moments(self, statistics: NodeStatistics) -> FloatArray:
        assert isinstance(statistics, ClassCounts)
        return statistics.to_dense(len(self.costs))

    def create_criterion(self, outputs: FloatArray, weights: FloatArray) -> BinaryCriterion:
        return SoftLabelCriterion.from_weights(outputs * weights)

    def compute_coefficients(self, sums: FloatArray, real_sums: FloatArray) -> FloatArray:
        probabilities = _normalize(sums.T).T
        squares = np.square(probabilities).sum(axis=1, keepdims=True)
        coefficients = self.costs + BRIER_WEIGHT * (1 - 2 * probabilities + squares)
        labels = self._predict(np.where(real_sums.any(axis=1, keepdims=True), real_sums, sums))
        coefficients[np.arange(len(labels)), labels] -= self.costs[labels]
        return coefficients

    def find_redundant_pairs(
        self, real_sums: FloatArray, row_counts: IntArray, first_children: IntArray
    ) -> BoolArray:
        """Same class, and a two-proportion z-test finds no difference in its rate."""
        pairs = np.array([first_children, first_children + 1])
        labels = self._predict(real_sums)[pairs]
        rates, sizes = _normalize(real_sums.T).T[pairs, labels], np.maximum(row_counts[pairs], 1)
        pooled_rates = (rates * sizes).sum(axis=0) / sizes.sum(axis=0)
        variances = pooled_rates * (1 - pooled_rates) * (1 / sizes).sum(axis=0)
        is_similar = (rates[0] - rates[1]) ** 2 <= MIN_SIBLING_Z_SCORE**2 * variances + 1e-12
        return (labels[0] == labels[1]) & is_similar

    def smooth_predictions(self, tree: Tree, sums: FloatArray) -> Tree:
        return tree  # a leaf's class always follows from its own rows

    def _predict(self, sums: FloatArray) -> IntArray:
        costs = sums * self.costs
        return (costs >= costs.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)


@dataclass(frozen=True, eq=False)
class RegressionObjective:
    """Squared error of the standardized target. The moments are w, w·y and w·y²."""

    center: float
    scale: float
    signal_scale: float = REGRESSION_SIGNAL_SCALE
    chance_gain_rows: float = REGRESSION_CHANCE_GAIN_ROWS

    def encode_outputs(self, dataset: Dataset) -> FloatArray:
        standardized = (dataset.target_values - self.center) / self.scale
        return np.rint(standardized / OUTPUT_RESOLUTION)[None] * OUTPUT_RESOLUTION

    def calibrate(self, predicted: FloatArray, observed: FloatArray) -> FloatArray:
        """Linear recalibration, which undoes the forest's shrinkage toward the mean."""
        known = predicted[0, : observed.shape[1]]
        deviations = known - known.mean()
        slope = deviations @ observed[0] / max(deviations @ deviations, OUTPUT_RESOLUTION)
        slope = np.clip(slope, 0, MAX_CALIBRATION_SLOPE)
        return observed.mean() + slope * (predicted - known.mean())

    def compute_moments(self, outputs: FloatArray, weights: FloatArray) -> FloatArray:
        return np.array([weights, weights * outputs[0], weights * outputs[0] ** 2])

    def sum_moments(self, statistics: NodeStatistics) -> FloatArray:
        assert isinstance(statistics, TargetMoments)
        means = (statistics.means - self.center) / self.scale
        squares = statistics.variances / self.scale**2 + means**2
        return np.column_stack([np.ones(len(means)), means, squares]) * statistics.weights[:, None]

    def create_criterion(self, outputs: FloatArray, weights: FloatArray) -> BinaryCriterion:
        return RegressionCriterion(values=outputs[0], weights=quantize_weights(weights)[0])

    def compute_coefficients(self, sums: FloatArray, real_sums: FloatArray) -> FloatArray:
        means = _compute_means(sums)
        return np.column_stack([means**2, -2 * means, np.ones(len(means))])

    def find_redundant_pairs(
        self, real_sums: FloatArray, row_counts: IntArray, first_children: IntArray
    ) -> BoolArray:
        return np.zeros(len(first_children), bool)

    def smooth_predictions(self, tree: Tree, sums: FloatArray) -> Tree:
        """Shrink each mean toward the forest's, by less where the node's rows agree."""
        statistics = tree.statistics
        assert isinstance(statistics, TargetMoments)
        differences = self.center + self.scale * _compute_means(sums) - statistics.means
        shrinkage = FOREST_PRIOR_ROWS / (FOREST_PRIOR_ROWS + statistics.row_counts)
        deviations = np.sqrt(statistics.variances)
        predictions = statistics.means + np.clip(shrinkage * differences, -deviations, deviations)
        return replace(tree, statistics=replace(statistics, predictions=predictions))


def create_objective(dataset: Dataset, target: Target, root: NodeStatistics) -> Objective:
    """`root` holds the statistics of all rows as its first node."""
    if isinstance(root, TargetMoments):
        return RegressionObjective(float(root.means[0]), float(np.sqrt(root.variances[0])) or 1.0)
    assert isinstance(root, ClassCounts) and isinstance(target, ClassTarget)
    class_weights = root.take(np.zeros(1, int)).entry_weights
    error_rate = 1 - class_weights.max() / class_weights.sum()
    return ClassificationObjective(target.costs, max(float(error_rate), 1 / len(dataset)))


def _normalize(class_weights: FloatArray) -> FloatArray:
    return class_weights / np.maximum(class_weights.sum(axis=0), 1e-300)


def _compute_means(sums: FloatArray) -> FloatArray:
    return sums[:, 1] / np.maximum(sums[:, 0], 1e-300)
