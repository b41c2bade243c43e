"""Display text for a node: its card, its tooltip and its accessible description."""

import numpy as np

from id3desk.common.arrays import FloatArray
from id3desk.common.formatting import format_list, format_percent
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import StopReason

MAX_DESCRIBED_CATEGORIES = 30
MAX_LISTED_CLASSES = 5


def get_class_weights(model: TreeModel, node_index: int) -> FloatArray:
    """Return the node's weight of every class, shape (classes,): row counts without weights."""
    return model.class_counts.take(np.array([node_index])).to_dense(len(model.classes))[0]


def format_node_title(model: TreeModel, node_index: int) -> str:
    """Return the split feature as a question, or the prediction at a leaf."""
    feature = model.get_split_feature(node_index)
    if feature is None:
        return model.get_prediction_text(node_index)
    return feature.name if feature.name.endswith("?") else f"{feature.name}?"


def format_node_subtitle(model: TreeModel, node_index: int, bits_per_unit: float = 1.0) -> str:
    """Return the mean, a split's gain in units of `bits_per_unit` bits, or a leaf's status."""
    tree = model.tree
    if model.is_regression:
        return f"mean {format_mean(model, node_index)}"
    if tree.is_split[node_index]:
        return f"gain {tree.gains[node_index] / bits_per_unit:.3f}"
    if tree.stop_reasons[node_index] == StopReason.UNDECIDED:
        return "undecided"
    return "probability"  # labels the value above it


def format_node_probability(model: TreeModel, node_index: int) -> str:
    """Return the probability of a decided leaf's class, and "" for any other node."""
    stop_reason = model.tree.stop_reasons[node_index]
    if model.is_regression or stop_reason in (StopReason.NONE, StopReason.UNDECIDED):
        return ""
    return format_percent(model.probabilities[node_index])


def format_mean(model: TreeModel, node_index: int) -> str:
    return model.format_target_value(float(model.moments.means[node_index]))


def format_distribution(model: TreeModel, node_index: int) -> str:
    """Return text such as '5 No and 9 Yes' or 'mean of 12.5'.

    The largest classes are listed, in the order of `model.classes`.
    """
    if model.is_regression:
        return f"{'weighted ' * model.is_weighted}mean of {format_mean(model, node_index)}"
    counts = dict(model.summarize_node(node_index).class_counts)
    weights = get_class_weights(model, node_index) if model.is_weighted else counts
    listed = sorted(sorted(counts, key=lambda index: -weights[index])[:MAX_LISTED_CLASSES])
    parts = [f"{counts[index]:,} {model.classes[index]}" for index in listed]
    if model.is_weighted:
        node_weight = model.tree.statistics.weights[node_index]
        parts = [
            f"{part} ({format_percent(min(weights[index] / node_weight, 1))} by weight)"
            for part, index in zip(parts, listed, strict=True)
        ]
    if remaining_count := sum(counts.values()) - sum(counts[index] for index in listed):
        parts.append(f"{remaining_count:,} others")
    return format_list(parts)


def describe_node(model: TreeModel, node_index: int) -> str:
    """Return three lines: the incoming condition, the split or prediction, and the rows."""
    condition_text = "All rows"
    if node_index:
        condition_text = model.get_condition(node_index).format_sentence(MAX_DESCRIBED_CATEGORIES)
    if feature := model.get_split_feature(node_index):
        action_text = f"Asks about {feature.name}"
    elif model.is_regression:
        prediction, interval = (
            model.get_prediction_text(node_index),
            model.format_interval(node_index),
        )
        action_text = f"Answers {prediction} (80% interval {interval})"
    else:
        probability = format_percent(model.probabilities[node_index])
        action_text = f"Answers {model.get_prediction_text(node_index)} (probability {probability})"
    if model.tree.is_overridden[node_index]:
        action_text += ", chosen by hand"
    rows_text = f"{model.format_support(node_index)}: {format_distribution(model, node_index)}"
    return f"{condition_text}\n{action_text}\n{rows_text}"
