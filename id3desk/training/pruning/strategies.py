"""Pruning strategies: how far each method grows a tree, and which splits it keeps."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.training.criteria.base import SCORE_TOLERANCE
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.folds import assign_folds, route_dataset_rows, sample_rows
from id3desk.training.pruning.cost_complexity import (
    build_alpha_grid,
    compute_loss_reductions,
    compute_pessimistic_risk,
    compute_pruning_indices,
)
from id3desk.training.splitting.splitter import Splitter
from id3desk.tree.nodes import Tree
from id3desk.tree.statistics import NodeStatistics
from id3desk.tree.targets import Target

CONFIDENCE_FACTOR = 0.25  # C4.5's default
MIN_ROWS_FOR_FOLDS, MAX_ROWS_FOR_TEN_FOLDS, MAX_ROWS_FOR_FIVE_FOLDS = 30, 2_000, 10_000
MAX_FOLD_ROWS = 60_000  # the best alpha changes little with more rows
MAX_FOLD_CELLS = 2_000_000  # a wide table gets fewer folds


class Fold(NamedTuple):
    train_indices: IntArray
    validation_indices: IntArray


@dataclass(frozen=True, eq=False, kw_only=True)
class PruningProblem:
    trees: Tree  # the tree to prune, followed by one tree per fold
    folds: list[Fold]
    dataset: Dataset
    splitter: Splitter
    target: Target
    is_required: BoolArray


class Pruner(Protocol):
    def compute_min_gains(self, row_count: int, statistics: NodeStatistics) -> FloatArray | float:
        """Implement `GrowthOptions.compute_min_gains` for a dataset of `row_count` rows."""

    def create_folds(self, dataset: Dataset) -> list[Fold]:
        """Return the folds on which additional trees are grown to select alpha."""

    def select_splits(self, problem: PruningProblem) -> BoolArray:
        """Return the mask of the splits to keep."""


class NoPruner:
    def compute_min_gains(self, row_count: int, statistics: NodeStatistics) -> FloatArray | float:
        return -np.inf

    def create_folds(self, dataset: Dataset) -> list[Fold]:
        return []

    def select_splits(self, problem: PruningProblem) -> BoolArray:
        return problem.trees.is_split


class PessimisticPruner(NoPruner):
    """C4.5's error-based pruning."""

    def compute_min_gains(self, row_count: int, statistics: NodeStatistics) -> FloatArray | float:
        return SCORE_TOLERANCE

    def select_splits(self, problem: PruningProblem) -> BoolArray:
        risks = compute_pessimistic_risk(problem.trees, problem.target, CONFIDENCE_FACTOR)
        return _prune_without_penalty(problem, risks)


class CrossValidatedPruner(NoPruner):
    """CART's cost-complexity pruning, at the largest alpha with the lowest validation loss."""

    def create_folds(self, dataset: Dataset) -> list[Fold]:
        row_count = len(dataset)
        if row_count < MIN_ROWS_FOR_FOLDS:
            return []
        if row_count < MAX_ROWS_FOR_FIVE_FOLDS:
            fold_count = used_count = 10 if row_count < MAX_ROWS_FOR_TEN_FOLDS else 5
        else:
            fold_count, used_count = 5, 2 if row_count < MAX_FOLD_ROWS // 2 else 1
        affordable_count = MAX_FOLD_CELLS // (row_count * max(len(dataset.features), 1))
        if affordable_count < used_count:
            fold_count, used_count = 5, min(max(affordable_count, 1), 5)
        sample = sample_rows(dataset, MAX_FOLD_ROWS, seed=2)
        folds = assign_folds(replace(dataset, features=()).take_rows(sample), fold_count, seed=1)
        if not folds.any():  # a single unit leaves nothing to hold out
            return []
        used_count = min(used_count, int(folds.max()) + 1)
        return [Fold(sample[folds != index], sample[folds == index]) for index in range(used_count)]

    def select_splits(self, problem: PruningProblem) -> BoolArray:
        risks = problem.target.compute_risk(problem.trees.statistics)
        if not problem.folds:
            return _prune_without_penalty(problem, risks)
        trees, dataset = problem.trees, problem.dataset
        alphas = build_alpha_grid(len(dataset))
        pruning_indices = compute_pruning_indices(trees, risks, alphas, problem.is_required)
        held_out = [fold.validation_indices for fold in problem.folds]
        row_indices = np.concatenate(held_out)
        roots = np.repeat(np.arange(len(held_out)) + 1, list(map(len, held_out)))
        root_loss, reductions = compute_loss_reductions(
            trees,
            problem.target,
            route_dataset_rows(trees, dataset, row_indices, roots),
            dataset.target_values[row_indices],
            dataset.row_weights[row_indices],
        )
        reductions_by_index = np.bincount(pruning_indices, reductions, len(alphas) + 1)
        losses = root_loss - np.cumsum(reductions_by_index[::-1])[::-1][1:]
        return pruning_indices > np.flatnonzero(losses <= losses.min() + SCORE_TOLERANCE)[-1]


def _prune_without_penalty(problem: PruningProblem, risks: FloatArray) -> BoolArray:
    return compute_pruning_indices(problem.trees, risks, np.zeros(1), problem.is_required) > 0
