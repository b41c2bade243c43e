"""The tables that the window, the report and the command line share."""

from math import isfinite, isnan
from typing import NamedTuple

import numpy as np

from id3desk.evaluation.metrics import find_positive_label
from id3desk.evaluation.predictions import NumericPredictions
from id3desk.evaluation.result import EvaluationResult
from id3desk.evaluation.summary import format_error
from id3desk.tree.accuracy import Metric, RegressionEstimate
from id3desk.tree.model import TreeModel

HEADERS = "Measure", "This tree", "95% interval", "Guessing", "Meaning"
MISSED_ROW_HEADERS = "Actual", "Predicted", "Off by"
NO_VALUE = "–"
_TITLES_AND_EXPLANATIONS = {
    "mae": ("MAE", "Mean absolute error: how far a prediction is off, on average"),
    "rmse": ("RMSE", "Root mean squared error: like MAE, but large misses weigh more"),
    "r2": ("R²", "The share of the variance that is explained; 1 is perfect"),
    "coverage": ("Coverage", "True values inside their 80% interval; it should be near 80%"),
    "accuracy": ("Accuracy", "Rows that get the right answer"),
    "balanced_accuracy": ("Balanced accuracy", "Accuracy if every class were equally common"),
    "auc": ("AUC", "How often a row of a class is ranked above a row outside it"),
    "brier": ("Brier score", "Mean squared error of the probabilities; 0 is perfect"),
    "sensitivity": ("Sensitivity", "Of the rows that are {positive}, those that it finds"),
    "specificity": ("Specificity", "Of the rows that are {negative}, those that it gets right"),
    "ppv": ("PPV", "Positive predictive value: how often the answer {positive} is right"),
    "npv": ("NPV", "Negative predictive value: how often the answer {negative} is right"),
}


class MetricRow(NamedTuple):
    title: str
    value: str
    interval: str
    baseline: str  # of a constant prediction; empty where it says nothing
    explanation: str


def build_metric_rows(result: EvaluationResult) -> list[MetricRow]:
    """Return the cells under `HEADERS`. Slow for a large test set, so not for the UI thread."""
    model, predictions = result.model, result.predictions
    metrics, baselines = dict(result.metrics), _compute_baselines(result)
    if isinstance(predictions, NumericPredictions):
        metrics["coverage"] = predictions.estimate_proportion(predictions.is_covered)
    class_names = {}
    if (label := find_positive_label(model)) is not None:
        class_names = {"positive": model.classes[label], "negative": model.classes[1 - label]}
    rows = []
    for name, metric in metrics.items():
        title, explanation = _TITLES_AND_EXPLANATIONS[name]
        rows.append(
            MetricRow(
                title=title,
                value=_format_value(model, name, metric.value),
                interval=_format_interval(model, name, metric),
                baseline=_format_value(model, name, baselines[name]) if name in baselines else "",
                explanation=explanation.format(**class_names),
            )
        )
    return rows


def list_missed_rows(
    model: TreeModel, predictions: NumericPredictions, max_count: int
) -> list[tuple[int, tuple[str, str, str]]]:
    """Return the table index and the cells under `MISSED_ROW_HEADERS` of the largest errors."""
    return [
        (
            int(predictions.table_row_indices[index]),
            (
                model.target_feature.format_value(float(predictions.observed[index])),
                model.format_target_value(float(predictions.predicted[index])),
                format_error(model, abs(float(predictions.residuals[index]))),
            ),
        )
        for index in predictions.find_largest_errors(max_count)
    ]


def _compute_baselines(result: EvaluationResult) -> dict[str, float]:
    """Score the training rows' mean, or their most frequent class and class frequencies."""
    estimate, model, predictions = result.accuracy, result.model, result.predictions
    if estimate is None or predictions is None:
        return {}
    observed = predictions.observed
    if isinstance(estimate, RegressionEstimate):
        variance = predictions.compute_mean((observed - predictions.compute_mean(observed)) ** 2)
        baselines = {"mae": estimate.baseline_mae, "rmse": estimate.baseline_rmse}
        return baselines | ({"r2": 1 - estimate.baseline_rmse**2 / variance} if variance else {})
    label_count = max(len(model.classes), int(observed.max()) + 1)
    priors = model.class_counts.take(np.zeros(1, int)).to_dense(label_count)[0]
    priors /= priors.sum()
    if (label := find_positive_label(model)) is None:
        brier_scores = priors @ priors - 2 * priors[observed] + 1
    else:
        brier_scores = (priors[label] - (observed == label)) ** 2
    is_observed = np.bincount(observed, minlength=label_count) > 0
    return {
        "accuracy": estimate.baseline_accuracy,
        "balanced_accuracy": float(is_observed[priors.argmax()] / is_observed.sum()),
        "auc": 0.5,
        "brier": predictions.compute_mean(brier_scores),
    }


def _format_interval(model: TreeModel, name: str, metric: Metric) -> str:
    if not isfinite(metric.high):
        return NO_VALUE
    return f"{_format_value(model, name, metric.low)} to {_format_value(model, name, metric.high)}"


def _format_value(model: TreeModel, name: str, value: float) -> str:
    if isnan(value):
        return NO_VALUE
    if name in ("mae", "rmse"):
        return format_error(model, value)
    if name in ("r2", "auc", "brier"):
        return f"{value:z.3f}" if value > -100 else f"{value:.3g}"
    return f"{value:.1%}"
