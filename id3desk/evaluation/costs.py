"""Misclassification cost, which replaces accuracy as the metric when class costs differ."""

import numpy as np

from id3desk.common.arrays import FloatArray
from id3desk.evaluation.predictions import ValidationPredictions
from id3desk.tree.model import CostEstimate, TreeModel
from id3desk.tree.targets import ClassTarget


def has_unequal_costs(model: TreeModel) -> bool:
    return not model.is_regression and bool(np.ptp(model.class_costs))


def build_relative_cost_target(model: TreeModel, label_count: int = 0) -> ClassTarget:
    """Return a target whose cheapest class costs 1, as do unseen labels below `label_count`."""
    relative_costs = model.class_costs / model.class_costs.min()
    unseen_costs = np.ones(max(label_count - len(relative_costs), 0))
    return ClassTarget(model.classes, np.append(relative_costs, unseen_costs))


def compute_losses(
    model: TreeModel, predictions: ValidationPredictions
) -> tuple[FloatArray, FloatArray]:
    """Return each row's relative loss under the tree, and under the root's constant prediction."""
    target = build_relative_cost_target(model, int(predictions.observed.max()) + 1)
    return (
        target.compute_losses(predictions.predicted, predictions.observed),
        target.compute_losses(model.predictions[:1], predictions.observed),
    )


def estimate_cost(model: TreeModel, predictions: ValidationPredictions) -> CostEstimate | None:
    """Return the mean relative cost per row with its 95% interval; None if costs are equal."""
    if not has_unequal_costs(model):
        return None
    losses, baseline_losses = compute_losses(model, predictions)
    max_loss = float(model.class_costs.max() / model.class_costs.min())
    fraction = predictions.estimate_proportion(losses / max_loss)
    return CostEstimate(
        mean=predictions.compute_mean(losses),
        interval_lower=fraction.low * max_loss,
        interval_upper=fraction.high * max_loss,
        baseline=predictions.compute_mean(baseline_losses),
    )


def format_cost(mean_cost: float) -> str:
    """Format `mean_cost` per 100 rows: as an integer from 10, else to two significant digits."""
    cost = 100 * mean_cost
    if cost >= 10:
        return f"{cost:,.0f}"
    return np.format_float_positional(cost, precision=2, unique=False, fractional=False, trim="-")
