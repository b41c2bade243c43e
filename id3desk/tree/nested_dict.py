"""The tree as the nested dictionary that ID3 tutorials use."""

from typing import Any

from id3desk.tree.model import TreeModel


def build_nested_dict(model: TreeModel) -> dict[str, Any] | str | float:
    """Return `{feature name: {branch label: subtree}}`, in which a leaf is its prediction."""
    subtrees: list[Any] = [None] * len(model.tree)
    for node_index in reversed(range(len(model.tree))):
        feature = model.get_split_feature(node_index)
        if feature is None:
            prediction = model.predictions[node_index].item()
            subtrees[node_index] = prediction if model.is_regression else model.classes[prediction]
            continue
        branches: dict[str, Any] = {}
        for child_index in model.tree.get_children(node_index):
            condition = model.get_condition(child_index)
            categories = condition.categories or ()
            key = categories[0] if len(categories) == 1 else condition.format_label()
            while key in branches:  # a category can equal the label of a category subset
                key += " "
            branches[key] = subtrees[child_index]
        subtrees[node_index] = {feature.name: branches}
    return subtrees[0]
