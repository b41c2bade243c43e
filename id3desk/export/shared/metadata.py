"""Descriptions of a model and its accuracy that every export includes."""

from id3desk.common.formatting import format_count, format_percent
from id3desk.evaluation.summary import list_headline_scores
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.definitions import (
    INTERVAL_DEFINITION,
    INTERVAL_TITLE,
    PROBABILITY_DEFINITION,
)

ACCURACY_NOT_MEASURED = "How often this tree is right on new cases has not been measured."


def describe_model(model: TreeModel) -> str:
    rules_text = format_count(model.leaf_count, "rule")
    noun = "weighted row" if model.is_weighted else "row"
    rows_text = format_count(int(model.tree.row_counts[0]), noun)
    return (
        f"A decision tree of {rules_text} that predicts {model.target_name}, "
        f"learned from {rows_text} by ID3 Desk ({model.settings.method_title} method)."
    )


def describe_estimates(model: TreeModel) -> str:
    """Return the definition of the probability, or of the interval for a numeric target."""
    return INTERVAL_DEFINITION if model.is_regression else PROBABILITY_DEFINITION


def get_estimate_title(model: TreeModel) -> str:
    return INTERVAL_TITLE if model.is_regression else "Probability"


def format_estimate(model: TreeModel, node_index: int) -> str:
    """Return the node's probability ("81%") or prediction interval ("$90 to $140")."""
    if model.is_regression:
        return model.format_interval(node_index)
    return format_percent(model.probabilities[node_index])


def describe_accuracy(model: TreeModel) -> list[str]:
    """Return the accuracy headline followed by its caveats."""
    if model.accuracy is None:
        return [ACCURACY_NOT_MEASURED]
    return [model.accuracy.headline, *model.accuracy.caveats]


def build_summary_metrics(model: TreeModel) -> list[tuple[str, str]]:
    """Return (formatted value, label) pairs for the top of a page."""
    return [
        *list_headline_scores(model),
        (f"{model.leaf_count:,}", "rules" if model.leaf_count > 1 else "rule"),
        (f"{model.tree.row_counts[0]:,}", "rows learned from"),
    ]


def describe_support(model: TreeModel, node_index: int) -> str:
    """Return a text such as "12 of 14 rows, probability 81%", or the rows and the interval."""
    rows_text = model.format_support(node_index)
    if not model.is_regression:
        rows_text = f"{model.correct_counts[node_index]:,} of {rows_text}"
    return f"{rows_text}, {get_estimate_title(model).lower()} {format_estimate(model, node_index)}"


def replace_unprintable(text: str) -> str:
    """Replace unprintable characters with spaces, since a line break would end a comment."""
    return "".join(character if character.isprintable() else " " for character in text)


def format_header_comment(model: TreeModel, comment_prefix: str, *extra_lines: str) -> str:
    """Return the model description, its accuracy and `extra_lines` as line comments."""
    lines = (describe_model(model), *describe_accuracy(model), *extra_lines)
    return "".join(f"{comment_prefix} {replace_unprintable(line)}".strip() + "\n" for line in lines)
