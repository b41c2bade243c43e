"""Header views of the table editor.

They are custom-painted because Qt's implementation queries every selected cell.
"""

from collections.abc import Iterator

from PySide6.QtCore import QItemSelectionRange, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from id3desk.table.core.column import Column
from id3desk.ui.pages.data.table_model import ADD_COLUMN_TEXT, EditorTableModel
from id3desk.ui.widgets.basic import ALIGN_LEFT, ALIGN_RIGHT
from id3desk.ui.widgets.column_labels import ColumnRole, format_type_and_role
from id3desk.ui.widgets.theme import blend_colors, get_theme_colors

CELL_PADDING = 8
_MENU_ARROW_WIDTH = 24
_HISTOGRAM_HEIGHT = 18
_SMALL_FONT_SCALE = 0.88


def draw_elided_text(
    painter: QPainter, rect: QRect, text: str, color: str, alignment: Qt.AlignmentFlag = ALIGN_LEFT
) -> None:
    """Draw `text` on one line, elided on the right to the width of `rect`."""
    single_line = " ".join(text[:200].splitlines())
    painter.setPen(QColor(color))
    elided_text = painter.fontMetrics().elidedText(
        single_line, Qt.TextElideMode.ElideRight, rect.width()
    )
    painter.drawText(rect, alignment, elided_text)


def get_selection_ranges(view: QAbstractItemView) -> list[QItemSelectionRange]:
    """Return the selection as rectangles; `selectedIndexes()` could have millions of items."""
    selection = view.selectionModel().selection()
    return [selection.at(index) for index in range(selection.count())]


class BaseHeader(QHeaderView):
    def __init__(
        self, orientation: Qt.Orientation, table_model: EditorTableModel, accessible_name: str
    ) -> None:
        super().__init__(orientation)
        self.table_model = table_model
        self.setAccessibleName(accessible_name)
        self.setSectionsClickable(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def iterate_visible_sections(self) -> Iterator[tuple[int, int, int]]:
        """Yield (logical index, viewport position, size) for each visible section, in pixels."""
        is_horizontal = self.orientation() == Qt.Orientation.Horizontal
        last_section = self.logicalIndexAt(self.width() if is_horizontal else self.height())
        for section in range(max(self.logicalIndexAt(0), 0), last_section + 1 or self.count()):
            yield section, self.sectionViewportPosition(section), self.sectionSize(section)

    def _get_selected_sections(self) -> list[range]:
        selection_ranges = get_selection_ranges(self)
        if self.orientation() == Qt.Orientation.Horizontal:
            return [
                range(selection_range.left(), selection_range.right() + 1)
                for selection_range in selection_ranges
            ]
        return [
            range(selection_range.top(), selection_range.bottom() + 1)
            for selection_range in selection_ranges
        ]


class RowHeader(BaseHeader):
    def __init__(self, table_model: EditorTableModel) -> None:
        super().__init__(Qt.Orientation.Vertical, table_model, "Row numbers")
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(self.fontMetrics().height() + 10)

    def sizeHint(self) -> QSize:
        widest_text = f"{max(len(self.table_model.table), 999):,}"
        return QSize(self.fontMetrics().horizontalAdvance(widest_text) + 2 * CELL_PADDING + 4, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = get_theme_colors()
        selected_sections = self._get_selected_sections()
        width = self.width()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colors.chrome))
            for view_row, top, height in self.iterate_visible_sections():
                is_selected = any(view_row in sections for sections in selected_sections)
                if is_selected:
                    painter.fillRect(0, top, width, height, QColor(colors.accent_soft))
                row_number_text = self.table_model.headerData(view_row, Qt.Orientation.Vertical)
                rect = QRect(0, top, width - CELL_PADDING, height)
                draw_elided_text(
                    painter,
                    rect,
                    row_number_text,
                    colors.accent if is_selected else colors.muted_text,
                    ALIGN_RIGHT,
                )
            painter.fillRect(width - 1, 0, 1, self.height(), QColor(colors.divider))


class ColumnHeader(BaseHeader):
    """Shows each column's name, type, role and histogram."""

    menu_requested = Signal(QPoint)

    def __init__(self, table_model: EditorTableModel) -> None:
        super().__init__(Qt.Orientation.Horizontal, table_model, "Column names")
        self.setMinimumSectionSize(48)
        self.setDefaultSectionSize(
            self.compute_section_width(
                "", format_type_and_role(Column.from_constant("", "", 0), ColumnRole.TARGET)
            )
        )

    @property
    def name_height(self) -> int:
        return self.fontMetrics().height() + 10

    def compute_section_width(self, name: str, subtitle: str) -> int:
        bold_metrics = QFontMetrics(self._create_font(is_bold=True))
        small_metrics = QFontMetrics(self._create_font(scale=_SMALL_FONT_SCALE))
        return (
            max(
                bold_metrics.horizontalAdvance(name) + CELL_PADDING,
                small_metrics.horizontalAdvance(subtitle),
            )
            + 2 * CELL_PADDING
            + 3
        )

    def sizeHint(self) -> QSize:
        return QSize(0, self.name_height + self.fontMetrics().height() + _HISTOGRAM_HEIGHT + 8)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        column_index = self.logicalIndexAt(position.x())
        distance_to_right_edge = (
            self.sectionViewportPosition(column_index)
            + self.sectionSize(column_index)
            - position.x()
        )
        is_on_arrow = (
            5 < distance_to_right_edge < _MENU_ARROW_WIDTH and position.y() < self.name_height
        )
        if is_on_arrow and 0 <= column_index < self.table_model.column_count:
            self.menu_requested.emit(position)
        else:
            super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = get_theme_colors()
        selected_sections = self._get_selected_sections()
        height = self.height()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(event.rect(), QColor(colors.chrome))
            painter.fillRect(0, height - 1, self.width(), 1, QColor(colors.divider))
            for column_index, left, width in self.iterate_visible_sections():
                rect = QRect(left, 0, width, height)
                if any(column_index in sections for sections in selected_sections):
                    painter.fillRect(rect, blend_colors(colors.accent_soft, colors.chrome, 0.7))
                    painter.fillRect(left, height - 2, width, 2, QColor(colors.accent))
                painter.fillRect(rect.right(), 0, 1, height, QColor(colors.divider))
                name_rect = QRect(
                    left + CELL_PADDING, 0, width - 2 * CELL_PADDING, self.name_height
                )
                if column_index < self.table_model.column_count:
                    self._paint_column(
                        painter, name_rect, self.table_model.table.columns[column_index]
                    )
                else:
                    painter.setFont(self._create_font())
                    draw_elided_text(painter, name_rect, ADD_COLUMN_TEXT, colors.accent)

    def _paint_column(self, painter: QPainter, rect: QRect, column: Column) -> None:
        colors, role = get_theme_colors(), self.table_model.get_role(column)
        name_color = {ColumnRole.TARGET: colors.accent, ColumnRole.EXCLUDED: colors.muted_text}.get(
            role, colors.text
        )
        painter.setFont(self._create_font(is_bold=True))
        draw_elided_text(
            painter, rect.adjusted(0, 0, 16 - _MENU_ARROW_WIDTH, 0), column.name, name_color
        )
        painter.setFont(self._create_font(scale=_SMALL_FONT_SCALE))
        draw_elided_text(painter, rect, "▾", colors.muted_text, ALIGN_RIGHT)
        subtitle_rect = QRect(
            rect.left(), rect.bottom() - 1, rect.width(), self.fontMetrics().height()
        )
        draw_elided_text(
            painter,
            subtitle_rect,
            format_type_and_role(column, role),
            colors.accent if role == ColumnRole.TARGET else colors.muted_text,
        )
        bin_counts = self.table_model.get_summary(column).bar_counts
        bar_color = QColor(
            {ColumnRole.TARGET: colors.accent, ColumnRole.EXCLUDED: colors.divider}.get(
                role, colors.bar
            )
        )
        bar_spacing = rect.width() / max(len(bin_counts), 1 if column.is_ordered else 5)
        gap, baseline_y = 1 if column.is_ordered else 3, self.height() - 6
        for index, count in enumerate(bin_counts):
            bar_height = max(_HISTOGRAM_HEIGHT * count / max(bin_counts), 1.5) if count else 0
            painter.fillRect(
                QRectF(
                    rect.left() + index * bar_spacing,
                    baseline_y - bar_height,
                    bar_spacing - gap,
                    bar_height,
                ),
                bar_color,
            )

    def _create_font(self, is_bold: bool = False, scale: float = 1) -> QFont:
        font = self.font()
        font.setBold(is_bold)
        font.setPointSizeF(font.pointSizeF() * scale)
        return font
