"""Recomputes the split candidates of one node by running the splitter on the node's rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.records import ExclusionReason, SplitCandidate
from id3desk.explanation.score_descriptions import (
    LOSS_DESCRIPTION,
    SCORE_DESCRIPTIONS,
    ScoreDescription,
)
from id3desk.training.builder import TreeBuilder
from id3desk.training.criteria.base import SCORE_TOLERANCE
from id3desk.training.methods import Method, get_method
from id3desk.training.splitting.scoring import ScoreType, SplitScores
from id3desk.training.splitting.splitter import Splitter
from id3desk.training.trainer import TrainingResult
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import StopReason, Tree
from id3desk.tree.topology import NO_FEATURE, NO_PARENT

RELATIVE_GAIN_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class SplitAnalysis:
    training_result: TrainingResult
    node_index: int
    row_indices: IntArray  # into the training dataset
    candidates: list[SplitCandidate]  # every feature that separates the rows, best ranked first
    splitter: Splitter

    @property
    def model(self) -> TreeModel:
        return self.training_result.model

    @property
    def method(self) -> Method:
        return get_method(self.model.settings)

    @property
    def impurity(self) -> float:
        return float(self.model.tree.impurities[self.node_index])

    @property
    def gain_tolerance(self) -> float:
        """Gains that differ by no more than this are equal."""
        return RELATIVE_GAIN_TOLERANCE * self.impurity

    @property
    def is_refined(self) -> bool:
        """Whether the loss of the whole tree ranks the candidates, instead of their scores."""
        return bool(self.candidates) and self.candidates[0].loss_change is not None

    @property
    def score_description(self) -> ScoreDescription:
        if self.is_refined:
            return LOSS_DESCRIPTION
        score_type = self.method.score_type
        is_variance_reduction = self.model.is_regression and score_type is ScoreType.GINI
        return SCORE_DESCRIPTIONS[ScoreType.GAIN if is_variance_reduction else score_type]

    @cached_property
    def selected_candidate(self) -> SplitCandidate | None:
        """The candidate for the node's split feature; None at a leaf."""
        feature_index = self.model.tree.feature_indices[self.node_index]
        return next((x for x in self.candidates if x.feature_index == feature_index), None)

    def create_formatter(self, log_base: int = 2) -> MathFormatter:
        """Return a formatter with enough decimals to distinguish the two highest gains."""
        gains = sorted((candidate.gain for candidate in self.candidates), reverse=True)
        return MathFormatter.for_node(self.model, self.node_index, log_base).adjust_precision(gains)

    def build_stump(self, feature_index: int, threshold: float | None = None) -> TreeModel:
        """Return a model whose only split divides the node's rows on `feature_index`.

        If `threshold` is None, the splitter selects it.
        """
        is_too_small = any(
            x.feature_index == feature_index and x.exclusion_reason is ExclusionReason.TOO_FEW_ROWS
            for x in self.candidates
        )
        splitter = self.splitter.without_leaf_limit() if is_too_small else self.splitter
        return self._create_model(
            TreeBuilder(splitter).build_stump(self.row_indices, feature_index, threshold)
        )

    def build_display_stump(self, feature_index: int) -> TreeModel:
        """Return the node's own split if it is on `feature_index`, or else the feature's best."""
        tree, node_index = self.model.tree, self.node_index
        if tree.feature_indices[node_index] != feature_index:
            return self.build_stump(feature_index)
        return replace(self.model, tree=_extract_stump(tree, node_index))

    def _create_model(self, tree: Tree) -> TreeModel:
        features = tuple(encoded.feature for encoded in self.training_result.dataset.features)
        return replace(self.model, features=features, tree=tree)


def analyze_node(
    training_result: TrainingResult,
    node_index: int,
    progress: ProgressCallback = ignore_progress,
    ignore_min_leaf_rows: bool = False,
) -> SplitAnalysis:
    """Score every feature at `node_index`. A pure node has no candidates.

    `ignore_min_leaf_rows` offers the best split of every feature, as an override may choose it.
    The minimum leaf size is also ignored at an overridden node and in a manually built tree.
    """
    model, dataset = training_result.model, training_result.dataset
    settings = model.settings
    is_manual = model.tree.is_overridden[node_index] or settings.is_manual
    min_leaf_rows = 1 if ignore_min_leaf_rows or is_manual else settings.min_leaf_rows
    analysis = SplitAnalysis(
        training_result,
        node_index,
        training_result.get_row_indices(node_index),
        candidates=[],
        splitter=get_method(settings).create_splitter(dataset, min_leaf_rows),
    )
    if not dataset.features or model.tree.statistics.is_pure[node_index]:
        return analysis
    candidates = _find_candidates(analysis, progress)
    if not ignore_min_leaf_rows:
        candidates = _apply_node_split(analysis, candidates)
    return replace(analysis, candidates=_rank_candidates(analysis, candidates))


def _find_candidates(analysis: SplitAnalysis, progress: ProgressCallback) -> list[SplitCandidate]:
    splitter, row_indices = analysis.splitter, analysis.row_indices
    features = splitter.features
    scores = splitter.score_node(row_indices, scale_progress(progress, 0, 0.5))
    is_valid = np.isfinite(scores.impurity_decreases[:, 0])
    unlimited_scores = scores
    if splitter.min_leaf_rows > 1 and not is_valid.all():
        invalid_features = tuple(features[index] for index in np.flatnonzero(~is_valid))
        unlimited = replace(splitter.without_leaf_limit(), features=invalid_features)
        unlimited_scores = SplitScores(*np.copy(scores))
        for values, new_values in zip(
            unlimited_scores, unlimited.score_node(row_indices), strict=True
        ):
            values[~is_valid] = new_values
    candidates = []
    for index in np.flatnonzero(np.isfinite(unlimited_scores.impurity_decreases[:, 0])).tolist():
        gain = max(float(unlimited_scores.impurity_decreases[index, 0]), 0.0)
        score, reason = float(scores.scores[index, 0]), None
        if not is_valid[index]:
            reason = ExclusionReason.TOO_FEW_ROWS
        elif score == -np.inf:
            reason = ExclusionReason.BELOW_AVERAGE_GAIN
        candidate = SplitCandidate(
            feature_index=index,
            feature_name=features[index].feature.name,
            gain=gain,
            best_gain=gain,
            impurity_decrease=gain,
            mdl_penalty=float(unlimited_scores.mdl_penalties[index, 0]),
            split_information=float(unlimited_scores.split_information[index, 0]),
            score=score,
            exclusion_reason=reason,
        )
        if not analysis.score_description.is_gain_based:
            progress(0.5 + 0.5 * index / len(features))
            gain = float(replace(analysis, candidates=[candidate]).build_stump(index).tree.gains[0])
            candidate = candidate._replace(gain=gain, best_gain=gain)
        candidates.append(candidate)
    return candidates


def _apply_node_split(
    analysis: SplitAnalysis, candidates: list[SplitCandidate]
) -> list[SplitCandidate]:
    """Give the node's split feature the gain of that split, and add any loss changes."""
    tree, node_index = analysis.model.tree, analysis.node_index
    loss_changes = analysis.training_result.compute_loss_changes(node_index)
    updated = []
    for candidate in candidates:
        if candidate.feature_index == tree.feature_indices[node_index]:
            candidate = candidate._replace(
                gain=float(tree.gains[node_index]),
                loss_change=None if loss_changes is None else 0.0,
            )
        elif loss_changes is not None:
            candidate = candidate._replace(loss_change=float(loss_changes[candidate.feature_index]))
        updated.append(candidate)
    return updated


def _rank_candidates(
    analysis: SplitAnalysis, candidates: list[SplitCandidate]
) -> list[SplitCandidate]:
    """Sort by ascending loss change, or else by descending score. Excluded candidates come last."""
    split_feature_index = analysis.model.tree.feature_indices[analysis.node_index]
    if candidates and candidates[0].loss_change is not None:
        return sorted(
            candidates,
            key=lambda x: (
                x.exclusion_reason is not None,
                round((x.loss_change or 0) / SCORE_TOLERANCE),
                x.feature_index != split_feature_index,
            ),
        )
    # Scores tied with the best are ordered by feature index, as in the splitter.
    tie_threshold = max((x.score for x in candidates), default=0.0) - SCORE_TOLERANCE
    return sorted(
        candidates,
        key=lambda x: (-min(x.score, tie_threshold), -x.gain if x.exclusion_reason else 0),
    )


def _extract_stump(tree: Tree, node_index: int) -> Tree:
    """Return a split and its children as a tree of its own."""
    nodes = np.array([node_index, *tree.get_children(node_index)])
    is_root = nodes == node_index
    return Tree(
        parent_indices=np.where(is_root, NO_PARENT, 0),
        feature_indices=np.where(is_root, tree.feature_indices[nodes], NO_FEATURE),
        thresholds=np.where(is_root, tree.thresholds[nodes], np.nan),
        branch_categories=tree.branch_categories.take(np.where(is_root, 0, nodes)),
        is_missing_branch=tree.is_missing_branch[nodes] & ~is_root,
        has_missing_rows=tree.has_missing_rows[nodes] & ~is_root,
        statistics=tree.statistics.take(nodes),
        stop_reasons=np.where(is_root, StopReason.NONE, StopReason.MAX_DEPTH),
        is_overridden=np.zeros(len(nodes), bool),
    )
