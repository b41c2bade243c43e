"""Selects the criterion for a dataset's target."""

from typing import Literal

from id3desk.training.criteria.base import Criterion
from id3desk.training.criteria.classification import ClassificationCriterion
from id3desk.training.criteria.impurity import (
    Entropy,
    Gini,
    Impurity,
    WeightedEntropy,
    WeightedGini,
    quantize_weights,
)
from id3desk.training.criteria.regression import RegressionCriterion
from id3desk.training.dataset.dataset import Dataset


def create_criterion(dataset: Dataset, class_impurity: Literal["entropy", "gini"]) -> Criterion:
    """Return the variance criterion for a numeric target, and otherwise `class_impurity`."""
    weights, scale = (None, 1.0) if dataset.weights is None else quantize_weights(dataset.weights)
    if dataset.is_regression:
        return RegressionCriterion(
            values=dataset.target_values, weights=weights, weight_scale=scale
        )
    impurity: Impurity
    if class_impurity == "gini":
        impurity = Gini() if weights is None else WeightedGini()
    else:
        impurity = Entropy(len(dataset)) if weights is None else WeightedEntropy()
    return ClassificationCriterion(
        labels=dataset.target_values,
        output_count=len(dataset.classes),
        impurity=impurity,
        weights=weights,
        weight_scale=scale,
    )
