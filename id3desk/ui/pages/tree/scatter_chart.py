"""The scatter plot of a regression node's rows, with a split's threshold and both means."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from id3desk.explanation.scatter import SplitScatter
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.captions import format_mean
from id3desk.ui.pages.tree.calculation_view import format_axis_value
from id3desk.ui.widgets.basic import ALIGN_CENTER
from id3desk.ui.widgets.line_chart import Axis, LineChart, Plot
from id3desk.ui.widgets.theme import get_theme_colors

AXIS_PADDING = 0.04  # of the range, at each end


class ScatterChart(LineChart):
    def __init__(self) -> None:
        super().__init__("The rows, with the mean of each branch", 210)
        self.scatter: SplitScatter | None = None
        self._mean_texts: list[str] = []
        self._branch_labels: list[str] = []  # replace the ticks of a split without a threshold

    def set_scatter(self, scatter: SplitScatter, stump: TreeModel) -> None:
        feature, target = stump.get_split_feature(0), stump.target_feature
        assert feature
        labels = [stump.get_condition(child).format_label(3) for child in (1, 2)]
        self.scatter, self._branch_labels = scatter, [] if scatter.has_threshold else labels
        self._mean_texts = [format_mean(stump, child) for child in (1, 2)]
        # An extreme value is drawn at the edge, so that it does not flatten the other points.
        y = np.clip(scatter.y, target.min_value, target.max_value)
        lower, upper = min(y.min(), *scatter.means), max(y.max(), *scatter.means)
        padding = (upper - lower) * AXIS_PADDING

        def format_x(value: float) -> str:
            return format_axis_value(feature, value) if scatter.has_threshold else ""

        y_axis = Axis(
            stump.target_name,
            lower - padding,
            upper + padding,
            stump.format_target_value,
            tick_count=4,
        )
        x_axis = Axis(feature.name, *scatter.x_range, format_x)
        self.set_plot(Plot(x_axis, y_axis, [], marker_x=scatter.boundary, points=(scatter.x, y)))
        pairs = zip(labels, self._mean_texts, strict=True)
        self.setAccessibleDescription("; ".join(f"{label}: mean {mean}" for label, mean in pairs))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (scatter := self.scatter) is None:
            return
        bounds = scatter.x_range[0], scatter.boundary, scatter.x_range[1]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for side, mean in enumerate(scatter.means):
                start, end = (self.map_to_widget(x, mean) for x in bounds[side : side + 2])
                self._paint_mean(painter, start, end, side)
                if self._branch_labels:
                    self._paint_branch_label(painter, start.x(), end.x(), self._branch_labels[side])

    def _paint_mean(self, painter: QPainter, start: QPointF, end: QPointF, side: int) -> None:
        """Paint a line, with its value above the end that is away from the threshold."""
        colors, metrics, text = get_theme_colors(), self.fontMetrics(), self._mean_texts[side]
        painter.setPen(QPen(QColor(colors.warning), 2.4))
        painter.drawLine(start, end)
        width, height = metrics.horizontalAdvance(text) + 6, metrics.height()
        rect = QRectF(end.x() - width if side else start.x(), start.y() - height - 3, width, height)
        painter.fillRect(rect, QColor(colors.warning_soft))
        painter.drawText(rect, ALIGN_CENTER, text)

    def _paint_branch_label(self, painter: QPainter, left: float, right: float, text: str) -> None:
        top, height = self._plot_rect.bottom() + 3, self.fontMetrics().height()
        rect = QRectF(left + 2, top, right - left - 4, height)
        painter.setPen(QColor(get_theme_colors().muted_text))
        painter.drawText(rect, ALIGN_CENTER, self._elide_text(" ".join(text.split()), rect))
