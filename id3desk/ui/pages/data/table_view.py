"""Painting and selection of the table editor. `TableEditor` adds text input."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QItemSelectionRange, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractItemView, QTableView

from id3desk.common.arrays import IntArray
from id3desk.table.core.table import Table
from id3desk.ui.pages.data.headers import (
    CELL_PADDING,
    ColumnHeader,
    RowHeader,
    draw_elided_text,
    get_selection_ranges,
)
from id3desk.ui.pages.data.table_model import EditorTableModel
from id3desk.ui.widgets.basic import ALIGN_LEFT, ALIGN_RIGHT
from id3desk.ui.widgets.column_labels import ColumnRole, format_type_and_role
from id3desk.ui.widgets.rows_view import MAX_RESIZED_COLUMNS, MEASURED_ROW_COUNT
from id3desk.ui.widgets.theme import get_theme_colors

_MAX_COLUMN_WIDTH = 300


class CellBlock(NamedTuple):
    row_indices: IntArray
    column_indices: list[int]


class TableView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.table_model = EditorTableModel()
        self.table_model.setParent(self)
        self.column_header = ColumnHeader(self.table_model)
        self.row_header = RowHeader(self.table_model)
        self.setHorizontalHeader(self.column_header)
        self.setVerticalHeader(self.row_header)
        self.setModel(self.table_model)
        self.setAccessibleName("Table")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.selectionModel().selectionChanged.connect(self.schedule_repaint)

    @property
    def current_cell(self) -> tuple[int, int]:
        """The (view row, column index) of the current cell."""
        index = self.currentIndex()
        return max(index.row(), 0), max(index.column(), 0)

    def set_table(self, table: Table, filtered_rows: IntArray | None) -> None:
        previous_table = self.table_model.table
        view_row, column_index = self.current_cell
        has_new_names = previous_table.names != table.names
        width_by_name = self._get_column_widths() if has_new_names else {}
        self.table_model.set_table(table, filtered_rows)
        if has_new_names:
            self._restore_column_widths(width_by_name)
        self._widen_changed_columns(previous_table)
        if not self.selectionModel().hasSelection():
            last_view_row = max(self.table_model.view_row_count - 1, 0)
            self.set_current_cell(min(view_row, last_view_row), column_index)
        if self.row_header.width() != self.row_header.sizeHint().width():
            self.updateGeometries()
        self.schedule_repaint()

    def schedule_repaint(self) -> None:
        for widget in self, self.column_header, self.row_header:
            widget.viewport().update()

    def set_current_cell(self, view_row: int, column_index: int) -> None:
        table_model = self.table_model
        index = table_model.index(
            max(min(view_row, table_model.view_row_count), 0),
            max(min(column_index, table_model.column_count), 0),
        )
        flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.selectionModel().setCurrentIndex(index, flag)
        self.scrollTo(index)

    def extend_selection(self, view_row: int, column_index: int) -> None:
        flags, create_index = QItemSelectionModel.SelectionFlag, self.table_model.index
        corner = create_index(view_row, column_index)
        areas = [*get_selection_ranges(self), QItemSelectionRange(corner)]
        top_left = create_index(
            min(area.top() for area in areas), min(area.left() for area in areas)
        )
        bottom_right = create_index(
            max(area.bottom() for area in areas), max(area.right() for area in areas)
        )
        self.selectionModel().setCurrentIndex(corner, flags.NoUpdate)
        self.selectionModel().select(QItemSelection(top_left, bottom_right), flags.ClearAndSelect)

    def is_selected(self, view_row: int | None, column_index: int | None) -> bool:
        """Return whether the cell is selected; None tests the entire column or row."""
        row_bounds = (
            (0, max(self.table_model.view_row_count - 1, 0))
            if view_row is None
            else (view_row, view_row)
        )
        column_bounds = (
            (0, self.table_model.column_count - 1)
            if column_index is None
            else (column_index, column_index)
        )
        return any(
            area.top() <= row_bounds[0] <= row_bounds[1] <= area.bottom()
            and area.left() <= column_bounds[0] <= column_bounds[1] <= area.right()
            for area in get_selection_ranges(self)
        )

    @property
    def has_columns_selected(self) -> bool:
        """Whether entire columns are selected, which must not count as a row selection."""
        view_row_count = self.table_model.view_row_count
        column_count = self.table_model.column_count
        return any(
            area.height() > view_row_count > 0 and area.width() < column_count
            for area in get_selection_ranges(self)
        )

    def get_selected_blocks(self) -> list[CellBlock]:
        """Return one block per selection range, without the placeholder row and column."""
        return [
            CellBlock(
                self.table_model.get_row_indices(area.top(), area.bottom() + 1),
                list(range(area.left(), min(area.right() + 1, self.table_model.column_count))),
            )
            for area in get_selection_ranges(self)
        ]

    def get_selected_column_indices(self) -> list[int]:
        areas, column_count = get_selection_ranges(self), self.table_model.column_count
        return sorted(
            {
                column_index
                for area in areas
                for column_index in range(area.left(), min(area.right() + 1, column_count))
            }
        )

    def get_selected_row_indices(self) -> IntArray:
        row_mask = np.zeros(self.table_model.view_row_count, bool)
        for area in get_selection_ranges(self):
            row_mask[area.top() : area.bottom() + 1] = True
        return (
            np.flatnonzero(row_mask)
            if self.table_model.filtered_rows is None
            else self.table_model.filtered_rows[row_mask]
        )

    def sizeHintForColumn(self, column_index: int) -> int:
        return self._compute_content_width(column_index, ignore_column_limit=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        # All cells are painted in one call: a delegate would acquire the GIL once per cell, which
        # is slow while a worker thread runs.
        colors, row_sections = get_theme_colors(), list(self.row_header.iterate_visible_sections())
        column_sections = list(self.column_header.iterate_visible_sections())
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colors.canvas))
            if not row_sections or not column_sections:
                return
            right, bottom = sum(column_sections[-1][1:]), sum(row_sections[-1][1:])
            table_rect = self._compute_range_rect(
                0, 0, self.table_model.view_row_count - 1, self.table_model.column_count - 1
            )
            painter.fillRect(table_rect, QColor(colors.surface))
            for area in get_selection_ranges(self):
                rect = self._compute_range_rect(
                    area.top(), area.left(), area.bottom(), area.right()
                )
                painter.fillRect(rect, QColor(colors.accent_soft))
            for column_index, left, width in column_sections:
                if column_index < self.table_model.column_count:
                    self._paint_cells(painter, column_index, left, width, row_sections)
                painter.fillRect(left + width - 1, 0, 1, bottom, QColor(colors.divider))
            for _, top, height in row_sections:
                painter.fillRect(0, top + height - 1, right, 1, QColor(colors.divider))
            focus_pen = QPen(QColor(colors.accent if self.hasFocus() else colors.outline), 2)
            focus_pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
            painter.setPen(focus_pen)
            painter.drawRect(self.visualRect(self.currentIndex()).adjusted(1, 1, -1, -1))

    def _paint_cells(
        self,
        painter: QPainter,
        column_index: int,
        left: int,
        width: int,
        row_sections: list[tuple[int, int, int]],
    ) -> None:
        colors, column = get_theme_colors(), self.table_model.table.columns[column_index]
        visible_cells = column.take_rows(
            self.table_model.get_row_indices(row_sections[0][0], row_sections[-1][0] + 1)
        )
        raw_values = visible_cells.raw_values.tolist()
        is_unparsable = visible_cells.is_unparsable
        is_missing = visible_cells.is_missing
        is_excluded = self.table_model.get_role(column) == ColumnRole.EXCLUDED
        alignment = ALIGN_RIGHT if column.column_type == "number" else ALIGN_LEFT
        for code, (_, top, height) in zip(visible_cells.codes.tolist(), row_sections, strict=False):
            text_color = colors.muted_text if is_excluded or is_missing[code] else colors.text
            if is_unparsable[code]:
                painter.fillRect(
                    left + 2, top + 2, width - 5, height - 5, QColor(colors.warning_soft)
                )
                text_color = colors.warning
            rect = QRect(left + CELL_PADDING, top, width - 2 * CELL_PADDING, height)
            draw_elided_text(painter, rect, raw_values[code], text_color, alignment)

    def _get_column_widths(self) -> dict[str, int]:
        names = self.table_model.table.names
        return {name: self.columnWidth(index) for index, name in enumerate(names)}

    def _restore_column_widths(self, width_by_name: dict[str, int]) -> None:
        """Apply `width_by_name`, and fit the other columns to their content."""
        for index, name in enumerate(self.table_model.table.names):
            self.setColumnWidth(
                index, width_by_name.get(name) or self._compute_content_width(index)
            )
        self.setColumnWidth(self.table_model.column_count, self.column_header.defaultSectionSize())

    def _widen_changed_columns(self, previous_table: Table) -> None:
        """Make room for the header subtitle of each column whose type or inclusion changed."""
        column_pairs = zip(
            previous_table.columns[:MAX_RESIZED_COLUMNS],
            self.table_model.table.columns,
            strict=False,
        )
        for index, (old, new) in enumerate(column_pairs):
            if (old.column_type, old.is_included) != (new.column_type, new.is_included):
                width = max(self.columnWidth(index), self._compute_content_width(index))
                self.setColumnWidth(index, width)

    def _compute_range_rect(self, top: int, left: int, bottom: int, right: int) -> QRect:
        if bottom < top or right < left:
            return QRect()
        x, y = self.columnViewportPosition(left), self.rowViewportPosition(top)
        width = self.columnViewportPosition(right) + self.columnWidth(right) - x
        height = self.rowViewportPosition(bottom) + self.rowHeight(bottom) - y
        return QRect(x, y, width, height) & self.viewport().rect()

    def _compute_content_width(self, column_index: int, ignore_column_limit: bool = False) -> int:
        default_width = self.column_header.defaultSectionSize()
        if column_index >= self.table_model.column_count or (
            column_index >= MAX_RESIZED_COLUMNS and not ignore_column_limit
        ):
            return default_width
        first_view_row, measure_text = max(self.rowAt(0), 0), self.fontMetrics().horizontalAdvance
        texts = (
            self.table_model.get_cell_text(view_row, column_index)
            for view_row in range(first_view_row, first_view_row + MEASURED_ROW_COUNT)
        )
        cell_width = max(measure_text(text[:60]) for text in texts) + 2 * CELL_PADDING + 4
        column = self.table_model.table.columns[column_index]
        subtitle = format_type_and_role(column, self.table_model.get_role(column))
        return min(
            max(
                default_width,
                cell_width,
                self.column_header.compute_section_width(column.name[:60], subtitle),
            ),
            _MAX_COLUMN_WIDTH,
        )
