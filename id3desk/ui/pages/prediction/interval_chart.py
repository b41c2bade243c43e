"""The histogram of a regression node's training rows, with its prediction and interval."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from id3desk.prediction.row_prediction import RowPrediction
from id3desk.tree.presentation.definitions import INTERVAL_TITLE
from id3desk.ui.widgets.basic import ALIGN_LEFT, ALIGN_RIGHT
from id3desk.ui.widgets.theme import get_theme_colors

HISTOGRAM_HEIGHT = 44
INTERVAL_HEIGHT = 16
MARKER_RADIUS = 4.5


class IntervalChart(QWidget):
    """The axis is the target's range in all training rows, as on the canvas."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Values of the training rows")
        self._bin_counts: list[int] = []
        self._axis_labels = "", ""
        self._axis_fractions = [0.0] * 3  # of the lower bound, the prediction and the upper bound

    def show_prediction(self, row_prediction: RowPrediction) -> None:
        model, node_index = row_prediction.model, row_prediction.node_index
        start, stop = model.target_feature.min_value or 0.0, model.target_feature.max_value or 0.0
        lower, upper = model.intervals[node_index]
        offsets = np.array([lower, model.predictions[node_index], upper]) - start
        self._axis_fractions = np.clip(offsets / (stop - start or 1), 0, 1).tolist()
        self._axis_labels = model.format_target_value(start), model.format_target_value(stop)
        self._bin_counts = model.summarize_node(node_index).histogram or []
        self.setAccessibleDescription(
            f"{INTERVAL_TITLE} {model.format_interval(node_index)}, "
            f"on an axis from {' to '.join(self._axis_labels)}"
        )
        self.setFixedHeight(HISTOGRAM_HEIGHT + INTERVAL_HEIGHT + self.fontMetrics().height())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, width = get_theme_colors(), self.width() - 2 * MARKER_RADIUS
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(MARKER_RADIUS, HISTOGRAM_HEIGHT)
            painter.fillRect(QRectF(0, 0, width, 1), QColor(colors.outline))
            for bin_index, count in enumerate(self._bin_counts):
                bin_width = width / len(self._bin_counts)
                height = HISTOGRAM_HEIGHT * count / max(self._bin_counts)
                bar_rect = QRectF(bin_index * bin_width, -height, bin_width - 1, height)
                painter.fillRect(bar_rect, QColor(colors.bar))
            lower, prediction, upper = (
                QPointF(fraction * width, INTERVAL_HEIGHT / 2) for fraction in self._axis_fractions
            )
            painter.setPen(QPen(QColor(colors.accent), 3))
            painter.drawLine(lower, upper)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.accent))
            painter.drawEllipse(prediction, MARKER_RADIUS, MARKER_RADIUS)
            painter.setPen(QColor(colors.muted_text))
            label_rect = QRectF(0, INTERVAL_HEIGHT, width, self.fontMetrics().height())
            painter.drawText(label_rect, ALIGN_LEFT, self._axis_labels[0])
            painter.drawText(label_rect, ALIGN_RIGHT, self._axis_labels[1])
