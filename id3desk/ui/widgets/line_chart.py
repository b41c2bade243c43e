"""A line chart with selectable points, over an optional stacked histogram or scatter plot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.ui.widgets.basic import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT
from id3desk.ui.widgets.theme import ThemeColors, blend_colors, get_class_qcolor, get_theme_colors

MAX_DRAWN_POINTS = 400  # a longer series is subsampled
TICK_TOLERANCE = 1e-9

type NumberArray = FloatArray | IntArray


class Series(NamedTuple):
    name: str
    x: NumberArray
    y: NumberArray
    is_primary: bool = True  # a secondary series is dashed and gray


@dataclass(frozen=True)
class Axis:
    title: str
    minimum: float
    maximum: float
    format_tick: Callable[[float], str]
    is_logarithmic: bool = False
    tick_count: int = 5  # approximate; applies to linear axes

    @cached_property
    def tick_texts(self) -> list[str]:
        return list(map(self.format_tick, self.compute_ticks()))

    def normalize_values(self, values: NumberArray | float) -> FloatArray:
        """Map `minimum` to 0 and `maximum` to 1. A scalar yields a 0-dimensional array."""
        transform = np.log if self.is_logarithmic else np.asarray
        # Halving prevents overflow in the differences.
        start, end = transform(self.minimum) / 2, transform(self.maximum) / 2
        return np.asarray((transform(values) / 2 - start) / (end - start or 1))

    def compute_ticks(self) -> list[float]:
        """Return tick values in the axis range, based on 1, 2 or 5 times a power of ten."""
        if self.is_logarithmic:
            factors = (1, 2, 5) if self.maximum < 600 else (1,)
            ticks = [float(factor * 10**exponent) for exponent in range(8) for factor in factors]
        else:
            min_step = (self.maximum / 2 - self.minimum / 2) * 2 / self.tick_count or 1
            magnitude = 10 ** np.floor(np.log10(min_step))
            steps = (magnitude * factor for factor in (1, 2, 5, 10))
            step = next(step for step in steps if step >= min_step * 0.999)
            multiples = np.ceil(self.minimum / step - TICK_TOLERANCE) + np.arange(12)
            ticks = (multiples * step + 0.0).tolist()  # adding 0.0 turns -0.0 into 0.0
        return [
            tick
            for tick in ticks
            if -TICK_TOLERANCE <= self.normalize_values(tick) <= 1 + TICK_TOLERANCE
        ]


@dataclass(frozen=True)
class Plot:
    x_axis: Axis
    y_axis: Axis
    series: list[Series]
    marker_x: float | None = None  # the position of a dotted vertical line
    histogram: NumberArray | None = None  # shape (bin_count, class_count); spans the x axis
    points: tuple[NumberArray, NumberArray] | None = None  # x and y of dots, clipped to the axes
    # Receives an index into `series[0]`. Points are selectable only if this is set.
    describe_point: Callable[[int], str] | None = None


class PlotPainter:
    """Paints a plot from the origin to `size`. It needs no widget, so it also serves a PDF."""

    def __init__(self, plot: Plot, size: QSizeF, font: QFont, colors: ThemeColors) -> None:
        self._plot, self._size, self._font, self._colors = plot, size, font, colors
        self._metrics = metrics = QFontMetricsF(font)
        line_height = metrics.height()
        left_margin = max(map(metrics.horizontalAdvance, ["0.000", *plot.y_axis.tick_texts])) + 10
        self.plot_rect = QRectF(QPointF(), size).adjusted(  # the area inside the axes
            left_margin, line_height + 12, -16, -2 * line_height - 8
        )

    def map_point(self, x: float, y: float) -> QPointF:
        """Convert data coordinates to painter coordinates."""
        return self._map_points(np.array([x]), np.array([y]))[0]

    def paint(
        self, painter: QPainter, current_index: int | None = None, has_focus: bool = False
    ) -> None:
        """`current_index` is the point of the first series to mark and describe."""
        plot, rect = self._plot, self.plot_rect
        painter.setFont(self._font)
        self._paint_y_axis(painter)
        self._paint_x_axis(painter)
        if plot.histogram is not None:
            self._paint_histogram(painter, plot.histogram)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if plot.points is not None:
            self._paint_points(painter, *plot.points)
        for series in reversed(plot.series):
            self._paint_series(painter, series)
        if plot.marker_x is not None:
            x = self.map_point(plot.marker_x, plot.y_axis.minimum).x()
            painter.setPen(QPen(QColor(self._colors.text), 1.2, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(x, rect.top()), QPointF(x, rect.bottom()))
        self._paint_legend(painter, current_index, has_focus)

    def _map_points(self, x: NumberArray, y: NumberArray) -> list[QPointF]:
        rect = self.plot_rect
        lefts = rect.left() + self._plot.x_axis.normalize_values(x) * rect.width()
        tops = rect.bottom() - self._plot.y_axis.normalize_values(y) * rect.height()
        return list(map(QPointF, lefts.tolist(), tops.tolist(), strict=True))

    def _paint_y_axis(self, painter: QPainter) -> None:
        colors, rect, line_height = self._colors, self.plot_rect, self._metrics.height()
        for tick in self._plot.y_axis.compute_ticks():
            y = self.map_point(self._plot.x_axis.minimum, tick).y()
            painter.setPen(QColor(colors.divider))
            painter.drawLine(QPointF(rect.left(), y), QPointF(rect.right(), y))
            painter.setPen(QColor(colors.muted_text))
            label_rect = QRectF(0, y - line_height, rect.left() - 6, 2 * line_height)
            painter.drawText(label_rect, ALIGN_RIGHT, self._plot.y_axis.format_tick(tick))

    def _paint_x_axis(self, painter: QPainter) -> None:
        rect, line_height = self.plot_rect, self._metrics.height()
        painter.setPen(QColor(self._colors.muted_text))
        min_left = 0.0  # a label that would overlap the previous one is skipped
        for tick in self._plot.x_axis.compute_ticks():
            text = self._plot.x_axis.format_tick(tick)
            width = self._metrics.horizontalAdvance(text) + 2
            center_x = self.map_point(tick, self._plot.y_axis.minimum).x()
            left = min(center_x - width / 2, self._size.width() - width)
            if left >= min_left:
                label_rect = QRectF(left, rect.bottom() + 3, width, line_height)
                painter.drawText(label_rect, ALIGN_CENTER, text)
                min_left = left + width + 8
        title_rect = QRectF(
            rect.left(), self._size.height() - line_height - 2, rect.width(), line_height
        )
        painter.drawText(
            title_rect, ALIGN_CENTER, self._elide_text(self._plot.x_axis.title, title_rect)
        )

    def _paint_histogram(self, painter: QPainter, histogram: NumberArray) -> None:
        rect = self.plot_rect
        bin_width = rect.width() / len(histogram)
        pixels_per_row = rect.height() / histogram.sum(axis=1).max()
        heights = histogram * pixels_per_row
        tops = rect.bottom() - histogram.cumsum(axis=1) * pixels_per_row
        for bin_index, class_index in np.argwhere(heights >= 0.2).tolist():
            left = rect.left() + bin_index * bin_width
            top, height = tops[bin_index, class_index], heights[bin_index, class_index]
            color = blend_colors(get_class_qcolor(class_index), self._colors.surface, 0.45)
            painter.fillRect(QRectF(left, top, bin_width - 1, height), color)

    def _paint_points(self, painter: QPainter, x: NumberArray, y: NumberArray) -> None:
        color = QColor(self._colors.accent)
        color.setAlphaF(float(np.clip(9 / np.sqrt(len(x) + 1), 0.25, 0.8)))
        painter.setPen(QPen(color, 5, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        x = x.clip(self._plot.x_axis.minimum, self._plot.x_axis.maximum)
        y = y.clip(self._plot.y_axis.minimum, self._plot.y_axis.maximum)
        painter.drawPoints(self._map_points(x, y))

    def _paint_series(self, painter: QPainter, series: Series) -> None:
        painter.setPen(self._create_pen(series))
        indices = np.unique(np.linspace(0, len(series.x) - 1, MAX_DRAWN_POINTS).round().astype(int))
        points = self._map_points(series.x[indices], series.y[indices])
        painter.drawPolyline(points)
        if len(points) == 1:
            painter.drawEllipse(points[0], 2, 2)

    def _paint_legend(self, painter: QPainter, index: int | None, has_focus: bool) -> None:
        """Paint the current point and its description, or else the y title and series names."""
        colors, metrics = self._colors, self._metrics
        rect = QRectF(0, 0, self._size.width(), metrics.height() + 2)
        if self._plot.describe_point and index is not None:
            series = self._plot.series[0]
            painter.setPen(QPen(QColor(colors.accent), 2))
            painter.setBrush(QColor(colors.surface))
            painter.drawEllipse(self.map_point(series.x[index], series.y[index]), 4, 4)
            painter.drawText(
                rect, ALIGN_LEFT, self._elide_text(self._plot.describe_point(index), rect)
            )
            return
        painter.setPen(QColor(colors.accent if has_focus else colors.muted_text))
        painter.drawText(rect, ALIGN_LEFT, self._elide_text(self._plot.y_axis.title, rect))
        x, y = metrics.horizontalAdvance(self._plot.y_axis.title) + 16.0, rect.center().y()
        for series in self._plot.series:
            entry_width = metrics.horizontalAdvance(series.name) + 24
            if series.name and x + entry_width <= rect.width():
                painter.setPen(self._create_pen(series))
                painter.drawLine(QPointF(x, y), QPointF(x + 18, y))
                painter.setPen(QColor(colors.text))
                painter.drawText(rect.translated(x + 24, 0), ALIGN_LEFT, series.name)
                x += entry_width + 14

    def _elide_text(self, text: str, rect: QRectF) -> str:
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width())

    def _create_pen(self, series: Series) -> QPen:
        if series.is_primary:
            return QPen(QColor(self._colors.accent), 2.2)
        return QPen(QColor(self._colors.muted_text), 1.4, Qt.PenStyle.DashLine)


class LineChart(QWidget):
    point_selected = Signal(int)  # an index into the first series

    def __init__(self, accessible_name: str, height: int = 220) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setFixedHeight(height)
        self.setMinimumWidth(180)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMouseTracking(True)
        self.plot: Plot | None = None
        self._current_index: int | None = None

    def set_plot(self, plot: Plot | None) -> None:
        self.plot, self._current_index = plot, None
        is_selectable = bool(plot and plot.describe_point)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_selectable else Qt.FocusPolicy.NoFocus)
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if is_selectable else Qt.CursorShape.ArrowCursor
        )
        self.update()

    def map_to_widget(self, x: float, y: float) -> QPointF:
        """Convert data coordinates to widget coordinates."""
        return self._create_painter().map_point(x, y)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.plot:
            with QPainter(self) as painter:
                self._create_painter().paint(painter, self._current_index, self.hasFocus())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._set_current_index(self._find_nearest_index(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._find_nearest_index(event.position())) is not None:
            self.point_selected.emit(index)

    def leaveEvent(self, event: QEvent) -> None:
        self._set_current_index(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        plot, key, index = self.plot, event.key(), self._current_index
        if plot and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            x_values = plot.series[0].x
            if index is None:
                index = int(np.abs(x_values - (plot.marker_x or 0)).argmin())
            offset = 1 if key == Qt.Key.Key_Right else -1
            self._set_current_index(min(max(index + offset, 0), len(x_values) - 1))
        elif index is not None and key in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self.point_selected.emit(index)
        else:
            super().keyPressEvent(event)

    @property
    def _plot_rect(self) -> QRectF:
        """The area inside the axes, in widget coordinates."""
        return self._create_painter().plot_rect

    def _create_painter(self) -> PlotPainter:
        assert self.plot
        return PlotPainter(self.plot, QSizeF(self.size()), self.font(), get_theme_colors())

    def _find_nearest_index(self, position: QPointF) -> int | None:
        if self.plot is None or self.plot.describe_point is None:
            return None
        fraction = (position.x() - self._plot_rect.left()) / self._plot_rect.width()
        point_fractions = self.plot.x_axis.normalize_values(self.plot.series[0].x)
        return int(np.abs(point_fractions - fraction).argmin())

    def _set_current_index(self, index: int | None) -> None:
        self._current_index = index
        if self.plot and self.plot.describe_point and index is not None:
            self.setAccessibleDescription(self.plot.describe_point(index))
        self.update()

    def _elide_text(self, text: str, rect: QRectF) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()))
