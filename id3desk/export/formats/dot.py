"""The tree as a Graphviz graph."""

from collections.abc import Iterator
from textwrap import shorten, wrap

from id3desk.common.progress import ProgressCallback
from id3desk.export.shared.flat_tree import iterate_nodes
from id3desk.export.shared.metadata import (
    describe_support,
    format_header_comment,
    replace_unprintable,
)
from id3desk.layout.color_scale import ColorScale
from id3desk.tree.model import TreeModel

_MAX_LABEL_LENGTH = 400  # dot rejects a string of 16,384 bytes
_MAX_LINE_LENGTH = 40
_MAX_EDGE_CATEGORIES = 12
_LEAF_FILL_ALPHA = "33"  # hexadecimal: 20% opacity


def generate_dot(model: TreeModel, progress: ProgressCallback) -> Iterator[str]:
    yield format_header_comment(model, "//")
    yield (
        "digraph tree {\n"
        '  node [shape=box, style="rounded,filled", fillcolor=white, color="#b8c0d0",'
        " fontname=Helvetica];\n"
        '  edge [color="#8a94a8", fontname=Helvetica, fontsize=11];\n'
    )
    color_scale = ColorScale(model)
    for node_index, prediction, feature, branches in iterate_nodes(model, progress):
        if feature:
            rows_text = model.format_support(node_index)
            yield f"  {node_index} [label={_format_label(f'{feature.name}?', rows_text)}];\n"
        else:
            label = _format_label(prediction, describe_support(model, node_index))
            fill_color = color_scale.get_node_color(node_index) + _LEAF_FILL_ALPHA
            yield f'  {node_index} [label={label}, fillcolor="{fill_color}"];\n'
        for child, condition in branches.items():
            label = _format_label(condition.format_label(_MAX_EDGE_CATEGORIES))
            yield f"  {node_index} -> {child} [label={label}];\n"
    yield "}\n"


def _format_label(*paragraphs: str) -> str:
    """Return `paragraphs`, truncated and wrapped, as one quoted DOT string."""
    lines = [
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        for text in paragraphs
        for line in wrap(shorten(replace_unprintable(text), _MAX_LABEL_LENGTH), _MAX_LINE_LENGTH)
    ]
    return '"' + "\\n".join(lines) + '"'
