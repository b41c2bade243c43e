"""A trained tree with its feature and class names. It contains no training rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import msgspec
import numpy as np

from id3desk.common.arrays import Array, BoolArray, FloatArray, IntArray
from id3desk.common.formatting import format_count, format_percent
from id3desk.table.core.derivation import Derivation
from id3desk.tree.accuracy import RegressionEstimate
from id3desk.tree.condition import Condition
from id3desk.tree.condition_wording import BinaryWording, Wording, select_category_wording
from id3desk.tree.feature import Feature
from id3desk.tree.nodes import SplitType, Tree
from id3desk.tree.probabilities import compute_class_probabilities, compute_probabilities
from id3desk.tree.settings import Settings, Task
from id3desk.tree.statistics import ClassCounts, TargetMoments
from id3desk.tree.targets import WEIGHT_TOLERANCE, ClassTarget, NodeSummary, NumericTarget, Target


class CostEstimate(msgspec.Struct, frozen=True):
    """Misclassification cost per row, in units of the lowest class cost, with a 95% interval."""

    mean: float
    interval_lower: float = msgspec.field(name="low")
    interval_upper: float = msgspec.field(name="high")
    baseline: float  # of the constant prediction with the lowest cost


class AccuracyEstimate(msgspec.Struct, frozen=True):
    """Accuracy on held-out rows, as a fraction from 0 to 1, with a 95% interval."""

    accuracy: float = msgspec.field(name="right")
    interval_lower: float = msgspec.field(name="low")
    interval_upper: float = msgspec.field(name="high")
    baseline_accuracy: float = msgspec.field(name="guessing")  # of predicting the majority class
    row_count: int = msgspec.field(name="rows")
    method_description: str = msgspec.field(name="how")
    headline: str
    caveats: tuple[str, ...] = ()
    # The unit of cross-validation, as a plural noun such as "patients".
    unit_noun: str = msgspec.field(default="rows", name="unit")
    cost: CostEstimate | None = None  # set only if the class costs are unequal


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel:
    """Immutable data. `id3desk.prediction` applies it to rows and `id3desk.tree.io` stores it.

    Unless stated otherwise, an array property has shape (nodes,).
    """

    target_name: str
    classes: tuple[
        str, ...
    ]  # sorted, or in the order of an ordinal target; a tie goes to the first
    features: tuple[Feature, ...]
    tree: Tree
    settings: Settings
    accuracy: AccuracyEstimate | RegressionEstimate | None = None
    excluded_row_count: int = 0  # rows with a missing target value, or of weight 0
    target_derivation: Derivation | None = None
    # Set for regression, which has no `classes`. Its range is the axis of the node histograms.
    numeric_target: Feature | None = None

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of {self.target_name!r}: "
            f"{self.settings.method}, {self.leaf_count} leaves>"
        )

    @property
    def is_regression(self) -> bool:
        return self.numeric_target is not None

    @property
    def task(self) -> Task:
        return "regression" if self.is_regression else "classification"

    @cached_property
    def target(self) -> Target:
        if self.numeric_target:
            return NumericTarget(self.format_target_value)
        return self._class_target

    @cached_property
    def _class_target(self) -> ClassTarget:
        return ClassTarget(self.classes, build_class_costs(self.classes, self.settings))

    @property
    def target_feature(self) -> Feature:
        """A feature that encodes the target column of new rows as class indices or numbers."""
        return self.numeric_target or Feature(
            self.target_name, "category", self.classes, derivation=self.target_derivation
        )

    @property
    def leaf_count(self) -> int:
        return int(np.count_nonzero(self.tree.is_leaf))

    @cached_property
    def used_feature_indices(self) -> list[int]:
        """The ascending indices of the features that occur in a split."""
        return np.flatnonzero(np.bincount(self.tree.feature_indices + 1)[1:]).tolist()

    @cached_property
    def used_features(self) -> list[Feature]:
        return [self.features[index] for index in self.used_feature_indices]

    @property
    def class_costs(self) -> FloatArray:
        """The cost of misclassifying a row of each class, shape (classes,)."""
        return self._class_target.costs

    @property
    def class_counts(self) -> ClassCounts:
        return cast(ClassCounts, self.tree.statistics)

    @property
    def moments(self) -> TargetMoments:
        return cast(TargetMoments, self.tree.statistics)

    @cached_property
    def _predicted_entries(self) -> IntArray:
        return self._class_target.find_predicted_entries(self.class_counts)

    @cached_property
    def predictions(self) -> Array:
        """The prediction of each node: an index into `classes`, or a number."""
        return self.target.compute_predictions(self.tree.statistics)

    @cached_property
    def correct_counts(self) -> IntArray:
        """The number of each node's training rows that have its predicted class."""
        return self.class_counts.entries.items[self._predicted_entries, 1]

    @cached_property
    def is_cost_overridden(self) -> BoolArray:
        """Whether the class costs make a node predict a class other than its majority class."""
        if self.is_regression:
            return np.zeros(len(self.tree), bool)
        equal_costs = ClassTarget(self.classes, np.ones(len(self.classes)))
        weights = self.class_counts.entry_weights
        majority_weights = weights[equal_costs.find_predicted_entries(self.class_counts)]
        return weights[self._predicted_entries] < majority_weights * (1 - WEIGHT_TOLERANCE)

    @cached_property
    def is_weighted(self) -> bool:
        """Whether the training rows had weights, so that displays add weight fractions."""
        if self.is_regression:
            return not np.array_equal(self.moments.weights, self.moments.row_counts)
        return self.class_counts.weighted_counts is not None

    @cached_property
    def weight_fractions(self) -> FloatArray:
        """Each node's fraction of the total row weight."""
        return self.tree.statistics.weights / self.tree.statistics.weights[0]

    @property
    def intervals(self) -> FloatArray:
        """The 80% prediction interval of each node of a regression tree, shape (nodes, 2)."""
        return cast(FloatArray, self.moments.intervals)

    @cached_property
    def probabilities(self) -> FloatArray:
        """The smoothed probability of each node's predicted class."""
        return compute_class_probabilities(
            self.tree, self.class_counts, len(self.classes), self.predictions
        )

    def compute_probabilities(self, node_indices: IntArray) -> FloatArray:
        """Return smoothed class probabilities, shape (len(node_indices), classes)."""
        return compute_probabilities(self.tree, self.class_counts, len(self.classes), node_indices)

    def with_accuracy(self, accuracy: AccuracyEstimate | RegressionEstimate | None) -> Self:
        return replace(self, accuracy=accuracy)

    def summarize_node(self, node_index: int) -> NodeSummary:
        return self.target.summarize_node(self.tree.statistics, self.predictions, node_index)

    def get_prediction_text(self, node_index: int) -> str:
        return self.summarize_node(node_index).prediction

    def format_target_value(self, value: float) -> str:
        """Return a prediction, mean or bound of a regression tree in the target's own format."""
        return self.target_feature.format_estimate(value)

    def format_interval(self, node_index: int) -> str:
        """Return a regression node's prediction interval, such as '$90 to $140'."""
        return " to ".join(map(self.format_target_value, self.intervals[node_index].tolist()))

    def format_support(self, node_index: int) -> str:
        """Return text such as '40 rows', or '40 rows (12% of the total weight)'."""
        count_text = format_count(int(self.tree.row_counts[node_index]), "row")
        if not self.is_weighted:
            return count_text
        fraction_text = format_percent(self.weight_fractions[node_index])
        return f"{count_text} ({fraction_text} of the total weight)"

    def get_class_counts(self, node_index: int) -> IntArray:
        """Return the node's training row count for every class, shape (classes,)."""
        counts = np.zeros(len(self.classes), np.int64)
        class_indices, row_counts = self.class_counts.entries[node_index].T
        counts[class_indices] = row_counts
        return counts

    def get_split_feature(self, node_index: int) -> Feature | None:
        """Return the feature that the node splits on, or None at a leaf."""
        if self.tree.is_leaf[node_index]:
            return None
        return self.features[self.tree.feature_indices[node_index]]

    def get_condition(self, node_index: int) -> Condition:
        """Return the condition on the branch from the parent to `node_index`, a non-root node."""
        tree = self.tree
        parent_index = tree.parent_indices[node_index]
        feature = self.features[tree.feature_indices[parent_index]]
        is_first_child = node_index == tree.child_offsets[parent_index]
        categories, lower_bound, upper_bound = None, None, None
        wording: Wording | None = None
        match int(tree.split_types[parent_index]):
            case SplitType.CATEGORY:
                category_indices = tree.branch_categories[node_index].tolist()
                categories = tuple(feature.categories[index] for index in category_indices)
                excludes_missing_rows = bool(
                    self._has_missing_rows_below[parent_index]
                    and not tree.has_missing_rows[node_index]
                )
                wording = select_category_wording(feature, category_indices, excludes_missing_rows)
            case SplitType.MISSING:
                categories = None if is_first_child else ()
            case SplitType.THRESHOLD if is_first_child:
                upper_bound = float(tree.thresholds[parent_index])
            case SplitType.THRESHOLD:
                lower_bound = float(tree.thresholds[parent_index])
        if feature.is_binary:
            wording = BinaryWording()
        return Condition(
            feature_name=feature.name,
            column_type=feature.column_type,
            categories=categories,
            lower_bound=lower_bound,
            upper_bound=upper_bound,
            matches_missing=bool(tree.is_missing_branch[node_index]),
            has_missing_rows=bool(tree.has_missing_rows[node_index]),
            unit=feature.unit,
            is_duration=bool(feature.parse_options.duration_format),
            wording=wording,
        )

    @cached_property
    def _has_missing_rows_below(self) -> BoolArray:
        """Whether any training row of a node had a missing value of its split feature."""
        return self.tree.sum_children(self.tree.has_missing_rows) > 0

    def get_path_conditions(self, node_index: int) -> tuple[Condition, ...]:
        """Return one condition per branch from the root to `node_index`, unmerged."""
        return tuple(map(self.get_condition, self.tree.get_path(node_index)[1:]))


def build_class_costs(classes: tuple[str, ...], settings: Settings) -> FloatArray:
    """Return the misclassification cost of each class, shape (classes,). The default is 1."""
    return np.array([settings.costs.get(label, 1.0) for label in classes], float)
