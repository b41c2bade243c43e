"""The tree as a sequence of node records, for exports that store it as a table."""

from collections.abc import Iterator
from typing import NamedTuple

from id3desk.common.arrays import FloatArray
from id3desk.common.progress import ProgressCallback
from id3desk.tree.condition import Condition
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import SplitType


class NodeRecord(NamedTuple):
    node_index: int
    prediction: str
    split_feature: Feature | None  # None at a leaf
    branches: dict[int, Condition]  # by child index

    @property
    def missing_child(self) -> int | None:
        """The child that receives missing values, if any."""
        branches = self.branches.items()
        return next((child for child, condition in branches if condition.matches_missing), None)

    @property
    def threshold(self) -> float | None:
        """The upper bound of an ordered split's first branch; None if it takes every value."""
        return next(iter(self.branches.values())).upper_bound

    @property
    def children_by_category(self) -> dict[str, int]:
        return {
            category: child
            for child, condition in self.branches.items()
            for category in condition.categories or ()
        }


def iterate_nodes(model: TreeModel, progress: ProgressCallback) -> Iterator[NodeRecord]:
    """Yield a record for each node, in breadth-first order."""
    for node_index in range(len(model.tree)):
        progress(node_index / len(model.tree))
        yield NodeRecord(
            node_index,
            model.get_prediction_text(node_index),
            model.get_split_feature(node_index),
            {child: model.get_condition(child) for child in model.tree.get_children(node_index)},
        )


def get_feature_thresholds(model: TreeModel, feature_index: int) -> FloatArray:
    """Return the thresholds of all threshold splits on the feature."""
    tree = model.tree
    is_threshold_split = tree.split_types == SplitType.THRESHOLD
    return tree.thresholds[is_threshold_split & (tree.feature_indices == feature_index)]
