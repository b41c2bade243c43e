"""The cards of the web page's tree diagram."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback
from id3desk.layout.color_scale import ColorScale
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation import captions
from id3desk.tree.presentation.rules import get_rule_number

MAX_LABEL_CATEGORIES = 50


class NodeCard(NamedTuple):
    """A node's cell in the diagram's CSS grid, which has a column per level and a row per leaf.

    The browser sizes each grid row to its text, so no label is truncated in any font.
    """

    node_index: int
    grid_area: str
    css_classes: str
    edge_width: float
    branch_label: str
    title: str
    caption: str
    description: str
    color: str
    is_leaf: bool
    class_percentages: list[tuple[int, int, float]]  # see `get_class_percentages`
    histogram_path: str  # empty unless the target is numeric


def build_cards(
    model: TreeModel, color_scale: ColorScale, progress: ProgressCallback
) -> Iterator[NodeCard]:
    """Yield the cards in preorder, which is the order in which a screen reader should read them."""
    tree = model.tree
    for rank, node_index in enumerate(np.lexsort((tree.depths, tree.first_leaf_ranks)).tolist()):
        progress(rank / len(tree))
        yield _build_card(model, color_scale, node_index)


def _build_card(model: TreeModel, color_scale: ColorScale, node_index: int) -> NodeCard:
    tree, summary = model.tree, model.summarize_node(node_index)
    is_leaf = tree.is_leaf[node_index]
    siblings, branch_label = range(1), "All rows"
    if node_index:
        siblings = tree.get_children(tree.parent_indices[node_index])
        branch_label = f"if {model.get_condition(node_index).format_label(MAX_LABEL_CATEGORIES)}"
    caption = format_count(summary.row_count, "row")
    if is_leaf:
        caption = f"Rule {get_rule_number(model, node_index)} · {caption}"
    elif model.is_regression:
        caption = f"{summary.prediction} · {caption}"
    css_flags = {
        "root": node_index == 0,
        "leaf": is_leaf,
        "first": node_index == siblings[0],
        "last": node_index == siblings[-1],
    }
    grid_row, grid_column = tree.first_leaf_ranks[node_index] + 1, tree.depths[node_index] + 1
    return NodeCard(
        node_index=node_index,
        grid_area=f"{grid_row}/{grid_column}/span {tree.subtree_leaf_counts[node_index]}",
        css_classes=" ".join(name for name, is_set in css_flags.items() if is_set),
        edge_width=round(2 + 5 * float(model.weight_fractions[node_index]), 1),
        branch_label=branch_label,
        title=captions.format_node_title(model, node_index),
        caption=caption,
        description=captions.describe_node(model, node_index),
        color=color_scale.get_node_color(node_index),
        is_leaf=is_leaf,
        class_percentages=get_class_percentages(model, node_index),
        histogram_path=_build_histogram_path(summary.histogram) if summary.histogram else "",
    )


def get_class_percentages(model: TreeModel, node_index: int) -> list[tuple[int, int, float]]:
    """Return (class index, row count, percentage of the node's weight) per class that occurs."""
    if model.is_regression:
        return []
    counts = model.class_counts
    start, stop = counts.entries.offsets[node_index : node_index + 2]
    percentages = (100 * counts.entry_weights[start:stop] / counts.weights[node_index]).round(2)
    entries = zip(counts.entries[node_index].tolist(), percentages.tolist(), strict=True)
    return [(class_index, row_count, percent) for (class_index, row_count), percent in entries]


def _build_histogram_path(histogram: list[int]) -> str:
    """Return SVG path data for a box of 100 by 100 units. The tallest bar fills its height."""
    bar_width, max_count = 100 / len(histogram), max(*histogram, 1)
    steps = (f"V{100 - round(100 * count / max_count)}h{bar_width:.3g}" for count in histogram)
    return f"M0 100{''.join(steps)}V100z"
