"""Describes in one sentence how an edit changed the model."""

from collections.abc import Iterator

from id3desk.common.formatting import format_count
from id3desk.evaluation.costs import format_cost
from id3desk.evaluation.summary import MIN_EVALUATION_ROW_COUNT, format_error, format_frequency
from id3desk.tree.accuracy import RegressionEstimate
from id3desk.tree.model import TreeModel


def describe_changes(old_model: TreeModel, new_model: TreeModel) -> str:
    """Return a sentence on the changes in structure and, if both were evaluated, in score."""
    if (old_model.target_name, old_model.task) != (new_model.target_name, new_model.task):
        leaves = format_count(new_model.leaf_count, "leaf", "leaves")
        return (
            f"The tree now predicts {new_model.target_name}, with {leaves}, by the "
            f"{new_model.settings.method_title} method."
        )
    clauses = list(_iterate_major_changes(old_model, new_model))
    if not clauses and not old_model.tree.has_same_splits(new_model.tree):
        clauses = ["some questions differ"]
    elif not clauses and (old_model.predictions != new_model.predictions).any():
        clauses = ["some answers differ"]
    tree_change = f"The tree changed: {'; '.join(clauses)}" if clauses else "The tree is as it was"
    score_change = _describe_score_change(old_model, new_model)
    return f"{tree_change}; {score_change}." if score_change else f"{tree_change}."


def _iterate_major_changes(old_model: TreeModel, new_model: TreeModel) -> Iterator[str]:
    if new_model.settings.method and old_model.settings.method != new_model.settings.method:
        yield f"the method is now {new_model.settings.method_title}"
    old_root, new_root = old_model.get_split_feature(0), new_model.get_split_feature(0)
    if (old_root and old_root.name) != (new_root and new_root.name):
        yield f"the first question is now {new_root.name}" if new_root else "no question is left"
    if old_model.leaf_count != new_model.leaf_count:
        leaves = format_count(new_model.leaf_count, "leaf", "leaves")
        yield f"it has {leaves} instead of {old_model.leaf_count:,}"


def _describe_score_change(old_model: TreeModel, new_model: TreeModel) -> str | None:
    old_estimate, new_estimate = old_model.accuracy, new_model.accuracy
    if not old_estimate or not new_estimate or new_estimate.row_count < MIN_EVALUATION_ROW_COUNT:
        return None
    if isinstance(old_estimate, RegressionEstimate) or isinstance(new_estimate, RegressionEstimate):
        assert isinstance(old_estimate, RegressionEstimate)  # both models have the same task
        assert isinstance(new_estimate, RegressionEstimate)
        old_score = format_error(new_model, old_estimate.mae.value)
        new_score = format_error(new_model, new_estimate.mae.value)
        if old_score == new_score:
            return f"typical error still {new_score}"
        return f"typical error {old_score} to {new_score}"
    if new_estimate.cost is None:
        old_score = format_frequency(old_estimate.accuracy)
        new_score = format_frequency(new_estimate.accuracy)
        if old_score == new_score:
            return f"accuracy still {new_score}"
        return f"accuracy {old_score} to {new_score}"
    new_score = format_cost(new_estimate.cost.mean)
    if old_estimate.cost is None or old_model.settings.costs != new_model.settings.costs:
        return f"mistakes now cost {new_score} per 100 rows"  # the two scores are not comparable
    old_score = format_cost(old_estimate.cost.mean)
    if old_score == new_score:
        return f"cost still {new_score}"
    return f"cost {old_score} to {new_score}"
