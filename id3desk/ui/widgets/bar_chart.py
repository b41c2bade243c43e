"""A horizontal bar chart with columns of value texts and an optional selection."""

from itertools import zip_longest
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from id3desk.ui.widgets.basic import ALIGN_LEFT, ALIGN_RIGHT, format_tooltip
from id3desk.ui.widgets.theme import get_theme_colors

PADDING = 6
BAR_HEIGHT, THIN_BAR_HEIGHT = 14, 4
MIN_BAR_AREA_WIDTH = 90  # with less room beside the names, thin bars go below them
MAX_MEASURED_BARS = 50
MAX_DESCRIBED_BARS = 20


class Bar(NamedTuple):
    name: str
    value: float
    value_texts: tuple[str, ...]  # one per column, right of the bar
    is_highlighted: bool = False


class BarChart(QWidget):
    bar_selected = Signal(int)

    def __init__(self, accessible_name: str, is_selectable: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.bars: list[Bar] = []
        self.current_index: int | None = None
        self._headers: tuple[str, ...] = ()
        self._is_selectable = is_selectable
        if is_selectable:
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_bars(self, bars: list[Bar], headers: tuple[str, ...] = ()) -> None:
        """`headers` holds one title per column of `Bar.value_texts`."""
        self.bars, self._headers, self.current_index = bars, headers, None
        self.setFixedHeight(self._row_height * (len(bars) + bool(headers)))
        self.setAccessibleDescription("; ".join(map(self._describe_bar, bars[:MAX_DESCRIBED_BARS])))
        self.update()

    def set_current_index(self, index: int | None) -> None:
        """Select a bar without emitting `bar_selected`."""
        self.current_index = index
        self.update()

    def get_row_rect(self, index: int) -> QRectF:
        """Return the row of bar `index` in widget coordinates; -1 is the header row."""
        top = (index + bool(self._headers)) * self._row_height
        return QRectF(0, top, self.width(), self._row_height)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        colors, bold_font = get_theme_colors(), self.font()
        bold_font.setBold(True)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(bold_font)
            name_width, value_widths = self._measure_columns(painter)
            free_width = self.width() - 2 * PADDING - sum(value_widths)
            is_thin = free_width - name_width < MIN_BAR_AREA_WIDTH
            bar_offset, name_width = (0, free_width) if is_thin else (name_width, name_width)
            values = [0.0, *(bar.value for bar in self.bars)]
            scale = (free_width - bar_offset) / (max(values) - min(values) or 1)
            zero_x = PADDING + bar_offset - min(values) * scale
            painter.setFont(self.font())
            painter.setPen(QColor(colors.muted_text))
            _paint_value_texts(painter, self.get_row_rect(-1), self._headers, value_widths)
            start_index = max(self._find_index_at(event.rect().top()), 0)
            stop_index = min(self._find_index_at(event.rect().bottom()) + 1, len(self.bars))
            for index in range(start_index, stop_index):
                bar, row_rect = self.bars[index], self.get_row_rect(index)
                if index == self.current_index:
                    painter.setPen(QColor(colors.accent if self.hasFocus() else colors.divider))
                    painter.setBrush(QColor(colors.chrome))
                    painter.drawRoundedRect(row_rect.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colors.accent if bar.is_highlighted else colors.bar))
                bar_top, bar_height = row_rect.center().y() - BAR_HEIGHT / 2, BAR_HEIGHT
                if is_thin:
                    bar_top, bar_height = row_rect.bottom() - THIN_BAR_HEIGHT - 3, THIN_BAR_HEIGHT
                    row_rect.adjust(0, 0, 0, -THIN_BAR_HEIGHT)
                bar_left, bar_width = zero_x + min(bar.value, 0) * scale, abs(bar.value) * scale
                bar_rect = QRectF(bar_left, bar_top, max(bar_width, 1.5), bar_height)
                painter.drawRoundedRect(bar_rect, 3, 3)
                painter.setFont(bold_font if bar.is_highlighted else self.font())
                painter.setPen(QColor(colors.text))
                name = painter.fontMetrics().elidedText(
                    " ".join(bar.name.split()), Qt.TextElideMode.ElideRight, int(name_width) - 8
                )
                painter.drawText(row_rect.adjusted(PADDING, 0, 0, 0), ALIGN_LEFT, name)
                _paint_value_texts(painter, row_rect, bar.value_texts, value_widths)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._select_bar(self._find_index_at(event.position().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            offset = 1 if event.key() == Qt.Key.Key_Down else -1
            self._select_bar(0 if self.current_index is None else self.current_index + offset)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            index = self._find_index_at(event.y())
            if 0 <= index < len(self.bars):
                tooltip = format_tooltip(self._describe_bar(self.bars[index]))
                QToolTip.showText(event.globalPos(), tooltip, self)
                return True
        return super().event(event)

    @property
    def _row_height(self) -> int:
        return self.fontMetrics().height() + 11

    def _measure_columns(self, painter: QPainter) -> tuple[float, list[int]]:
        """Return the pixel widths of the name column and of each value column."""
        measure_text = painter.fontMetrics().horizontalAdvance
        bars = self.bars[:MAX_MEASURED_BARS]
        name_width = max(measure_text(bar.name[:60]) for bar in bars) + 10
        rows = [*filter(None, [self._headers]), *(bar.value_texts for bar in bars)]
        value_widths = [max(map(measure_text, texts)) + 12 for texts in zip(*rows, strict=False)]
        return min(name_width, self.width() * 0.42), value_widths

    def _describe_bar(self, bar: Bar) -> str:
        pairs = zip_longest(self._headers, bar.value_texts, fillvalue="")
        return f"{bar.name}: {', '.join(' '.join(pair).strip() for pair in pairs)}"

    def _find_index_at(self, y: float) -> int:
        """Return the index of the row at `y`, which may lie outside `bars`."""
        return int(y // self._row_height) - bool(self._headers)

    def _select_bar(self, index: int) -> None:
        if self._is_selectable and 0 <= index < len(self.bars):
            self.set_current_index(index)
            self.setAccessibleDescription(self._describe_bar(self.bars[index]))
            self.bar_selected.emit(index)


def _paint_value_texts(
    painter: QPainter, row_rect: QRectF, texts: tuple[str, ...], column_widths: list[int]
) -> None:
    for index, text in enumerate(texts):
        right_margin = PADDING + sum(column_widths[index + 1 :])
        painter.drawText(row_rect.adjusted(0, 0, -right_margin, 0), ALIGN_RIGHT, text)
