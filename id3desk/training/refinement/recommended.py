"""Selects and runs the stages of the Recommended method. docs/methods.md describes them."""

from dataclasses import replace

import msgspec
import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.training.criteria.factory import create_criterion
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.outliers import find_inlier_range
from id3desk.training.ensemble.binning import MAX_VALUE_BINS, bin_features
from id3desk.training.greedy import LearningProblem, train_greedy_tree
from id3desk.training.pruning.sequence import UnprunedTree
from id3desk.training.pruning.strategies import PessimisticPruner
from id3desk.training.refinement.conversion import convert_tree, orient_splits
from id3desk.training.refinement.distillation import TransferSet, build_transfer_set
from id3desk.training.refinement.grafting import apply_overrides
from id3desk.training.refinement.histogram_growth import (
    HistogramTreeBuilder,
    can_grow_by_histograms,
)
from id3desk.training.refinement.objective import create_objective
from id3desk.training.refinement.penalized_pruner import PenalizedPruner, get_min_leaf_rows
from id3desk.training.refinement.search import TreeSearch
from id3desk.training.refinement.size_selection import (
    SizePenalty,
    compute_relative_risks,
)
from id3desk.training.refinement.tao import compute_loss_changes
from id3desk.tree.nodes import StopReason, Tree
from id3desk.tree.statistics import NodeStatistics

# Outside these limits, distillation has too little to learn from or no longer pays.
MIN_ROWS, MAX_ROWS, MAX_FEATURES, MAX_CLASSES = 30, 15_000, 300, 30
MIN_UNITS = 10
MAX_EXACT_SEARCH_ROWS = (
    100_000  # exact search is slightly more accurate, and fast enough up to here
)
PILOT_DEPTH = 6
MAX_PILOT_RISK = 0.25  # with less of the root's risk left, a deeper greedy tree may be exact
MIN_LEAF_ROWS_OF_EXACT_TREE = 3  # smaller leaves may only have memorized their rows
MIN_FOREST_Z_SCORE = 3.2


class _SmallTablePruner(PessimisticPruner):
    def compute_min_gains(self, row_count: int, statistics: NodeStatistics) -> FloatArray | float:
        return -np.inf  # XOR needs a first split without gain


def train_recommended_tree(problem: LearningProblem, progress: ProgressCallback) -> UnprunedTree:
    dataset, settings = problem.dataset, problem.settings
    if dataset.is_regression:
        problem = _clip_target(problem)
    elif len(dataset) < MIN_ROWS:
        return train_greedy_tree(_SmallTablePruner(), problem, progress)
    if settings.is_manual:
        return _train_penalized_tree(problem, progress)
    free_problem = _replace_settings(problem, overrides=())
    if _can_distill(dataset):
        result = _train_pilot_tree(free_problem, scale_progress(progress, 0, 0.1))
        if _needs_refinement(result, dataset):
            result = _refine_tree(result, free_problem, scale_progress(progress, 0.1, 0.9))
    else:
        result = _train_penalized_tree(free_problem, scale_progress(progress, 0, 0.9))
    if not settings.overrides:
        return result
    return apply_overrides(result, problem, _train_penalized_tree, scale_progress(progress, 0.9, 1))


def _train_penalized_tree(problem: LearningProblem, progress: ProgressCallback) -> UnprunedTree:
    pruner, dataset = PenalizedPruner(problem.settings.detail), problem.dataset
    if len(dataset) > MAX_EXACT_SEARCH_ROWS and can_grow_by_histograms(problem):
        tree, leaves = HistogramTreeBuilder(problem).build_tree(progress)
        is_required = np.zeros(len(tree), bool)
        result = UnprunedTree(
            tree=tree,
            target=problem.target,
            is_required=is_required,
            is_selected=pruner.prune(tree, dataset, problem.target, is_required),
            override_nodes=[],
            leaves=leaves,
        )
    else:
        result = train_greedy_tree(pruner, problem, progress)
    statistics = result.tree.statistics
    objective = create_objective(problem.dataset, problem.target, statistics)
    sums = objective.sum_moments(statistics)
    risks = compute_relative_risks(objective, sums, sums) * len(problem.dataset)
    return replace(result, includes_detail=True, risks=risks)


def _train_pilot_tree(problem: LearningProblem, progress: ProgressCallback) -> UnprunedTree:
    """Return a greedy tree. It stays shallow if it is clear that refinement will replace it."""
    max_depth = problem.settings.max_depth
    if max_depth is not None and max_depth <= PILOT_DEPTH:
        return _train_penalized_tree(problem, progress)
    shallow_problem = _replace_settings(problem, max_depth=PILOT_DEPTH)
    pilot = _train_penalized_tree(shallow_problem, scale_progress(progress, 0, 0.5))
    tree, risks = pilot.tree, pilot.risks
    assert risks is not None
    is_limited = tree.stop_reasons == StopReason.MAX_DEPTH
    is_noisy = (
        risks[tree.is_leaf].sum() > MAX_PILOT_RISK * risks[0] or problem.dataset.is_regression
    )
    if is_limited.any() and not (is_noisy and _needs_refinement(pilot, problem.dataset)):
        return _train_penalized_tree(problem, scale_progress(progress, 0.5, 1))
    reasons = np.where(is_limited, StopReason.PRUNED, tree.stop_reasons)
    return replace(pilot, tree=replace(tree, stop_reasons=reasons))


def _replace_settings(problem: LearningProblem, **changes: object) -> LearningProblem:
    return replace(problem, settings=msgspec.structs.replace(problem.settings, **changes))


def _clip_target(problem: LearningProblem) -> LearningProblem:
    """Winsorize the target, so that one extreme value cannot decide the splits."""
    values = problem.dataset.target_values
    dataset = replace(problem.dataset, target_values=np.clip(values, *find_inlier_range(values)))
    splitter = replace(problem.splitter, criterion=create_criterion(dataset, "entropy"))
    return replace(problem, dataset=dataset, splitter=splitter)


def _can_distill(dataset: Dataset) -> bool:
    return (
        MIN_ROWS <= len(dataset) <= MAX_ROWS
        and 0 < len(dataset.features) <= MAX_FEATURES
        and len(dataset.classes) <= MAX_CLASSES
        and dataset.unit_count >= MIN_UNITS
    )


def _needs_refinement(greedy: UnprunedTree, dataset: Dataset) -> bool:
    """False if the greedy tree is exact, or uses more categories than fit the bins."""
    tree = greedy.tree.prune_nodes(greedy.is_selected, StopReason.PRUNED)
    is_exact = tree.statistics.is_pure[tree.is_leaf].all()
    if is_exact and tree.row_counts.min() >= MIN_LEAF_ROWS_OF_EXACT_TREE:
        return False
    split_features = (dataset.features[index] for index in tree.feature_indices[tree.is_split])
    return all(x.is_ordered or len(x.values) - 1 <= 2 * MAX_VALUE_BINS for x in split_features)


def _refine_tree(
    greedy: UnprunedTree, problem: LearningProblem, progress: ProgressCallback
) -> UnprunedTree:
    """Return the distilled and optimized tree, or `greedy` if the forest finds no signal."""
    dataset, settings = (
        problem.dataset.take_rows(problem.dataset.find_canonical_order()),
        problem.settings,
    )
    objective = create_objective(dataset, problem.target, greedy.tree.statistics)
    features = bin_features(dataset.features, _list_thresholds(greedy, len(dataset.features)))
    data = build_transfer_set(dataset, features, objective, scale_progress(progress, 0, 0.5))
    if data.correlation * np.sqrt(dataset.effective_size) < MIN_FOREST_Z_SCORE:
        return greedy
    sample_size = dataset.effective_size * objective.signal_scale
    search = TreeSearch(
        data=data,
        penalty=SizePenalty.create(data.noise, sample_size, settings.detail),
        min_real_rows=settings.min_leaf_rows or get_min_leaf_rows(data.noise),
        max_depth=settings.max_depth,
    )
    return _convert_result(search, data, dataset, problem, scale_progress(progress, 0.5, 1))


def _convert_result(
    search: TreeSearch,
    data: TransferSet,
    dataset: Dataset,
    problem: LearningProblem,
    progress: ProgressCallback,
) -> UnprunedTree:
    refined = search.find_best_tree(progress)
    bitset_tree, old_indices = orient_splits(refined.tree, data.features)
    sums, real_sums = refined.sums.sums[old_indices], refined.sums.real_sums[old_indices]
    tree = convert_tree(bitset_tree, data.features, dataset, create_criterion(dataset, "entropy"))

    def compute_changes(split_mask: BoolArray, node_index: int) -> FloatArray:
        return compute_loss_changes(bitset_tree.extract_subtree(split_mask)[0], data, node_index)

    return UnprunedTree(
        tree=_mark_depth_limit(data.objective.smooth_predictions(tree, sums), search.max_depth),
        target=problem.target,
        is_required=np.zeros(len(tree), bool),
        is_selected=refined.selection.split_mask[old_indices],
        override_nodes=[],
        includes_detail=True,
        risks=compute_relative_risks(data.objective, sums, real_sums) * len(data.weights),
        compute_loss_changes=compute_changes,
    )


def _mark_depth_limit(tree: Tree, max_depth: int | None) -> Tree:
    is_limited = (tree.depths == max_depth) & (tree.stop_reasons == StopReason.PRUNED)
    return replace(tree, stop_reasons=np.where(is_limited, StopReason.MAX_DEPTH, tree.stop_reasons))


def _list_thresholds(greedy: UnprunedTree, feature_count: int) -> list[FloatArray]:
    """Return each feature's thresholds in the pruned greedy tree, nearest the root first."""
    tree = greedy.tree
    is_listed = greedy.is_selected & np.isfinite(tree.thresholds)
    thresholds, feature_indices = tree.thresholds[is_listed], tree.feature_indices[is_listed]
    return [thresholds[feature_indices == index] for index in range(feature_count)]
