"""Grows one tree, or several side by side, one level at a time."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.common.ragged import RaggedArray, find_run_starts
from id3desk.training.criteria.base import NodeBatch
from id3desk.training.overrides import ForcedSplit, resolve_override
from id3desk.training.splitting.ordinal import convert_ordinal_splits, list_ordinal_branches
from id3desk.training.splitting.partition import partition_rows
from id3desk.training.splitting.splitter import CELLS_PER_BLOCK, Splitter
from id3desk.tree.node_matching import find_matching_branch
from id3desk.tree.nodes import StopReason, Tree
from id3desk.tree.settings import NodeOverride
from id3desk.tree.statistics import NodeStatistics
from id3desk.tree.topology import NO_FEATURE, NO_PARENT

MAX_SCORES_PER_BATCH = 1 << 22  # bounds the (features, nodes) and (outputs, nodes) arrays
MIN_ROWS_TO_REORDER, NODE_COUNT_TO_REORDER = 300_000, 16
MAX_MASK_FEATURES = 63


@dataclass(frozen=True, kw_only=True)
class GrowthOptions:
    max_depth: int | None = None
    # From nodes' statistics to the total net gain, in bits, that their splits must exceed.
    compute_min_gains: Callable[[NodeStatistics], FloatArray | float] = lambda _: -np.inf
    overrides: tuple[NodeOverride, ...] = ()  # apply to the first tree only
    is_manual: bool = False  # the first tree grows only where an override says so


class ChildNodes(NamedTuple):
    """New nodes, with siblings adjacent."""

    parent_indices: IntArray  # within the previous level
    branch_categories: RaggedArray
    is_missing_branch: BoolArray
    has_missing_rows: BoolArray
    statistics: NodeStatistics
    row_indices: RaggedArray  # empty at a pure node, unless an override might split it

    def take(self, node_indices: IntArray) -> ChildNodes:
        return ChildNodes._make(values.take(node_indices) for values in self)

    @classmethod
    def concatenate(cls, parts: Sequence[ChildNodes]) -> ChildNodes:
        # Arrays have no `concatenate` method; the other field types do.
        return cls._make(
            getattr(values[0], "concatenate", np.concatenate)(values)
            for values in zip(*parts, strict=True)
        )


@dataclass
class TreeLevel:
    nodes: ChildNodes
    is_auto_split: BoolArray  # False while a node waits for an override
    override_indices: dict[int, list[int]]  # by node, the overrides whose path includes it
    constant_feature_masks: IntArray  # per node, a bit for each multiway split above it
    feature_indices: IntArray = field(init=False)
    thresholds: FloatArray = field(init=False)
    stop_reasons: IntArray = field(init=False)
    is_overridden: BoolArray = field(init=False)

    def __post_init__(self) -> None:
        self.feature_indices = np.full(len(self), NO_FEATURE)
        self.thresholds = np.full(len(self), np.nan)
        self.stop_reasons = np.zeros(len(self), np.uint8)
        self.is_overridden = np.zeros(len(self), bool)

    def __len__(self) -> int:
        return len(self.is_auto_split)


class _SplitJob(NamedTuple):
    splitter: Splitter
    node_indices: IntArray
    threshold: float | None = None


class TreeBuilder:
    """Builds once. Afterwards `override_nodes` has the node of each override, or -1."""

    def __init__(self, splitter: Splitter, options: GrowthOptions | None = None) -> None:
        self._splitter = splitter
        self._options = options or GrowthOptions()
        self.override_nodes = [-1] * len(self._options.overrides)
        self._is_ordered = np.array([feature.is_ordered for feature in splitter.features], bool)
        is_multiway = (~self._is_ordered & (not splitter.has_subset_splits))[:MAX_MASK_FEATURES]
        self._feature_bits = np.zeros(len(self._is_ordered), np.int64)
        self._feature_bits[:MAX_MASK_FEATURES] = is_multiway << np.arange(len(is_multiway))

    def build(
        self, root_rows: Sequence[IntArray], progress: ProgressCallback = ignore_progress
    ) -> Tree:
        """Grow one tree per array of row indices in `root_rows`."""
        level = self._create_roots(root_rows)
        row_count = sum(map(len, root_rows))
        levels: list[TreeLevel] = []
        node_offset, fraction_done = 0, 0.0
        while True:
            if row_count > MIN_ROWS_TO_REORDER and (
                node_offset <= NODE_COUNT_TO_REORDER < node_offset + len(level)
            ):
                self._reorder_rows(level)
            # The depth is unknown, so each level fills a fraction of the remaining progress.
            open_fraction = len(level.nodes.row_indices.items) / row_count
            fraction_after = fraction_done + (1 - fraction_done) * (0.2 - 0.1 * open_fraction)
            level_progress = scale_progress(progress, fraction_done, fraction_after)
            children = self._split_level(level, len(levels), node_offset, level_progress)
            next_level = self._create_level(level, children, len(levels)) if children else None
            level.nodes = level.nodes._replace(row_indices=RaggedArray.create_empty(0))
            levels.append(level)
            if next_level is None:
                return convert_ordinal_splits(_assemble_tree(levels), self._splitter.features)
            level, node_offset, fraction_done = next_level, node_offset + len(level), fraction_after

    def build_stump(
        self, row_indices: IntArray, feature_index: int, threshold: float | None = None
    ) -> Tree:
        """Return the tree with one split on `feature_index`, which must separate the rows."""
        level = self._create_roots([row_indices])
        all_rows = RaggedArray.from_lengths([len(row_indices)], row_indices)
        level.nodes = level.nodes._replace(row_indices=all_rows)
        level.feature_indices[0] = feature_index
        children = self._split_nodes(level, _SplitJob(self._splitter, np.zeros(1, int), threshold))
        stump = _assemble_tree([level, self._create_level(level, [children], 0)])
        return convert_ordinal_splits(stump, self._splitter.features)

    def _reorder_rows(self, level: TreeLevel) -> None:
        """Store the rows grouped by node, so that gathering them stays within the CPU cache."""
        rows = level.nodes.row_indices
        self._splitter = self._splitter.take_rows(rows.items)
        renumbered_rows = replace(rows, items=np.arange(len(rows.items)))
        level.nodes = level.nodes._replace(row_indices=renumbered_rows)

    def _create_roots(self, root_rows: Sequence[IntArray]) -> TreeLevel:
        root_count, row_counts = len(root_rows), np.array([len(rows) for rows in root_rows])
        batch = self._splitter.criterion.create_batch(np.concatenate(root_rows), row_counts)
        all_false = np.zeros(root_count, bool)
        roots = ChildNodes(
            np.full(root_count, NO_PARENT),
            RaggedArray.create_empty(root_count),
            all_false,
            all_false,
            *self._group_rows(batch, batch.node_indices, root_count),
        )
        return TreeLevel(
            roots,
            is_auto_split=np.arange(root_count) >= self._options.is_manual,
            override_indices={0: list(range(len(self._options.overrides)))},
            constant_feature_masks=np.zeros(root_count, np.int64),
        )

    def _split_level(
        self, level: TreeLevel, depth: int, node_offset: int, progress: ProgressCallback
    ) -> list[ChildNodes]:
        self._apply_stopping_rules(level, depth)
        forced_splits = self._apply_overrides(level, depth, node_offset)
        use_threads = len(level.nodes.row_indices.items) > CELLS_PER_BLOCK
        jobs = self._select_splits(level, use_threads, progress)
        for node_index, (feature_index, threshold) in forced_splits.items():
            splitter = self._splitter.without_leaf_limit()
            if feature_index is None:
                scores = splitter.score_node(level.nodes.row_indices[node_index])
                feature_index = scores.select_best_features()[0]
            level.feature_indices[node_index] = feature_index
            jobs.append(_SplitJob(splitter, np.array([node_index]), threshold))
        return list(map_parallel(lambda job: self._split_nodes(level, job), jobs, use_threads))

    def _apply_stopping_rules(self, level: TreeLevel, depth: int) -> None:
        """Set the stop reasons that need no split search. Later rules take precedence."""
        reasons, statistics = level.stop_reasons, level.nodes.statistics
        min_leaf_rows, max_depth = self._splitter.min_leaf_rows, self._options.max_depth
        reasons[~level.is_auto_split] = StopReason.UNDECIDED
        if min_leaf_rows > 1:
            reasons[statistics.row_counts < 2 * min_leaf_rows] = StopReason.TOO_FEW_ROWS
        if max_depth is not None and depth >= max_depth:
            reasons[:] = StopReason.MAX_DEPTH
        if not self._splitter.features:
            reasons[:] = StopReason.NO_CANDIDATE
        reasons[statistics.is_pure] = StopReason.PURE

    def _apply_overrides(
        self, level: TreeLevel, depth: int, node_offset: int
    ) -> dict[int, ForcedSplit]:
        forced_splits = {}
        for node_index, override_indices in level.override_indices.items():
            for index in override_indices:
                override = self._options.overrides[index]
                if len(override.path) != depth or level.is_overridden[node_index]:
                    continue
                if override.action == "stop":
                    level.stop_reasons[node_index] = StopReason.OVERRIDE
                elif forced_split := resolve_override(
                    override,
                    self._splitter.features,
                    level.nodes.row_indices[node_index],
                    level.nodes.statistics.is_pure[node_index],
                ):
                    forced_splits[node_index] = forced_split
                    level.stop_reasons[node_index] = StopReason.NONE
                    level.is_auto_split[node_index] |= override.action == "grow"
                else:
                    continue
                level.is_overridden[node_index] = True
                self.override_nodes[index] = node_offset + node_index
        return forced_splits

    def _select_splits(
        self, level: TreeLevel, use_threads: bool, progress: ProgressCallback
    ) -> list[_SplitJob]:
        """Set the feature or stop reason of each open node, and return the splits to perform."""
        splitter, reasons = self._splitter, level.stop_reasons
        open_nodes = np.flatnonzero((reasons == StopReason.NONE) & ~level.is_overridden)
        node_groups = self._divide_nodes(open_nodes, level.nodes.row_indices.lengths)
        batches = list(
            map_parallel(lambda nodes: self._create_batch(level, nodes), node_groups, use_threads)
        )
        masks = [
            int(np.bitwise_and.reduce(level.constant_feature_masks[nodes])) for nodes in node_groups
        ]
        no_split_reason = (
            StopReason.TOO_FEW_ROWS if splitter.min_leaf_rows > 1 else StopReason.NO_CANDIDATE
        )
        min_gains = np.broadcast_to(
            self._options.compute_min_gains(level.nodes.statistics), len(level)
        )
        jobs = []
        batch_scores = splitter.score_batches(batches, masks, progress)
        for scores, nodes, batch in zip(batch_scores, node_groups, batches, strict=True):
            best_features = scores.select_best_features()
            best = best_features, np.arange(len(nodes))
            is_useless = scores.net_gains[best] * batch.row_counts <= min_gains[nodes]
            reasons[nodes[is_useless]] = StopReason.NO_GAIN
            reasons[nodes[scores.scores[best] == -np.inf]] = no_split_reason
            is_split = reasons[nodes] == StopReason.NONE
            level.feature_indices[nodes[is_split]] = best_features[is_split]
            for is_ordered in False, True:
                mask = is_split & (self._is_ordered[best_features] == is_ordered)
                if mask.any():
                    jobs.append(_SplitJob(splitter, nodes[mask]))
        return jobs

    def _divide_nodes(self, node_indices: IntArray, row_counts: IntArray) -> list[IntArray]:
        """Divide nodes into batches of about `CELLS_PER_BLOCK` rows."""
        if not len(node_indices):
            return []
        values_per_node = max(len(self._splitter.features), self._splitter.criterion.output_count)
        max_node_count = MAX_SCORES_PER_BATCH // values_per_node
        sizes = np.maximum(row_counts[node_indices], CELLS_PER_BLOCK // max_node_count)
        batch_indices = (np.cumsum(sizes) - sizes // 2) // CELLS_PER_BLOCK
        return np.split(node_indices, find_run_starts(batch_indices)[1:])

    def _create_batch(self, level: TreeLevel, node_indices: IntArray) -> NodeBatch:
        rows = level.nodes.row_indices.take(node_indices)
        return self._splitter.criterion.create_batch(rows.items, rows.lengths)

    def _split_nodes(self, level: TreeLevel, job: _SplitJob) -> ChildNodes:
        batch = self._create_batch(level, job.node_indices)
        feature_indices = level.feature_indices[job.node_indices]
        partition = partition_rows(job.splitter, batch, feature_indices, job.threshold)
        level.thresholds[job.node_indices] = partition.thresholds
        parent_indices = np.repeat(job.node_indices, partition.branch_counts)
        return ChildNodes(
            parent_indices,
            partition.branch_categories,
            partition.is_missing_branch,
            partition.has_missing_rows,
            *self._group_rows(batch, partition.child_indices, len(parent_indices)),
        )

    def _group_rows(
        self, batch: NodeBatch, child_indices: IntArray, child_count: int
    ) -> tuple[NodeStatistics, RaggedArray]:
        """Return each child's statistics, and its row indices in ascending order."""
        child_indices = child_indices.astype(np.int64)
        statistics = self._splitter.criterion.compute_statistics(batch, child_indices, child_count)
        needs_rows = ~statistics.is_pure | bool(self._options.overrides)
        keys = ((child_indices << 32) + batch.row_indices)[needs_rows[child_indices]]
        keys.sort()
        row_counts = statistics.row_counts * needs_rows
        return statistics, RaggedArray.from_lengths(row_counts, keys & 0xFFFFFFFF)

    def _create_level(self, parents: TreeLevel, parts: list[ChildNodes], depth: int) -> TreeLevel:
        nodes = ChildNodes.concatenate(parts)
        nodes = nodes.take(np.argsort(nodes.parent_indices, kind="stable"))
        child_overrides = defaultdict(list)
        for node_index, override_indices in parents.override_indices.items():
            children = np.flatnonzero(nodes.parent_indices == node_index)
            for index in override_indices:
                path = self._options.overrides[index].path
                if len(children) and len(path) > depth:
                    feature = self._splitter.features[parents.feature_indices[node_index]].feature
                    categories = nodes.branch_categories.take(children)
                    if feature.is_ordinal:
                        categories = list_ordinal_branches(feature, parents.thresholds[node_index])
                    branch_index = find_matching_branch(path[depth], feature, categories)
                    if branch_index is not None:
                        child_overrides[int(children[branch_index])].append(index)
        masks = parents.constant_feature_masks | self._feature_bits[parents.feature_indices]
        return TreeLevel(
            nodes,
            is_auto_split=parents.is_auto_split[nodes.parent_indices],
            override_indices=child_overrides,
            constant_feature_masks=masks[nodes.parent_indices],
        )


def _assemble_tree(levels: list[TreeLevel]) -> Tree:
    nodes = ChildNodes.concatenate([level.nodes for level in levels])
    node_counts = [len(level) for level in levels]
    parent_offsets = np.cumsum([0, 0, *node_counts])[: len(levels)]
    return Tree(
        parent_indices=nodes.parent_indices + np.repeat(parent_offsets, node_counts),
        feature_indices=np.concatenate([level.feature_indices for level in levels]),
        thresholds=np.concatenate([level.thresholds for level in levels]),
        branch_categories=nodes.branch_categories,
        is_missing_branch=nodes.is_missing_branch,
        has_missing_rows=nodes.has_missing_rows,
        statistics=nodes.statistics,
        stop_reasons=np.concatenate([level.stop_reasons for level in levels]),
        is_overridden=np.concatenate([level.is_overridden for level in levels]),
    )
