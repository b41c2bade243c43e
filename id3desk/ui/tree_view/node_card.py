"""What a node's card shows, independently of its position and of the theme."""

from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from id3desk.common.formatting import format_count, format_percent
from id3desk.layout.color_scale import ColorScale
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.captions import (
    format_node_probability,
    format_node_subtitle,
    format_node_title,
)
from id3desk.ui.tree_view.text_renderer import TextRenderer
from id3desk.ui.widgets.theme import get_class_qcolor

CONTENT_WIDTH = 132
CLASS_BAR_TOP, CLASS_BAR_HEIGHT = 50, 7  # from the top of the card
HISTOGRAM_BOTTOM, HISTOGRAM_HEIGHT = 59, 16
MIN_BIN_HEIGHT = 1.5  # keeps a bin with one row visible
TITLE_FONT_SIZES, CAPTION_FONT_SIZES = (15, 13, 11), (11, 10, 9)
CAPTION_GAP = 6


class CardFonts:
    def __init__(self) -> None:
        self.titles = {size: TextRenderer(size, is_bold=True) for size in TITLE_FONT_SIZES}
        self.probability = TextRenderer(13)
        self.captions = {size: TextRenderer(size) for size in CAPTION_FONT_SIZES}


class NodeCard(NamedTuple):
    """Rectangles are relative to the card's top and the left edge of its content."""

    title: str
    title_size: int
    probability: str  # beside the title; "" unless the node is a leaf with a class
    count_text: str
    subtitle: str
    caption_size: int
    color: QColor  # of the prediction
    distribution: list[tuple[QColor, list[QRectF]]]  # class segments, or histogram bins
    mean_x: float | None  # the position of the mean on the histogram's axis


def build_card(
    model: TreeModel, node_index: int, scale: ColorScale, fonts: CardFonts, bits_per_unit: float
) -> NodeCard:
    color = QColor(scale.get_node_color(node_index))
    subtitle = format_node_subtitle(model, node_index, bits_per_unit)
    if model.is_regression:
        distribution = [(color, _build_histogram(model, node_index))]
    else:
        distribution = _build_class_segments(model, node_index)
    probability = format_node_probability(model, node_index)
    title_width: float = CONTENT_WIDTH
    if probability:
        title_width -= fonts.probability.measure_width(probability) + CAPTION_GAP
    title, title_size = _fit_title(format_node_title(model, node_index), title_width, fonts)
    count_text, subtitle, caption_size = _fit_captions(model, node_index, subtitle, fonts)
    return NodeCard(
        title,
        title_size,
        probability,
        count_text,
        subtitle,
        caption_size,
        color,
        distribution,
        _find_mean_x(model, node_index) if model.is_regression else None,
    )


def abbreviate_count(count: int) -> str:
    """Return, for example, "9,999", "12k" or "1.2M"."""
    if count < 10_000:
        return f"{count:,}"
    return f"{count / 1000:.0f}k" if count < 999_500 else f"{count / 1e6:.1f}M"


def _fit_title(title: str, max_width: float, fonts: CardFonts) -> tuple[str, int]:
    """Use the largest font in which `title` fits, or elide it in the smallest."""
    size = next(
        (size for size, x in fonts.titles.items() if x.measure_width(title[:80]) <= max_width),
        TITLE_FONT_SIZES[-1],
    )
    return fonts.titles[size].elide_text(title, max_width), size


def _fit_captions(
    model: TreeModel, node_index: int, subtitle: str, fonts: CardFonts
) -> tuple[str, str, int]:
    """Return the row count, the subtitle and the largest font size in which both fit."""
    row_count = int(model.tree.row_counts[node_index])
    weight_text = (
        f" ({format_percent(model.weight_fractions[node_index])})" if model.is_weighted else ""
    )
    count_text = format_count(row_count, "row") + weight_text
    short_count = abbreviate_count(row_count)
    for left in count_text, f"{short_count} rows{weight_text}", short_count + weight_text:
        for size, renderer in fonts.captions.items():
            if renderer.measure_width(left + subtitle) + CAPTION_GAP <= CONTENT_WIDTH:
                return left, subtitle, size
    free_width = CONTENT_WIDTH - CAPTION_GAP - renderer.measure_width(left)
    return left, renderer.elide_text(subtitle.removeprefix("mean "), free_width), size


def _build_class_segments(model: TreeModel, node_index: int) -> list[tuple[QColor, list[QRectF]]]:
    """Return one segment per class, in proportion to its weight."""
    counts = model.class_counts
    entries = slice(*counts.entries.offsets[node_index : node_index + 2])
    widths = counts.entry_weights[entries] * (CONTENT_WIDTH / counts.weights[node_index])
    segments, left = [], 0.0
    for index, width in zip(counts.entry_classes[entries].tolist(), widths.tolist(), strict=True):
        rect = QRectF(left, CLASS_BAR_TOP, width, CLASS_BAR_HEIGHT)
        segments.append((get_class_qcolor(index), [rect]))
        left += width
    return segments


def _build_histogram(model: TreeModel, node_index: int) -> list[QRectF]:
    counts = model.summarize_node(node_index).histogram or [0]
    width, height_per_row = CONTENT_WIDTH / len(counts), HISTOGRAM_HEIGHT / (max(counts) or 1)
    heights = (max(count * height_per_row, MIN_BIN_HEIGHT) if count else 0 for count in counts)
    return [
        QRectF(index * width, HISTOGRAM_BOTTOM - height, width - 1, height)
        for index, height in enumerate(heights)
        if height
    ]


def _find_mean_x(model: TreeModel, node_index: int) -> float:
    lower, upper = model.target_feature.min_value or 0.0, model.target_feature.max_value or 0.0
    fraction = float(model.moments.means[node_index] - lower) / (upper - lower or 1)
    return CONTENT_WIDTH * min(max(fraction, 0), 1)
