"""The legend of the color scale, for the Tree page and for exported images."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from id3desk.common.formatting import format_list
from id3desk.layout.color_scale import ColorScale
from id3desk.tree.model import TreeModel
from id3desk.ui.tree_view.text_renderer import TextRenderer
from id3desk.ui.widgets.basic import ALIGN_LEFT, format_tooltip
from id3desk.ui.widgets.theme import ThemeColors, get_theme_colors

LEGEND_LINE_HEIGHT = 22
FONT_SIZE = 12
SWATCH_SIZE = 10
TEXT_GAP = 6
ENTRY_SPACING = 18
GRADIENT_WIDTH = 96
MAX_TEXT_WIDTH = 200
OVERFLOW_ENTRY_WIDTH = 90  # reserved on the last line for "12 more"


class LegendEntry(NamedTuple):
    rect: QRectF
    text: str
    colors: Sequence[str] = ()  # of the swatch before the text: one for a class, or a gradient


def compute_legend_layout(model: TreeModel, max_width: float, max_lines: int) -> list[LegendEntry]:
    scale = ColorScale(model)
    if model.is_regression:
        return _layout_sequential_scale(model, scale, max_width, max_lines)
    return _layout_classes(model.classes, scale, max_width, max_lines)


def describe_legend(model: TreeModel) -> str:
    if not model.is_regression:
        return format_list(model.classes, max_items=40)
    return (
        f"The colour shows the predicted {model.target_name}. {_describe_histograms(model)}, with "
        "a mark at the mean. Extreme values are counted in the end bars."
    )


def _describe_histograms(model: TreeModel) -> str:
    target = model.target_feature
    lower, upper = (model.format_target_value(x or 0) for x in (target.min_value, target.max_value))
    return f"Histograms run from {lower} to {upper}"


def _layout_sequential_scale(
    model: TreeModel, scale: ColorScale, max_width: float, max_lines: int
) -> list[LegendEntry]:
    """Return the gradient between its end values, then the range of the histograms."""
    renderer = TextRenderer(FONT_SIZE)
    lower, upper = map(model.format_target_value, (scale.minimum, scale.maximum))
    items: list[tuple[str, Sequence[str]]] = [(lower, ()), (upper, scale.palette)]
    if scale.minimum == scale.maximum:
        items = [(upper, scale.palette[:1])]
    entries, x = [], 0.0
    for text, colors in items:
        width = _get_text_offset(colors) + renderer.measure_width(text)
        entries.append(LegendEntry(QRectF(x, 0, width, LEGEND_LINE_HEIGHT), text, colors))
        x += width + TEXT_GAP
    text = _describe_histograms(model)
    rect = QRectF(x + ENTRY_SPACING, 0, renderer.measure_width(text), LEGEND_LINE_HEIGHT)
    if rect.right() > max_width and max_lines > 1:
        rect.moveTo(0, LEGEND_LINE_HEIGHT)
    return [*entries, LegendEntry(rect, renderer.elide_text(text, max_width - rect.left()))]


def _get_text_offset(colors: Sequence[str]) -> float:
    if not colors:
        return 0
    return (SWATCH_SIZE if len(colors) == 1 else GRADIENT_WIDTH) + TEXT_GAP


def _layout_classes(
    classes: Sequence[str], scale: ColorScale, max_width: float, max_lines: int
) -> list[LegendEntry]:
    """Return an entry for each class that fits, then one that counts the omitted classes."""
    renderer = TextRenderer(FONT_SIZE)
    entries: list[LegendEntry] = []
    x = y = 0.0
    for class_index, class_name in enumerate(classes):
        text = renderer.elide_text(class_name, MAX_TEXT_WIDTH)
        colors = [scale.palette[class_index]]
        width = _get_text_offset(colors) + renderer.measure_width(text)
        is_last_line = y >= (max_lines - 1) * LEGEND_LINE_HEIGHT
        remaining_count = len(classes) - class_index
        reserved_width = OVERFLOW_ENTRY_WIDTH if is_last_line and remaining_count > 1 else 0
        if x > 0 and x + width > max_width - reserved_width:
            if is_last_line:
                rect = QRectF(x, y, 0, LEGEND_LINE_HEIGHT)
                return [*entries, LegendEntry(rect, f"{remaining_count} more")]
            x, y = 0, y + LEGEND_LINE_HEIGHT
        entries.append(LegendEntry(QRectF(x, y, width, LEGEND_LINE_HEIGHT), text, colors))
        x += width + ENTRY_SPACING
    return entries


def paint_legend(painter: QPainter, entries: list[LegendEntry], colors: ThemeColors) -> None:
    renderer = TextRenderer(FONT_SIZE)
    for rect, text, swatch_colors in entries:
        offset, top = _get_text_offset(swatch_colors), rect.center().y() - SWATCH_SIZE / 2
        swatch_rect = QRectF(rect.left(), top, offset - TEXT_GAP, SWATCH_SIZE)
        for color in swatch_colors:  # each covers the end of the last, which leaves no seams
            painter.fillRect(swatch_rect, QColor(color))
            swatch_rect.adjust((offset - TEXT_GAP) / len(swatch_colors), 0, 0, 0)
        renderer.draw_text(painter, rect.translated(offset, 0), text, colors.text, ALIGN_LEFT)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._model: TreeModel | None = None
        self.setAccessibleName("Legend")
        self.setFixedHeight(LEGEND_LINE_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_model(self, model: TreeModel | None) -> None:
        self._model, description = model, describe_legend(model) if model else ""
        self.setToolTip(format_tooltip(description))
        self.setAccessibleDescription(description)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._model:
            entries = compute_legend_layout(self._model, self.width(), max_lines=1)
            with QPainter(self) as painter:
                paint_legend(painter, entries, get_theme_colors())
