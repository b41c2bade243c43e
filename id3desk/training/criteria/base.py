"""The interface through which the splitter and the builder read the target.

A *segment* is one feature at one node of a batch, numbered `feature * node_count + node`.
A *bin* is one code that occurs in a segment. Every segment has at least one bin.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np

from id3desk.common.arrays import Array, FloatArray, IntArray
from id3desk.common.ragged import compute_run_lengths
from id3desk.tree.statistics import NodeStatistics

SCORE_TOLERANCE = 1e-9  # scores that differ by less are tied
MAX_CATEGORY_ORDERS = 4
ORDER_KEY_BITS = 40


@dataclass(frozen=True, eq=False, kw_only=True)
class NodeBatch:
    """Nodes that are evaluated in the same NumPy calls."""

    row_indices: IntArray  # grouped by node
    row_counts: IntArray  # per node
    impurity_units: FloatArray | float = 1.0  # per node, what an impurity of 1 stands for

    @property
    def node_count(self) -> int:
        return len(self.row_counts)

    @cached_property
    def node_indices(self) -> IntArray:
        """Each row's node, counted within the batch."""
        return np.repeat(np.arange(self.node_count, dtype=np.int32), self.row_counts)

    def tile_nodes(self, node_values: Array, segment_count: int) -> Array:
        """Expand `node_values`, shape (..., nodes), to shape (..., segments)."""
        return np.tile(node_values, segment_count // self.node_count)


@dataclass(frozen=True, eq=False, kw_only=True)
class Histogram(ABC):
    """The bins of many segments. Subclasses add the target statistics of each bin."""

    codes: IntArray  # per bin
    segment_offsets: IntArray  # each segment's first bin
    distinct_counts: IntArray | None = None  # codes per segment, if bins have been merged

    @cached_property
    def bin_counts(self) -> IntArray:
        """The number of bins in each segment."""
        return compute_run_lengths(self.segment_offsets, len(self.codes))

    @cached_property
    def segment_indices(self) -> IntArray:
        """The segment of each bin."""
        return np.repeat(np.arange(len(self.segment_offsets)), self.bin_counts)

    def sum_bins(self, bin_values: Array) -> Array:
        """Return the sum of `bin_values` in each segment."""
        dtype = np.result_type(bin_values, int)
        return np.add.reduceat(bin_values, self.segment_offsets, dtype=dtype)

    def order_bins(self, fractions: FloatArray) -> IntArray:
        """Return the permutation that sorts each segment by descending `fractions`, in [0, 1]."""
        keys = (fractions * 2.0**ORDER_KEY_BITS).astype(np.int64)
        return np.argsort((self.segment_indices << ORDER_KEY_BITS + 1) - keys, kind="stable")

    @abstractmethod
    def reorder(self, order: IntArray) -> Self:
        """Return the bins permuted by `order`, which keeps each bin within its segment."""


class BinaryImpurities(NamedTuple):
    """One entry per bin, for the split between that bin and the next."""

    child_impurities: FloatArray  # the weighted mean over both children
    left_row_counts: IntArray


class MultiwayImpurities(NamedTuple):
    """For the split with one branch per code."""

    child_impurities: FloatArray  # per segment, the weighted mean over the children
    branch_row_counts: IntArray  # may contain zeros; laid out as `sum_branches` expects
    sum_branches: Callable[[Array], Array]  # from one value per branch to one per segment


class BinaryCriterion[B: NodeBatch, H: Histogram](Protocol):
    """An impurity measure bound to the target values and weights of one dataset.

    `codes` has shape (features, batch rows), with values below `code_count`. All sums are exact,
    so a node's result depends neither on row order nor on the other nodes of its batch.
    """

    def create_batch(self, row_indices: IntArray, row_counts: IntArray) -> B: ...

    def build_histogram(
        self, batch: B, codes: IntArray, code_count: int, min_leaf_rows: int | None = None
    ) -> H:
        """Given `min_leaf_rows`, adjacent codes that no optimal threshold separates may merge."""

    def compute_node_impurity(self, batch: B) -> FloatArray:
        """Return each node's impurity, in `batch.impurity_units`."""

    def compute_binary_impurity(self, batch: B, histogram: H) -> BinaryImpurities: ...

    def iterate_category_orders(self, batch: B, histogram: H) -> Iterator[IntArray]:
        """Yield bin permutations whose prefixes are the candidate category subsets."""


class Criterion[B: NodeBatch, H: Histogram](BinaryCriterion[B, H], Protocol):
    """Adds what `Splitter` and `TreeBuilder` need beyond the search for binary splits."""

    @property
    def output_count(self) -> int:
        """The number of values per node that a batch stores."""

    def take_rows(self, row_indices: IntArray) -> Self:
        """Return the criterion for `Dataset.take_rows(row_indices)`."""

    def compute_multiway_impurity(
        self, batch: B, codes: IntArray, code_count: int
    ) -> MultiwayImpurities: ...

    def convert_to_bits(self, decreases: FloatArray, node_impurities: FloatArray) -> FloatArray:
        """Return impurity decreases on the scale of the MDL penalty: bits per row."""

    def compute_statistics(
        self, batch: B, child_indices: IntArray, child_count: int
    ) -> NodeStatistics:
        """Return the statistics of the children, given each row's child. No child is empty."""


def accumulate_segments(values: Array, segment_offsets: IntArray, totals: Array) -> Array:
    """Return cumulative sums along the last axis that restart at each segment.

    `totals` is the sum of each segment. Overwrites `values`.
    """
    values[..., segment_offsets[1:]] -= totals[..., :-1]
    return np.cumsum(values, axis=-1, out=values)
