"""The plots that the Quality page and the PDF report share."""

from functools import partial
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import FloatArray
from id3desk.common.formatting import format_count
from id3desk.evaluation.costs import has_unequal_costs
from id3desk.evaluation.cross_validation import SizeCurve
from id3desk.evaluation.predictions import NumericPredictions
from id3desk.evaluation.scores import format_score
from id3desk.training.dataset.outliers import find_inlier_range
from id3desk.tree.model import TreeModel
from id3desk.ui.widgets.line_chart import Axis, Plot, Series

MAX_SCATTER_POINTS = 2_000
AXIS_PADDING = 0.03  # of the range
RESIDUAL_CAPTION = (
    "Above the line, the tree answers too low. A wider band means less certain answers."
)


class ErrorPlots(NamedTuple):
    actual: Plot  # predicted against actual
    residual: Plot
    actual_caption: str


def create_error_plots(model: TreeModel, predictions: NumericPredictions) -> ErrorPlots:
    point_count = min(len(predictions), MAX_SCATTER_POINTS)
    indices = np.linspace(0, len(predictions) - 1, point_count).round().astype(int)
    observed, predicted = predictions.observed[indices], predictions.predicted[indices]
    residuals, format_tick = observed - predicted, model.target_feature.format_estimate
    value_range = _find_axis_range(np.append(observed, predicted))
    predicted_range = _find_axis_range(predicted) if model.leaf_count > 1 else value_range
    residual_range = _find_axis_range(np.append(residuals, -residuals))
    caption = "Each dot is a row that the tree did not learn from; nearer the line is better."
    if point_count < len(predictions):
        caption += f" {point_count:,} of the {len(predictions):,} rows are drawn."
    if observed.min() < value_range[0] or observed.max() > value_range[1]:
        caption += " Extreme values are drawn at the edge."
    return ErrorPlots(
        actual=Plot(
            Axis(f"Actual {model.target_name}", *value_range, format_tick),
            Axis("Predicted", *value_range, format_tick),
            [Series("perfect", np.array(value_range), np.array(value_range), is_primary=False)],
            points=(observed, predicted),
        ),
        residual=Plot(
            Axis("Predicted", *predicted_range, format_tick),
            Axis("Actual minus predicted (residual)", *residual_range, format_tick),
            [Series("", np.array(predicted_range), np.zeros(2), is_primary=False)],
            points=(predicted, residuals),
        ),
        actual_caption=caption,
    )


def get_size_plot_title(model: TreeModel) -> str:
    if model.is_regression:
        return "Size against error"
    return "Size against cost" if has_unequal_costs(model) else "Size against accuracy"


def create_size_plot(curve: SizeCurve, model: TreeModel, unit_noun: str) -> Plot:
    has_costs = has_unequal_costs(model)
    prefix = "off by " if model.is_regression else "cost " if has_costs else ""

    def describe_point(index: int) -> str:
        size = format_leaf_count(int(curve.leaf_counts[index]))
        validation = format_score(model, curve.validation_scores[index])
        training = format_score(model, curve.training_scores[index])
        return f"{size}: {prefix}{validation} on new {unit_noun}, {training} on its own"

    scores = np.append(curve.validation_scores, curve.training_scores)
    if model.is_regression or has_costs:
        title = "Cost per 100 rows" if has_costs else "Typical error"
        y_axis = Axis(title, 0, scores.max() * 1.05 or 1, partial(format_score, model))
    else:
        minimum, maximum = max(scores.min() - 0.02, 0), min(scores.max() + 0.02, 1)
        y_axis = Axis("Right", minimum, maximum, lambda accuracy: f"{accuracy * 100:.3g}%")
    return Plot(
        Axis("Leaves", 1, max(curve.leaf_counts[-1], 2), "{:,.0f}".format, is_logarithmic=True),
        y_axis,
        [
            Series(f"on new {unit_noun}", curve.leaf_counts, curve.validation_scores),
            Series("on its own rows", curve.leaf_counts, curve.training_scores, is_primary=False),
        ],
        marker_x=model.leaf_count,
        describe_point=describe_point,
    )


def format_leaf_count(leaf_count: int) -> str:
    return format_count(leaf_count, "leaf", "leaves")


def _find_axis_range(values: FloatArray) -> tuple[float, float]:
    lower, upper = find_inlier_range(values)
    padding = AXIS_PADDING * ((upper - lower) or abs(upper) or 1)
    return lower - padding, upper + padding
