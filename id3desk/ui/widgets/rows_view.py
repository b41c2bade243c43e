"""A read-only view of a subset of a table's rows."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from id3desk.common.arrays import IntArray
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.ui.widgets.basic import format_tooltip

type ModelIndex = QModelIndex | QPersistentModelIndex

ROOT_INDEX = QModelIndex()
DISPLAY_ROLE = Qt.ItemDataRole.DisplayRole
TOOLTIP_ROLE = Qt.ItemDataRole.ToolTipRole
MAX_CELL_TEXT_LENGTH = 500
# Only the leading columns are resized to their contents, from a sample of the leading rows.
MAX_RESIZED_COLUMNS = 30
MEASURED_ROW_COUNT = 6


class RowsModel(QAbstractTableModel):
    table = Table(())
    row_indices: IntArray = np.empty(0, int)

    def set_rows(self, table: Table, row_indices: IntArray) -> None:
        self.beginResetModel()
        self.table, self.row_indices = table, row_indices
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(self.row_indices)

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(self.table.columns)

    def data(self, index: ModelIndex, role: int = DISPLAY_ROLE) -> Any:
        if role != DISPLAY_ROLE and role != TOOLTIP_ROLE:
            return None
        column = self.table.columns[index.column()]
        text = column.get_cell_text(self.row_indices[index.row()])[:MAX_CELL_TEXT_LENGTH]
        return text if role == DISPLAY_ROLE else format_tooltip(text)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = DISPLAY_ROLE
    ) -> Any:
        if role != DISPLAY_ROLE:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.table.columns[section].name
        return f"{self.row_indices[section] + 1:,}"


class RowSelectionView(QTableView):
    """A table view with single-row selection, in which Tab moves the focus to the next widget."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )


class RowsView(RowSelectionView):
    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name)
        self.rows_model = RowsModel(self)
        self.setModel(self.rows_model)
        self.horizontalHeader().setStretchLastSection(True)

    def set_rows(self, table: Table, row_indices: IntArray | None = None) -> None:
        """Show the rows at `row_indices` (default: all). Unchanged columns keep their widths."""
        row_indices = np.arange(len(table)) if row_indices is None else row_indices
        columns = table.columns[:MAX_RESIZED_COLUMNS]
        if self.rows_model.table.names == table.names:
            widths = [self.columnWidth(index) for index in range(len(columns))]
        else:
            measured_indices = row_indices[:MEASURED_ROW_COUNT]
            widths = [self._measure_column_width(column, measured_indices) for column in columns]
        self.rows_model.set_rows(table, row_indices)
        for column_index, width in enumerate(widths):
            self.setColumnWidth(column_index, width)

    def _measure_column_width(self, column: Column, row_indices: IntArray) -> int:
        metrics = self.fontMetrics()
        texts = [column.name, *map(column.get_cell_text, row_indices)]
        text_width = max(metrics.horizontalAdvance(text[:60]) for text in texts)
        return min(max(text_width + 28, 70), 320)
