"""Evaluates a model by cross-validation or on a test set, and compares the training methods."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.evaluation.caveats import describe_insufficient_data, find_leaking_feature
from id3desk.evaluation.cross_validation import SizeCurve, cross_validate
from id3desk.evaluation.estimate import build_estimate
from id3desk.evaluation.metrics import compute_metrics
from id3desk.evaluation.predictions import ValidationPredictions
from id3desk.evaluation.scores import describe_provisional_score, estimate_score
from id3desk.evaluation.separate_test import predict_new_rows
from id3desk.evaluation.summary import (
    Estimate,
    describe_stability,
    describe_too_few_groups,
    describe_too_few_rows,
)
from id3desk.table.core.dataframes import TableLike
from id3desk.training.methods import METHODS
from id3desk.training.trainer import TrainingResult, train_tree
from id3desk.tree.accuracy import Metric
from id3desk.tree.model import TreeModel
from id3desk.tree.settings import METHOD_TITLES, MethodName, Settings


@dataclass(frozen=True, eq=False, repr=False)
class EvaluationResult:
    """`accuracy`, `predictions` and `size_curve` are None for a table of one sampling unit."""

    training_result: TrainingResult
    accuracy: Estimate | None
    predictions: ValidationPredictions | None = None
    size_curve: SizeCurve | None = None  # also None for a test set
    overlap_count: int = 0  # test rows excluded because they overlap the training data
    stability_note: str = ""  # how often the first splits recur; empty for a test set

    def __repr__(self) -> str:
        return f"<EvaluationResult: {self.headline}>"

    @property
    def model(self) -> TreeModel:
        return self.training_result.model

    @property
    def headline(self) -> str:
        if self.accuracy:
            return self.accuracy.headline
        if group_name := self.training_result.source_dataset.group_name:
            return describe_too_few_groups(1, group_name)
        return describe_too_few_rows(1, has_copies=self.model.tree.row_counts[0] > 1)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {} if self.predictions is None else compute_metrics(self.model, self.predictions)

    @cached_property
    def score(self) -> Metric | None:
        """The score in the headline: accuracy, cost or mean absolute error."""
        return None if self.predictions is None else estimate_score(self.model, self.predictions)

    @cached_property
    def leaking_feature_name(self) -> str | None:
        """The root's split feature, if it alone predicts the target almost perfectly."""
        if self.predictions is None:
            return None
        return find_leaking_feature(self.model, self.predictions)


class MethodResult(NamedTuple):
    method: MethodName
    score: Metric | None
    leaf_count: int


def compute_tree_importances(model: TreeModel) -> list[tuple[str, float]]:
    """Return each used feature's name and fraction of the impurity decrease, the largest first."""
    tree = model.tree
    decreases = np.bincount(
        tree.feature_indices[tree.is_split], (tree.gains * tree.statistics.weights)[tree.is_split]
    )
    fractions = decreases / (decreases.sum() or 1)
    ranked_indices = sorted(model.used_feature_indices, key=lambda index: -fractions[index])
    return [(model.features[index].name, float(fractions[index])) for index in ranked_indices]


def evaluate_model(
    training_result: TrainingResult,
    progress: ProgressCallback = ignore_progress,
    on_provisional_headline: Callable[[str], object] | None = None,
) -> EvaluationResult:
    """Cross-validate the settings of `training_result` on its own dataset.

    `on_provisional_headline` receives the score so far after a fold, once there are enough rows.
    """
    model, dataset = training_result.model, training_result.source_dataset
    if dataset.unit_count < 2:
        return EvaluationResult(training_result, None)

    def report_folds(predictions: ValidationPredictions, *fold_counts: int) -> None:
        if on_provisional_headline and not describe_insufficient_data(
            model, predictions, dataset.group_name
        ):
            on_provisional_headline(describe_provisional_score(model, predictions, *fold_counts))

    validation = cross_validate(training_result, progress, report_folds)
    curve = validation.size_curve
    own_index = np.abs(curve.leaf_counts - model.leaf_count).argmin()
    estimate = build_estimate(
        model,
        validation.predictions,
        validation.method_description,
        group_name=dataset.group_name,
        training_error=float(curve.training_scores[own_index]) if model.is_regression else None,
    )
    return EvaluationResult(
        training_result,
        estimate,
        validation.predictions,
        curve,
        stability_note=describe_stability(model, validation.fold_splits),
    )


def evaluate_on_test_set(
    training_result: TrainingResult,
    training_table: TableLike,
    test_table: TableLike,
    progress: ProgressCallback = ignore_progress,
    row_filter: str = "",
) -> EvaluationResult:
    """Evaluate on the rows of `test_table` that do not overlap the model's `training_table`.

    `row_filter` is the formula that selected the training rows; it needs both tables as `Table`.
    Raises InputError if every row overlaps, or if `test_table` lacks a required column.
    """
    predictions, overlap_count, group_name, notes = predict_new_rows(
        training_result, training_table, test_table, progress, row_filter
    )
    description = f"{format_count(len(predictions), 'row')} of a separate table"
    if predictions.weights is not None:
        description += ", using the row weights"
    estimate = build_estimate(
        training_result.model,
        predictions,
        description,
        is_test_set=True,
        group_name=group_name,
        notes=notes,
    )
    return EvaluationResult(training_result, estimate, predictions, overlap_count=overlap_count)


def build_method_settings(method: MethodName, settings: Settings) -> Settings:
    """Return `settings` for `method`, without the user's leaf limit and node overrides."""
    return msgspec.structs.replace(
        settings, method=method, max_leaves=None, is_manual=False, overrides=()
    )


def list_applicable_methods(model: TreeModel) -> list[MethodName]:
    return [
        method
        for method in METHOD_TITLES
        if METHODS[method].supports_regression or not model.is_regression
    ]


def evaluate_method(
    current_result: EvaluationResult,
    method: MethodName,
    progress: ProgressCallback = ignore_progress,
) -> MethodResult:
    """Cross-validate `method` on the same rows, unless `current_result` has measured it."""
    result, current_settings = current_result, current_result.model.settings
    settings = build_method_settings(method, current_settings)
    if settings != current_settings or current_result.size_curve is None:
        dataset = current_result.training_result.source_dataset
        retrained = train_tree(dataset, settings, scale_progress(progress, 0, 0.3))
        result = evaluate_model(retrained, scale_progress(progress, 0.3, 1))
    return MethodResult(method, result.score, result.model.leaf_count)


def compare_methods(
    training_result: TrainingResult, current_result: EvaluationResult
) -> list[MethodResult]:
    """Cross-validate every method that suits the task of `training_result`."""
    methods = list_applicable_methods(training_result.model)
    return [evaluate_method(current_result, method) for method in methods]
