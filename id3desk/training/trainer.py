"""Trains a model from a dataset and settings: grows, prunes and names the tree."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.feature import EncodedFeature
from id3desk.training.dataset.folds import route_dataset_rows
from id3desk.training.distributions import add_distributions
from id3desk.training.greedy import LearningProblem
from id3desk.training.methods import apply_missing_strategy, get_method, resolve_settings
from id3desk.training.pruning.sequence import UnprunedTree
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel, build_class_costs
from id3desk.tree.nodes import StopReason
from id3desk.tree.settings import Settings
from id3desk.tree.targets import ClassTarget, NumericTarget, Target


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingResult:
    """A model with its training rows, which evaluation and explanation need."""

    model: TreeModel
    source_dataset: Dataset
    dataset: Dataset  # after imputation, as the splitter saw it
    unpruned: UnprunedTree
    override_nodes: list[int]  # per override in the settings; -1 if it no longer applies

    @cached_property
    def terminal_nodes(self) -> IntArray:
        """The leaf of each row."""
        return route_dataset_rows(self.model.tree, self.dataset, np.arange(len(self.dataset)))

    def get_row_indices(self, node_index: int) -> IntArray:
        """Return the dataset rows that reach a node."""
        return np.flatnonzero(self.model.tree.get_subtree_mask(node_index)[self.terminal_nodes])

    def compute_loss_changes(self, node_index: int) -> FloatArray | None:
        """Return, per feature, how the tree's loss changes if that feature splits this node.

        The rest of the tree stays fixed, and losses are fractions of the loss without any split.
        Returns None at a leaf, and for a tree whose splits were selected greedily by their scores.
        """
        compute = self.unpruned.compute_loss_changes
        if compute is None or self.model.tree.is_leaf[node_index]:
            return None
        return compute(self.unpruned.select_splits(self.model.settings), node_index)

    def get_table_row_indices(self, node_index: int) -> IntArray:
        return self.dataset.table_row_indices[self.get_row_indices(node_index)]


def train_tree(
    source_dataset: Dataset, settings: Settings, progress: ProgressCallback = ignore_progress
) -> TrainingResult:
    """Train deterministically, whatever the row order and the number of threads."""
    settings = resolve_settings(settings, source_dataset)
    dataset = apply_missing_strategy(source_dataset, settings)
    method = get_method(settings)
    problem = LearningProblem(
        dataset=dataset,
        splitter=method.create_splitter(dataset, settings.min_leaf_rows),
        target=_create_target(dataset, settings),
        settings=settings,
    )
    unpruned = method.learner(problem, scale_progress(progress, 0, 0.95))
    override_nodes = np.array(unpruned.override_nodes, int)
    tree, split_mask = unpruned.tree, unpruned.select_splits(settings)
    if not np.array_equal(split_mask, tree.is_split):
        override_nodes = tree.map_pruned_indices(split_mask)[override_nodes]
        reason = StopReason.PRUNED if settings.max_leaves is None else StopReason.MAX_LEAVES
        tree = tree.prune_nodes(split_mask, reason)
    numeric_target = None
    if dataset.is_regression:
        tree, numeric_target = add_distributions(
            tree, dataset, problem.splitter.criterion, unpruned.find_pruned_leaves(split_mask)
        )
    split_counts = np.bincount(tree.feature_indices[tree.is_split], minlength=len(dataset.features))
    model = TreeModel(
        target_name=dataset.target_name,
        classes=dataset.classes,
        features=tuple(map(_describe_feature, dataset.features, split_counts > 0, strict=True)),
        numeric_target=numeric_target,
        tree=tree,
        settings=settings,
        excluded_row_count=dataset.excluded_row_count,
        target_derivation=dataset.target_derivation,
    )
    return TrainingResult(
        model=model,
        source_dataset=source_dataset,
        dataset=dataset,
        unpruned=unpruned,
        override_nodes=override_nodes.tolist(),
    )


def _create_target(dataset: Dataset, settings: Settings) -> Target:
    """Return the target with losses on the scale of the alpha grid: about 1 per wrong row."""
    if dataset.is_regression:
        variance = float(dataset.target_values.var()) or 1.0
        return NumericTarget(loss_unit=variance * float(dataset.row_weights.mean()))
    costs = build_class_costs(dataset.classes, settings)
    class_weights = np.bincount(dataset.target_values, dataset.weights, len(costs))
    return ClassTarget(dataset.classes, costs / (costs @ class_weights / len(dataset)))


def _describe_feature(encoded: EncodedFeature, is_used: bool) -> Feature:
    feature = encoded.feature
    if not is_used:
        return Feature(feature.name, feature.column_type)  # its values might identify people
    if not encoded.is_numeric:
        return feature
    min_value, max_value = encoded.values[[1, -1]].tolist()
    is_binary = feature.column_type == "number" and encoded.values[1:4].tolist() == [0, 1]
    return msgspec.structs.replace(
        feature, min_value=min_value, max_value=max_value, is_binary=is_binary
    )
