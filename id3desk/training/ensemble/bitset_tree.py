"""Binary trees over binned features, in which a split is the set of bins that go right."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.training.criteria.base import NodeBatch
from id3desk.training.splitting.candidates import SplitCandidates, SplitSearch
from id3desk.tree.topology import NO_FEATURE, NO_PARENT, Topology

ONE_BIT = np.uint64(1)
ALL_BITS = ~np.uint64(0)
LEVELS_PER_COMPACTION = 3  # removing finished rows costs more than descending one level

# From a level's rows grouped by node, its row counts and its depth, to each node's feature
# (NO_FEATURE for a leaf) and mask.
type LevelSplitter = Callable[[IntArray, IntArray, int], tuple[IntArray, IntArray]]


@dataclass(frozen=True, eq=False, kw_only=True)
class BitsetTree(Topology):
    """Methods take `bins` of shape (features, rows)."""

    right_masks: IntArray  # uint64; bit `b` is set if bin `b` goes to the second child

    @cached_property
    def _first_children(self) -> IntArray:
        """A leaf leads to itself."""
        return np.where(self.is_split, self.child_offsets[:-1], np.arange(len(self)))

    def route_one_level(self, bins: IntArray, row_indices: IntArray, nodes: IntArray) -> IntArray:
        """Move each row from its node to the next level."""
        row_bins = gather_bins(bins, self.feature_indices.take(nodes), row_indices)
        return self._first_children.take(nodes) + read_bits(self.right_masks.take(nodes), row_bins)

    def route_rows(
        self, bins: IntArray, row_indices: IntArray | None = None, roots: IntArray | None = None
    ) -> IntArray:
        """Return the leaf that each row reaches from its entry of `roots`, by default node 0."""
        row_indices = np.arange(bins.shape[1]) if row_indices is None else row_indices
        nodes = np.zeros(len(row_indices), np.intp) if roots is None else roots
        leaves, pending = nodes.copy(), np.arange(len(nodes))
        while len(pending):
            for _ in range(LEVELS_PER_COMPACTION):
                nodes = self.route_one_level(bins, row_indices, nodes)
            leaves[pending] = nodes
            is_open = np.flatnonzero(self.is_split.take(nodes))
            pending, nodes, row_indices = (x.take(is_open) for x in (pending, nodes, row_indices))
        return leaves

    def iterate_levels(self, bins: IntArray) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield, for each depth, the rows that are at a split and their nodes."""
        row_indices, nodes = np.arange(bins.shape[1]), np.zeros(bins.shape[1], np.intp)
        while len(is_open := np.flatnonzero(self.is_split.take(nodes))):
            row_indices, nodes = row_indices.take(is_open), nodes.take(is_open)
            yield row_indices, nodes
            nodes = self.route_one_level(bins, row_indices, nodes)

    def extract_subtree(
        self,
        split_mask: BoolArray,
        *,
        root: int = 0,
        replacements: IntArray | None = None,
        is_mirrored: BoolArray | None = None,
    ) -> tuple[BitsetTree, IntArray]:
        """Return the tree below `root` with the splits in `split_mask`, and each node's old index.

        Node `i` is replaced by the subtree at `replacements[i]`. A split in `is_mirrored` swaps its
        children and inverts its mask.
        """
        replacements = np.arange(len(self)) if replacements is None else replacements
        is_mirrored = np.zeros(len(self), bool) if is_mirrored is None else is_mirrored
        split_mask = split_mask & self.is_split
        levels = [replacements[[root]]]
        while len(splits := levels[-1][split_mask[levels[-1]]]):
            sides = is_mirrored[splits, None] ^ np.array([False, True])
            levels.append(replacements[(self.child_offsets[splits, None] + sides).ravel()])
        old_indices = np.concatenate(levels)
        masks = np.where(is_mirrored, ~self.right_masks, self.right_masks)
        features = np.where(split_mask, self.feature_indices, NO_FEATURE)
        return _assemble_trees(1, features[old_indices], masks[old_indices]), old_indices


def gather_bins(bins: IntArray, feature_indices: IntArray, row_indices: IntArray) -> IntArray:
    """Return `bins[feature_indices, row_indices]`. NO_FEATURE reads an arbitrary bin."""
    return bins.ravel().take(feature_indices * bins.shape[1] + row_indices, mode="wrap")


def read_bits(masks: IntArray, bit_indices: IntArray) -> IntArray:
    """Return 1 where the bit is set, and otherwise 0."""
    return ((masks >> bit_indices) & ONE_BIT).view(np.int64)


def build_threshold_masks(last_left_bins: IntArray, is_missing_right: BoolArray) -> IntArray:
    return (ALL_BITS << ONE_BIT << last_left_bins.astype(np.uint64)) | is_missing_right


def find_subset_masks(
    search: SplitSearch, batch: NodeBatch, bins: IntArray, bin_count: int
) -> tuple[SplitCandidates, IntArray]:
    """Return the best subset split of each segment of `bins`, shape (slots, batch rows)."""
    histogram = search.criterion.build_histogram(batch, bins, bin_count)
    candidates, is_right = search.find_subset_splits(batch, histogram)
    bits = is_right.astype(np.uint64) << histogram.codes.astype(np.uint64)
    return candidates, np.bitwise_or.reduceat(bits, histogram.segment_offsets)


def grow_bitset_trees(
    bins: IntArray, root_rows: Sequence[IntArray], split_level: LevelSplitter
) -> BitsetTree:
    """Grow one tree per entry of `root_rows`. Every split must leave rows on both sides."""
    row_indices, row_counts = np.concatenate(root_rows), np.array(list(map(len, root_rows)))
    features: list[IntArray] = []
    masks: list[IntArray] = []
    while len(row_counts):
        level_features, level_masks = split_level(row_indices, row_counts, len(features))
        features.append(level_features)
        masks.append(level_masks)
        is_split = level_features != NO_FEATURE
        row_indices, row_counts = select_nodes(row_indices, row_counts, is_split)
        row_bins = gather_bins(bins, np.repeat(level_features[is_split], row_counts), row_indices)
        children = np.repeat(2 * np.arange(len(row_counts)), row_counts)
        children += read_bits(np.repeat(level_masks[is_split], row_counts), row_bins)
        row_counts = np.bincount(children)
        row_indices = np.sort((children << 32) + row_indices) & 0xFFFFFFFF
    return _assemble_trees(len(root_rows), np.concatenate(features), np.concatenate(masks))


def select_nodes(
    row_indices: IntArray, row_counts: IntArray, node_mask: BoolArray
) -> tuple[IntArray, IntArray]:
    """Keep the nodes in `node_mask` of rows that are grouped by node."""
    return row_indices[np.repeat(node_mask, row_counts)], row_counts[node_mask]


def _assemble_trees(root_count: int, feature_indices: IntArray, masks: IntArray) -> BitsetTree:
    is_split = feature_indices != NO_FEATURE
    parents = np.append(np.full(root_count, NO_PARENT), np.repeat(np.flatnonzero(is_split), 2))
    return BitsetTree(
        parent_indices=parents, feature_indices=feature_indices, right_masks=masks * is_split
    )
