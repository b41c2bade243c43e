"""Sentences and natural frequencies ("80 in 100") that state evaluation results to the user."""

from collections.abc import Sequence

import numpy as np

from id3desk.common.formatting import format_count, format_list, format_percent
from id3desk.evaluation.costs import format_cost
from id3desk.evaluation.cross_validation import TopSplits, find_top_splits
from id3desk.evaluation.predictions import ClassPredictions
from id3desk.tree.accuracy import RegressionEstimate
from id3desk.tree.model import AccuracyEstimate, TreeModel

MIN_EVALUATION_ROW_COUNT = 30

type Estimate = AccuracyEstimate | RegressionEstimate


def compute_training_accuracy(model: TreeModel) -> float:
    counts = model.class_counts
    is_predicted = counts.entry_classes == model.predictions[counts.entries.segment_indices]
    correct_weights = counts.sum_entries(counts.entry_weights * is_predicted)
    return float(correct_weights[model.tree.is_leaf].sum() / counts.weights[0])


def format_error(model: TreeModel, error: float) -> str:
    """Return `error` in the format of a regression model's target. Only 0 is shown as 0."""
    feature = model.target_feature
    return feature.format_value(feature.round_estimate(error) or float(f"{error:.1g}"))


def select_frequency_scale(accuracy: float, baseline_accuracy: float, row_count: int) -> int:
    """Return 100, or a higher power of ten up to `row_count` that separates two values near 1."""
    lower, upper = sorted((accuracy, baseline_accuracy))
    scale = 100
    while scale * 10 <= row_count and upper > 1 - 2 / scale and lower != upper:
        is_distinct = format_frequency(lower, scale) != format_frequency(upper, scale)
        if (is_distinct and upper < 1 - 0.5 / scale) or (upper == 1 and lower < 1 - 1 / scale):
            break
        scale *= 10
    return scale


def format_frequency(fraction: float, scale: int = 100) -> str:
    """Round `fraction * scale` to an integer, which equals `scale` only if `fraction` is 1."""
    return f"{min(round(fraction * scale), scale - (fraction < 1)):,}"


def describe_too_few_rows(row_count: int, has_copies: bool = False) -> str:
    rows = format_count(row_count, "distinct row" if has_copies else "row")
    return f"Only {rows}: too few to judge accuracy well"


def describe_too_few_groups(group_count: int, group_name: str) -> str:
    values = format_count(group_count, "value")
    return f"Only {values} of {group_name}: too few to judge accuracy well"


def list_headline_scores(model: TreeModel) -> list[tuple[str, str]]:
    """Return (formatted value, label) pairs for the model's score and the baseline's.

    The list is empty if the model was not evaluated, or on too few rows.
    """
    estimate = model.accuracy
    if estimate is None or estimate.row_count < MIN_EVALUATION_ROW_COUNT:
        return []
    if isinstance(estimate, RegressionEstimate):
        return [
            (format_error(model, estimate.mae.value), f"typical error on new {estimate.unit_noun}"),
            (format_error(model, estimate.baseline_mae), "error by guessing the average"),
        ]
    if cost := estimate.cost:
        return [
            (format_cost(cost.mean), "cost per 100 new rows"),
            (format_cost(cost.baseline), "cost by guessing"),
        ]
    return [
        (format_percent(estimate.accuracy), f"right on new {estimate.unit_noun}"),
        (format_percent(estimate.baseline_accuracy), "right by guessing"),
    ]


def describe_uncertainty(estimate: Estimate) -> str:
    """State the 95% interval of the headline's score, and then the method."""
    if isinstance(estimate, RegressionEstimate):
        return f"{estimate.uncertainty} Measured with {estimate.method_description}."
    scale = 100
    if cost := estimate.cost:
        lower, upper = format_cost(cost.interval_lower), format_cost(cost.interval_upper)
        point_template = "The true cost is very likely about {lower} per 100 rows (95% interval)."
        range_template = (
            "The true cost is very likely between {lower} and {upper} per 100 rows (95% interval)."
        )
    else:
        scale = select_frequency_scale(
            estimate.accuracy, estimate.baseline_accuracy, estimate.row_count
        )
        lower = format_frequency(estimate.interval_lower, scale)
        upper = format_frequency(estimate.interval_upper, scale)
        point_template = "The true figure is very likely about {lower} in {scale:,} (95% interval)."
        range_template = (
            "The true figure is very likely between {lower} and {upper} in {scale:,} "
            "(95% interval)."
        )
    template = point_template if lower == upper else range_template
    interval_sentence = template.format(lower=lower, upper=upper, scale=scale)
    return f"{interval_sentence} Measured with {estimate.method_description}."


def describe_class_metrics(predictions: ClassPredictions, label: int) -> str:
    """State the recall and the precision of the class with index `label`."""
    class_name = predictions.classes[label]
    recall, precision = predictions.recall[label], predictions.precision[label]
    recall_sentence = f"No row here is {class_name}."
    if not np.isnan(recall):
        recall_sentence = (
            f"Of 100 rows that are {class_name}, the tree finds {format_frequency(recall)} "
            "(recall)."
        )
    precision_sentence = f"It never answers {class_name}."
    if not np.isnan(precision):
        precision_sentence = (
            f"When it answers {class_name}, it is right {format_frequency(precision)} times in "
            "100 (precision)."
        )
    return f"{recall_sentence} {precision_sentence}"


def describe_target_leakage(feature_name: str) -> str:
    return (
        f"{feature_name} alone gives the answer away. If it is only known afterwards, the tree "
        "looks perfect here and will fail on new cases."
    )


def describe_stability(model: TreeModel, fold_splits: Sequence[TopSplits]) -> str:
    """State how often the first splits of `model` recur in the folds' trees; "" without any."""
    root, second_level = find_top_splits(model)
    if root is None or not fold_splits:
        return ""
    tree_count = len(fold_splits)
    root_count = sum(splits.root == root for splits in fold_splits)
    if tree_count == 1:
        verb = "also starts" if root_count else "does not start"
        return f"The tree regrown without a tenth of the rows {verb} with {root}."
    sentences = [
        f"Of {tree_count} trees regrown without a tenth of the rows, {root_count} also "
        f"{'starts' if root_count == 1 else 'start'} with {root}."
    ]
    top_names = [{splits.root, *splits.second_level} for splits in fold_splits]
    if phrases := [
        f"{sum(name in names for names in top_names)} use {name}"
        for name in second_level
        if name != root
    ]:
        sentences.append(f"In their first two levels, {format_list(phrases, max_items=3)}.")
    if 2 * root_count <= tree_count:
        sentences.append("Other columns serve about as well, so read little into which is first.")
    return " ".join(sentences)
