"""What a tree predicts. A `Target` turns node statistics into predictions and losses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from id3desk.common.arrays import Array, FloatArray, IntArray
from id3desk.common.ragged import find_run_argmax
from id3desk.tree.statistics import ClassCounts, NodeStatistics, TargetMoments

WEIGHT_TOLERANCE = 1e-9


class NodeSummary(NamedTuple):
    """What views and exports show for one node."""

    prediction: str
    row_count: int
    impurity: float
    class_counts: list[tuple[int, int]]  # (class index, row count) of each class that occurs
    mean: float | None = None  # this and the rest: numeric targets only
    interval: tuple[float, float] | None = None
    histogram: list[int] | None = None


class Target[S: NodeStatistics](Protocol):
    """Works on all nodes, or on many rows, per call."""

    def compute_predictions(self, statistics: S) -> Array:
        """Return the prediction that minimizes the loss at each node."""

    def compute_risk(self, statistics: S) -> FloatArray:
        """Return each node's total loss on its training rows if it were a leaf."""

    def compute_max_risk(self, statistics: S) -> FloatArray:
        """Return the upper bound of `compute_risk`, which turns a risk into an error rate."""

    def compute_losses(self, predictions: Array, observed: Array) -> FloatArray:
        """Return the loss of each prediction, for a row of weight 1."""

    def summarize_node(self, statistics: S, predictions: Array, node_index: int) -> NodeSummary:
        """`predictions` come from `compute_predictions`."""


@dataclass(frozen=True, eq=False)
class ClassTarget:
    """Predictions and observations are indices into `classes`."""

    classes: tuple[str, ...]
    costs: FloatArray  # of misclassifying a row of each class

    def find_predicted_entries(self, statistics: ClassCounts) -> IntArray:
        """Return each node's entry with the highest weight times cost. The first takes a tie."""
        entry_costs = self._compute_entry_costs(statistics)
        return find_run_argmax(entry_costs, statistics.entries.offsets[:-1], WEIGHT_TOLERANCE)

    def compute_predictions(self, statistics: ClassCounts) -> IntArray:
        return statistics.entry_classes[self.find_predicted_entries(statistics)]

    def compute_risk(self, statistics: ClassCounts) -> FloatArray:
        entry_costs = self._compute_entry_costs(statistics)
        avoided_costs = entry_costs[self.find_predicted_entries(statistics)]
        return statistics.sum_entries(entry_costs) - avoided_costs

    def compute_max_risk(self, statistics: ClassCounts) -> FloatArray:
        return statistics.sum_entries(self._compute_entry_costs(statistics))

    def compute_losses(self, predictions: IntArray, observed: IntArray) -> FloatArray:
        return self.costs.take(observed) * (predictions != observed)

    def summarize_node(
        self, statistics: ClassCounts, predictions: IntArray, node_index: int
    ) -> NodeSummary:
        return NodeSummary(
            prediction=self.classes[predictions[node_index]],
            row_count=int(statistics.row_counts[node_index]),
            impurity=float(statistics.impurities[node_index]),
            class_counts=list(map(tuple, statistics.entries[node_index].tolist())),
        )

    def _compute_entry_costs(self, statistics: ClassCounts) -> FloatArray:
        return statistics.entry_weights * self.costs[statistics.entry_classes]


@dataclass(frozen=True, eq=False)
class NumericTarget:
    """The loss is the squared error in units of `loss_unit`."""

    format_value: Callable[[float], str] = "{:g}".format
    loss_unit: float = 1.0

    def compute_predictions(self, statistics: TargetMoments) -> FloatArray:
        return statistics.predictions

    def compute_risk(self, statistics: TargetMoments) -> FloatArray:
        biases = statistics.predictions - statistics.means
        return statistics.weights * (statistics.variances + biases**2) / self.loss_unit

    def compute_max_risk(self, statistics: TargetMoments) -> FloatArray:
        return np.full(len(statistics.weights), np.inf)

    def compute_losses(self, predictions: FloatArray, observed: FloatArray) -> FloatArray:
        return (predictions - observed) ** 2 / self.loss_unit

    def summarize_node(
        self, statistics: TargetMoments, predictions: FloatArray, node_index: int
    ) -> NodeSummary:
        intervals, histograms = statistics.intervals, statistics.histograms
        return NodeSummary(
            prediction=self.format_value(float(predictions[node_index])),
            row_count=int(statistics.row_counts[node_index]),
            impurity=float(statistics.variances[node_index]),
            class_counts=[],
            mean=float(statistics.means[node_index]),
            interval=None if intervals is None else tuple(intervals[node_index].tolist()),
            histogram=None if histograms is None else histograms[node_index].tolist(),
        )
