"""Builds the stored estimate of a model: its metrics, headline and caveats."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

import numpy as np

from id3desk.common.arrays import FloatArray
from id3desk.evaluation.caveats import describe_insufficient_data, iterate_caveats
from id3desk.evaluation.costs import compute_losses, estimate_cost, format_cost
from id3desk.evaluation.intervals import is_significantly_positive
from id3desk.evaluation.metrics import compute_regression_metrics, estimate_accuracy
from id3desk.evaluation.predictions import (
    ClassPredictions,
    NumericPredictions,
    ValidationPredictions,
)
from id3desk.evaluation.summary import (
    Estimate,
    format_error,
    format_frequency,
    select_frequency_scale,
)
from id3desk.evaluation.units import derive_unit_noun
from id3desk.tree.accuracy import RegressionEstimate
from id3desk.tree.model import AccuracyEstimate, CostEstimate, TreeModel

_VISIBLE_LOSS_RATIO = 0.9  # below it, "no better" would contradict the displayed scores


class _BaselineComparison(Enum):
    BETTER = auto()
    NOT_SIGNIFICANT = auto()  # a visibly lower loss that could be chance
    NO_BETTER = auto()


_ACCURACY_HEADLINES = {
    _BaselineComparison.BETTER: (
        "Right {accuracy} times in {scale:,} on {population}; guessing gets {baseline}"
    ),
    _BaselineComparison.NO_BETTER: (
        "No better than guessing: right {accuracy} times in {scale:,} on {population}; "
        "guessing gets {baseline}"
    ),
}
_COST_HEADLINES = {
    _BaselineComparison.BETTER: (
        "Mistakes cost {cost} per 100 {population}; guessing costs {baseline}"
    ),
    _BaselineComparison.NOT_SIGNIFICANT: (
        "Not clearly better than guessing: mistakes cost {cost} per 100 {population}; "
        "guessing costs {baseline}"
    ),
    _BaselineComparison.NO_BETTER: (
        "No better than guessing: mistakes cost {cost} per 100 {population}; "
        "guessing costs {baseline}"
    ),
}
_ERROR_HEADLINES = {
    _BaselineComparison.BETTER: (
        "Typically off by {error}{population}; guessing the average is off by {baseline}"
    ),
    _BaselineComparison.NOT_SIGNIFICANT: (
        "Not clearly better than guessing: typically off by {error}{population}; "
        "guessing the average is off by {baseline}"
    ),
    _BaselineComparison.NO_BETTER: (
        "No better than guessing: typically off by {error}{population}; "
        "guessing the average is off by {baseline}"
    ),
}


def build_estimate(
    model: TreeModel,
    predictions: ValidationPredictions,
    method_description: str,
    *,
    is_test_set: bool = False,
    group_name: str | None = None,
    notes: Sequence[str] = (),
    training_error: float | None = None,
) -> Estimate:
    """Summarize the out-of-sample `predictions` of `model`.

    `is_test_set` means that the rows influenced no user decision. `group_name` is the column
    behind `predictions.unit_codes`, if any. `notes` precede the other caveats. `training_error`
    is the mean absolute error of a regression tree on its own rows.
    """
    unit_noun = derive_unit_noun(group_name) if group_name else "rows"
    caveats = [*notes]
    if insufficiency := describe_insufficient_data(model, predictions, group_name):
        headline, advice = insufficiency
        caveats.append(advice)
    else:
        headline, comparison = _build_headline(model, predictions, group_name)
        if comparison is not _BaselineComparison.BETTER:
            guess = "the average" if model.is_regression else model.get_prediction_text(0)
            caveats.append(
                f"The tree does not clearly beat always answering {guess}. These columns may say "
                f"little about {model.target_name}, or there are too few {unit_noun} to show it."
            )
    caveats += iterate_caveats(model, predictions, is_test_set, training_error)
    shared_fields: dict[str, Any] = {
        "row_count": len(predictions),
        "method_description": method_description,
        "headline": headline,
        "caveats": tuple(caveats),
        "unit_noun": unit_noun,
    }
    if isinstance(predictions, NumericPredictions):
        return _build_regression_estimate(model, predictions, shared_fields)
    assert isinstance(predictions, ClassPredictions)
    accuracy = estimate_accuracy(predictions)
    return AccuracyEstimate(
        accuracy=accuracy.value,
        interval_lower=accuracy.low,
        interval_upper=accuracy.high,
        baseline_accuracy=_compute_baseline_accuracy(model, predictions),
        cost=estimate_cost(model, predictions),
        **shared_fields,
    )


def _build_regression_estimate(
    model: TreeModel, predictions: NumericPredictions, shared_fields: dict[str, Any]
) -> RegressionEstimate:
    metrics = compute_regression_metrics(predictions)
    baseline_errors = _compute_baseline_errors(model, predictions)
    lower, upper = format_error(model, metrics["mae"].low), format_error(model, metrics["mae"].high)
    bounds = f"about {lower}" if lower == upper else f"between {lower} and {upper}"
    uncertainty = f"The true mean absolute error is very likely {bounds} (95% interval)."
    return RegressionEstimate(
        mae=metrics["mae"],
        rmse=metrics["rmse"],
        r2=metrics["r2"],
        baseline_mae=predictions.compute_mean(baseline_errors),
        baseline_rmse=predictions.compute_mean(baseline_errors**2) ** 0.5,
        interval_coverage=predictions.compute_mean(predictions.is_covered),
        uncertainty=uncertainty if len(predictions) > 1 else "One row gives no interval.",
        **shared_fields,
    )


def _compute_baseline_errors(model: TreeModel, predictions: ValidationPredictions) -> FloatArray:
    return np.abs(predictions.observed - model.moments.means[0])


def _compute_baseline_accuracy(model: TreeModel, predictions: ValidationPredictions) -> float:
    class_weights = model.class_counts.take(np.zeros(1, int)).to_dense(len(model.classes))
    return predictions.compute_mean(predictions.observed == class_weights.argmax())


def _build_headline(
    model: TreeModel, predictions: ValidationPredictions, group_name: str | None
) -> tuple[str, _BaselineComparison]:
    if isinstance(predictions, ClassPredictions):
        comparison = _compare_losses(model, predictions, *compute_losses(model, predictions))
        if cost := estimate_cost(model, predictions):
            return _format_cost_headline(comparison, cost, group_name), comparison
        if comparison is _BaselineComparison.NOT_SIGNIFICANT:
            comparison = _BaselineComparison.NO_BETTER
        baseline = _compute_baseline_accuracy(model, predictions)
        return _format_accuracy_headline(comparison, predictions, baseline, group_name), comparison
    errors = np.abs(predictions.observed - predictions.predicted)
    baseline_errors = _compute_baseline_errors(model, predictions)
    comparison = _compare_losses(model, predictions, errors, baseline_errors)
    headline = _ERROR_HEADLINES[comparison].format(
        error=format_error(model, predictions.compute_mean(errors)),
        baseline=format_error(model, predictions.compute_mean(baseline_errors)),
        population=f" on {_describe_population(group_name)}" if group_name else "",
    )
    return headline, comparison


def _compare_losses(
    model: TreeModel,
    predictions: ValidationPredictions,
    losses: FloatArray,
    baseline_losses: FloatArray,
) -> _BaselineComparison:
    if model.is_regression and model.leaf_count == 1:
        return _BaselineComparison.NO_BETTER  # it leads only by ignoring extreme values
    differences = baseline_losses - losses
    if is_significantly_positive(differences, predictions.unit_codes, predictions.weights):
        return _BaselineComparison.BETTER
    if predictions.compute_mean(losses - _VISIBLE_LOSS_RATIO * baseline_losses) < 0:
        return _BaselineComparison.NOT_SIGNIFICANT
    return _BaselineComparison.NO_BETTER


def _describe_population(group_name: str | None) -> str:
    if not group_name:
        return "new rows"
    return f"new {derive_unit_noun(group_name)} (grouped by {group_name})"


def _format_accuracy_headline(
    comparison: _BaselineComparison,
    predictions: ClassPredictions,
    baseline_accuracy: float,
    group_name: str | None,
) -> str:
    scale = select_frequency_scale(predictions.accuracy, baseline_accuracy, len(predictions))
    return _ACCURACY_HEADLINES[comparison].format(
        accuracy=format_frequency(predictions.accuracy, scale),
        baseline=format_frequency(baseline_accuracy, scale),
        scale=scale,
        population=_describe_population(group_name),
    )


def _format_cost_headline(
    comparison: _BaselineComparison, cost: CostEstimate, group_name: str | None
) -> str:
    population = f"rows on {_describe_population(group_name)}" if group_name else "new rows"
    return _COST_HEADLINES[comparison].format(
        cost=format_cost(cost.mean), baseline=format_cost(cost.baseline), population=population
    )
