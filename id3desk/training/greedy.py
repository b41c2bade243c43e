"""Top-down induction: grows a tree split by split, and then prunes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.progress import ProgressCallback
from id3desk.training.builder import GrowthOptions, TreeBuilder
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.overrides import find_required_splits
from id3desk.training.pruning.sequence import UnprunedTree
from id3desk.training.pruning.strategies import Pruner, PruningProblem
from id3desk.training.splitting.splitter import Splitter
from id3desk.tree.nodes import StopReason
from id3desk.tree.settings import Settings
from id3desk.tree.targets import Target


@dataclass(frozen=True, eq=False, kw_only=True)
class LearningProblem:
    dataset: Dataset
    splitter: Splitter
    target: Target
    settings: Settings

    def take_rows(self, row_indices: IntArray) -> LearningProblem:
        dataset = self.dataset.take_rows(row_indices)
        criterion = self.splitter.criterion.take_rows(row_indices)
        splitter = replace(self.splitter, features=dataset.features, criterion=criterion)
        return replace(self, dataset=dataset, splitter=splitter)


type Learner = Callable[[LearningProblem, ProgressCallback], UnprunedTree]


def train_greedy_tree(
    pruner: Pruner, problem: LearningProblem, progress: ProgressCallback
) -> UnprunedTree:
    dataset, settings = problem.dataset, problem.settings
    folds = pruner.create_folds(dataset)
    options = GrowthOptions(
        max_depth=settings.max_depth,
        compute_min_gains=partial(pruner.compute_min_gains, len(dataset)),
        overrides=settings.overrides,
        is_manual=settings.is_manual,
    )
    builder = TreeBuilder(problem.splitter, options)
    tree = builder.build([np.arange(len(dataset)), *(x.train_indices for x in folds)], progress)
    override_nodes = np.array(builder.override_nodes, int)
    is_required = find_required_splits(tree, builder.override_nodes)
    is_selected = pruner.select_splits(
        PruningProblem(
            trees=tree,
            folds=folds,
            dataset=dataset,
            splitter=problem.splitter,
            target=problem.target,
            is_required=is_required,
        )
    )
    if folds:  # keeps only the first tree
        new_indices = tree.map_pruned_indices(tree.is_split)
        is_kept, override_nodes = new_indices[:-1] >= 0, new_indices[override_nodes]
        is_required, is_selected = is_required[is_kept], is_selected[is_kept]
        tree = tree.prune_nodes(tree.is_split, StopReason.NONE)
    return UnprunedTree(
        tree=tree,
        target=problem.target,
        is_required=is_required,
        is_selected=is_selected,
        override_nodes=override_nodes.tolist(),
    )
