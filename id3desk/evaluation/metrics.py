"""The standard metrics with 95% intervals. The values follow scikit-learn's definitions."""

from math import sqrt

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray
from id3desk.evaluation.intervals import (
    UNDEFINED_METRIC,
    compute_effective_size,
    compute_mean,
    estimate_fraction,
    estimate_positive,
)
from id3desk.evaluation.predictions import (
    ClassPredictions,
    NumericPredictions,
    ValidationPredictions,
)
from id3desk.tree.accuracy import Metric
from id3desk.tree.model import TreeModel


def compute_metrics(model: TreeModel, predictions: ValidationPredictions) -> dict[str, Metric]:
    """Return the metrics of the model's task by name. One that the rows leave undefined is NaN."""
    if isinstance(predictions, NumericPredictions):
        return compute_regression_metrics(predictions)
    assert isinstance(predictions, ClassPredictions)
    return _compute_class_metrics(predictions, find_positive_label(model))


def find_positive_label(model: TreeModel) -> int | None:
    """Return the class with fewer training rows (the second on a tie); None unless there are 2."""
    if len(model.classes) != 2:
        return None
    first_count, second_count = model.get_class_counts(0)
    return int(second_count <= first_count)


def estimate_mae(predictions: ValidationPredictions) -> Metric:
    errors = np.abs(predictions.observed - predictions.predicted)
    return estimate_positive(*compute_mean(errors, predictions.weights), predictions.unit_codes)


def estimate_accuracy(predictions: ValidationPredictions) -> Metric:
    return predictions.estimate_proportion(predictions.predicted == predictions.observed)


def compute_regression_metrics(predictions: NumericPredictions) -> dict[str, Metric]:
    weights, unit_codes = predictions.weights, predictions.unit_codes
    squared_error, influences = compute_mean(predictions.residuals**2, weights)
    mse = estimate_positive(squared_error, influences, unit_codes)
    if np.ptp(predictions.observed):
        deviations = predictions.observed - predictions.compute_mean(predictions.observed)
        variance, variance_influences = compute_mean(deviations**2, weights)
        ratio = squared_error / variance
        ratio_influences = (influences - ratio * variance_influences) / variance
        unexplained = estimate_positive(ratio, ratio_influences, unit_codes)
        r2 = Metric(1 - ratio, 1 - unexplained.high, 1 - unexplained.low)
    else:
        r2 = Metric(*[float(squared_error == 0)] * 3) if len(predictions) > 1 else UNDEFINED_METRIC
    return {
        "mae": estimate_mae(predictions),
        "rmse": Metric(sqrt(mse.value), sqrt(mse.low), sqrt(mse.high)),
        "r2": r2,
    }


def _compute_class_metrics(
    predictions: ClassPredictions, positive_label: int | None
) -> dict[str, Metric]:
    """Without `positive_label`, AUC is the mean of one-vs-rest and Brier sums over the classes."""
    observed_labels = np.unique(predictions.observed).tolist()
    ranked_labels = observed_labels if positive_label is None else [positive_label]
    metrics = {
        "accuracy": estimate_accuracy(predictions),
        "balanced_accuracy": _estimate_balanced_accuracy(predictions),
        "auc": _estimate_auc(predictions, ranked_labels),
        "brier": _estimate_brier_score(predictions, positive_label),
    }
    if positive_label is None:
        return metrics
    is_positive = predictions.observed == positive_label
    is_flagged = predictions.predicted == positive_label
    is_correct = is_positive == is_flagged
    return metrics | {
        "sensitivity": predictions.estimate_proportion(is_correct, is_positive),
        "specificity": predictions.estimate_proportion(is_correct, ~is_positive),
        "ppv": predictions.estimate_proportion(is_correct, is_flagged),
        "npv": predictions.estimate_proportion(is_correct, ~is_flagged),
    }


def _estimate_balanced_accuracy(predictions: ClassPredictions) -> Metric:
    labels, recalls = predictions.observed, predictions.recall
    class_weights = predictions.weighted_confusion_matrix.sum(axis=1)
    fractions = predictions.row_weights / class_weights[labels] / np.count_nonzero(class_weights)
    influences = fractions * ((predictions.predicted == labels) - recalls[labels])
    size = compute_effective_size(fractions, predictions.unit_codes)
    return estimate_fraction(float(np.nanmean(recalls)), influences, predictions.unit_codes, size)


def _estimate_auc(predictions: ClassPredictions, labels: list[int]) -> Metric:
    """Average the one-vs-rest areas of `labels`, with the variance of DeLong et al. (1988)."""
    total_area, influences = 0.0, np.zeros(len(predictions))
    row_fractions = np.zeros(len(predictions))
    for label in labels:
        is_positive = predictions.observed == label
        if is_positive.all() or not is_positive.any():
            return UNDEFINED_METRIC
        fractions, placements = _compute_placements(predictions, label, is_positive)
        area = float(fractions @ placements) / 2
        total_area += area
        influences += fractions * (placements - area)
        row_fractions += fractions
    return estimate_fraction(
        min(total_area / len(labels), 1.0),
        influences / len(labels),
        predictions.unit_codes,
        compute_effective_size(row_fractions, predictions.unit_codes) / 2,
    )


def _compute_placements(
    predictions: ClassPredictions, label: int, is_positive: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Return each row's fraction of its side, and the fraction of the other side ranked rightly."""
    weights, ranks = predictions.row_weights, predictions.rank_rows(label)
    fractions = weights / np.where(is_positive, weights @ is_positive, weights @ ~is_positive)
    positives = np.bincount(ranks, fractions * is_positive)
    negatives = np.bincount(ranks, fractions * ~is_positive)
    negatives_below = 1 - negatives.cumsum() + negatives / 2
    positives_above = positives.cumsum() - positives / 2
    return fractions, np.where(is_positive, negatives_below[ranks], positives_above[ranks])


def _estimate_brier_score(predictions: ClassPredictions, positive_label: int | None) -> Metric:
    probabilities, nodes = predictions.node_probabilities, predictions.node_indices
    if positive_label is not None:
        errors = probabilities[nodes, positive_label] - (predictions.observed == positive_label)
        return predictions.estimate_proportion(errors**2)
    squared_norms = np.einsum("ij,ij->i", probabilities, probabilities)
    scores = squared_norms[nodes] - 2 * probabilities[nodes, predictions.observed] + 1
    half = predictions.estimate_proportion(np.clip(scores / 2, 0, 1))
    return Metric(2 * half.value, 2 * half.low, 2 * half.high)
