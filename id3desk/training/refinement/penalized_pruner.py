"""Prunes a greedy tree by the Recommended method's loss, measured on the training rows."""

from dataclasses import dataclass

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.pruning.strategies import NoPruner, PruningProblem
from id3desk.training.refinement.objective import create_objective
from id3desk.training.refinement.size_selection import NodeSums, SizePenalty, select_size
from id3desk.training.splitting.splitter import Splitter
from id3desk.tree.nodes import Tree
from id3desk.tree.statistics import NodeStatistics
from id3desk.tree.targets import Target

SMALL_DATASET_ROW_COUNT = 10_000
MIN_NOISE_FOR_LEAF_LIMIT, MIN_NOISY_LEAF_ROWS = 0.2, 3
NOISE_ITERATIONS = 3
FREE_PARAMETER_COUNT, BITS_PER_PARAMETER = 8, 2.0


@dataclass(frozen=True)
class PenalizedPruner(NoPruner):
    detail: int

    def compute_min_gains(self, row_count: int, statistics: NodeStatistics) -> FloatArray | float:
        # A larger table has more nodes in which a split can gain by chance.
        size_bits = np.log2(max(row_count / SMALL_DATASET_ROW_COUNT, 1))
        # So does a node with many classes, by over a bit for each.
        excess_counts = np.maximum(statistics.parameter_counts - FREE_PARAMETER_COUNT, 0)
        return size_bits + BITS_PER_PARAMETER * excess_counts

    def select_splits(self, problem: PruningProblem) -> BoolArray:
        if not has_significant_split(problem.splitter):
            return problem.is_required
        return self.prune(problem.trees, problem.dataset, problem.target, problem.is_required)

    def prune(
        self, tree: Tree, dataset: Dataset, target: Target, is_required: BoolArray
    ) -> BoolArray:
        """Return the mask of the splits to keep."""
        objective = create_objective(dataset, target, tree.statistics)
        sums = objective.sum_moments(tree.statistics)
        nodes = NodeSums(sums, sums, tree.row_counts)
        sample_size, noise = dataset.effective_size * objective.signal_scale, 1.0
        optimism = objective.chance_gain_rows / dataset.effective_size
        for _ in range(NOISE_ITERATIONS):  # the noise is the loss that the selected tree leaves
            penalty = SizePenalty.create(noise, sample_size, self.detail, optimism)
            selection = select_size(
                tree,
                objective,
                nodes,
                penalty,
                is_required=is_required,
                min_leaf_count=2,
                min_leaf_rows=get_min_leaf_rows(noise),
            )
            noise = float(np.clip(selection.risk, 0, 1))
        return selection.split_mask


def get_min_leaf_rows(noise: float) -> int:
    return MIN_NOISY_LEAF_ROWS if noise >= MIN_NOISE_FOR_LEAF_LIMIT else 1


def has_significant_split(splitter: Splitter) -> bool:
    """Whether a split of all rows gains more bits than it takes to describe."""
    if not splitter.features:
        return False
    row_count = len(splitter.features[0].codes)
    scores = splitter.score_node(np.arange(row_count))
    net_gains = scores.net_gains - scores.mdl_penalties * (1 / splitter.scorer.mdl_weight - 1)
    description_bits = np.log2(len(splitter.features)) + max(splitter.criterion.output_count, 2) + 2
    return bool(net_gains.max() * row_count > description_bits)
