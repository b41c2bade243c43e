"""Sufficient statistics of the training rows at each node."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.common.ragged import RaggedArray, concatenate_ranges
from id3desk.tree.topology import Topology


class NodeStatistics(Protocol):
    """Every array has one entry per node."""

    @property
    def row_counts(self) -> IntArray: ...

    @property
    def weights(self) -> FloatArray:
        """The sum of the row weights; equal to `row_counts` without a weight column."""

    @property
    def impurities(self) -> FloatArray: ...

    @property
    def is_pure(self) -> BoolArray:
        """Whether all rows of the node have the same target value."""

    @property
    def parameter_counts(self) -> IntArray:
        """The number of free parameters of each node's prediction."""

    def take(self, node_indices: IntArray) -> Self: ...

    def merge_leaves(self, tree: Topology) -> Self:
        """Return the statistics of all nodes of `tree`, given these, of its leaves in order."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self: ...


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """Lists only the classes that occur, so 500 classes do not cost 500 numbers per node."""

    entries: RaggedArray  # per node, (class index, row count) pairs in ascending class order
    weighted_counts: FloatArray | None = None  # per entry, if the rows have weights

    @property
    def entry_classes(self) -> IntArray:
        return self.entries.items[:, 0]

    @property
    def entry_weights(self) -> FloatArray:
        return self.entries.items[:, 1] if self.weighted_counts is None else self.weighted_counts

    def to_dense(self, class_count: int) -> FloatArray:
        """Return the class weights, shape (nodes, `class_count`)."""
        weights = np.zeros((len(self.entries.offsets) - 1, class_count))
        weights[self.entries.segment_indices, self.entry_classes] = self.entry_weights
        return weights

    def sum_entries(self, entry_values: FloatArray) -> FloatArray:
        """Return the sum of `entry_values` at each node."""
        return np.add.reduceat(entry_values, self.entries.offsets[:-1])

    @cached_property
    def row_counts(self) -> IntArray:
        return self.sum_entries(self.entries.items[:, 1])

    @cached_property
    def weights(self) -> FloatArray:
        return self.sum_entries(self.entry_weights)

    @cached_property
    def impurities(self) -> FloatArray:
        """Entropy in bits."""
        fractions = self.entry_weights / np.repeat(self.weights, self.entries.lengths)
        return 0.0 - self.sum_entries(fractions * np.log2(fractions))

    @property
    def is_pure(self) -> BoolArray:
        return self.entries.lengths == 1

    @property
    def parameter_counts(self) -> IntArray:
        return self.entries.lengths - 1

    def take(self, node_indices: IntArray) -> ClassCounts:
        entries = self.entries.take(node_indices)
        if self.weighted_counts is None:
            return ClassCounts(entries)
        entry_indices = concatenate_ranges(self.entries.offsets[node_indices], entries.lengths)
        return ClassCounts(entries, self.weighted_counts[entry_indices])

    def merge_leaves(self, tree: Topology) -> ClassCounts:
        totals = np.zeros((len(tree), int(self.entry_classes.max()) + 1, 2))
        nodes = np.flatnonzero(tree.is_leaf)[self.entries.segment_indices]
        totals[nodes, self.entry_classes] = np.column_stack(
            [self.entries.items[:, 1], self.entry_weights]
        )
        totals = tree.sum_subtrees(totals)
        nodes, classes = np.nonzero(totals[:, :, 0])
        row_counts, weights = totals[nodes, classes].T
        items = np.column_stack([classes, row_counts.astype(np.int64)])
        entries = RaggedArray.from_lengths(np.bincount(nodes), items)
        return ClassCounts(entries, None if self.weighted_counts is None else weights)

    @classmethod
    def concatenate(cls, parts: Sequence[ClassCounts]) -> ClassCounts:
        entries = RaggedArray.concatenate([part.entries for part in parts])
        if parts[0].weighted_counts is None:
            return cls(entries)
        return cls(entries, np.concatenate([part.entry_weights for part in parts]))


@dataclass(frozen=True, eq=False, kw_only=True)
class TargetMoments:
    """Statistics of a numeric target. Means and variances use the row weights."""

    row_counts: IntArray
    weights: FloatArray
    means: FloatArray
    variances: FloatArray  # divided by the weight, not by the degrees of freedom
    predictions: FloatArray  # the means, smoothed by the Recommended method
    # A trained model has the following; a tree that is still growing does not.
    intervals: FloatArray | None = None  # shape (nodes, 2): the 80% prediction interval
    histograms: IntArray | None = None  # shape (nodes, bins), over `NumericTarget.bin_edges`

    @property
    def impurities(self) -> FloatArray:
        return self.variances

    @property
    def is_pure(self) -> BoolArray:
        return self.variances == 0

    @property
    def parameter_counts(self) -> IntArray:
        return np.ones(len(self.means), int)

    def take(self, node_indices: IntArray) -> TargetMoments:
        arrays = self._get_arrays().items()
        return TargetMoments(**{name: values[node_indices] for name, values in arrays})

    def merge_leaves(self, tree: Topology) -> TargetMoments:
        values = np.zeros((4, len(tree)))
        values[:, tree.is_leaf] = self.row_counts, self.weights, self.means, self.variances
        row_counts, weights = tree.sum_subtrees(values[:2].T).T
        means, variances = values[2:]
        for level in reversed(tree.levels[1:]):
            parents = tree.parent_indices[level]
            fractions = weights[level] / weights[parents]
            np.add.at(means, parents, fractions * means[level])
            squares = variances[level] + (means[level] - means[parents]) ** 2
            np.add.at(variances, parents, fractions * squares)
        return TargetMoments(
            row_counts=row_counts.astype(np.int64),
            weights=weights,
            means=means,
            variances=variances,
            predictions=means,
        )

    @classmethod
    def concatenate(cls, parts: Sequence[TargetMoments]) -> TargetMoments:
        arrays = [part._get_arrays() for part in parts]
        return cls(**{name: np.concatenate([x[name] for x in arrays]) for name in arrays[0]})

    def _get_arrays(self) -> dict[str, FloatArray]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: array for name, array in values.items() if array is not None}
