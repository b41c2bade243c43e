"""The Qt item model of the table editor."""

from collections.abc import Collection
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt

from id3desk.common.arrays import IntArray
from id3desk.table.analysis.column_summary import ColumnSummary, summarize_column
from id3desk.table.core.column import Column
from id3desk.table.core.derivation import Formula
from id3desk.table.core.table import Table
from id3desk.ui.widgets.basic import format_tooltip
from id3desk.ui.widgets.column_labels import (
    ColumnRole,
    format_column_type,
    format_role,
    get_column_role,
)
from id3desk.ui.widgets.rows_view import (
    DISPLAY_ROLE,
    MAX_CELL_TEXT_LENGTH,
    ROOT_INDEX,
    TOOLTIP_ROLE,
    ModelIndex,
)

ADD_COLUMN_TEXT = "+ Add column"
_ITEM_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_ACCESSIBLE_TEXT_ROLE = Qt.ItemDataRole.AccessibleTextRole


class EditorTableModel(QAbstractTableModel):
    """Exposes the filtered rows of a `Table`, plus one placeholder row and column.

    A `view_row` indexes the displayed rows and a `row_index` indexes the table; they differ while a
    filter is active. Typing in a placeholder appends a row or column.
    """

    def __init__(self) -> None:
        super().__init__()
        self.table = Table(())
        self.target_name: str | None = None
        self.untrained_names: Collection[str] = ()  # inputs that would reveal the target
        self.filtered_rows: IntArray | None = None  # ascending row indices; None if unfiltered
        # The counts exclude the placeholders, so they are also the placeholders' indices.
        self.view_row_count = self.column_count = 0
        self._summaries: WeakKeyDictionary[Column, ColumnSummary] = WeakKeyDictionary()

    def set_table(self, table: Table, filtered_rows: IntArray | None) -> None:
        """Replace the table and the filter.

        Size changes are signaled as insertions or removals at the end, because a model reset would
        clear the selection and the scroll position.
        """
        view_row_count = len(table) if filtered_rows is None else len(filtered_rows)
        column_count = len(table.columns)
        if view_row_count < self.view_row_count:
            self.beginRemoveRows(ROOT_INDEX, view_row_count + 1, self.view_row_count)
            self.view_row_count = view_row_count
            self.endRemoveRows()
        if column_count < self.column_count:
            self.beginRemoveColumns(ROOT_INDEX, column_count + 1, self.column_count)
            self.column_count = column_count
            self.endRemoveColumns()
        self.table, self.filtered_rows = table, filtered_rows
        if view_row_count > self.view_row_count:
            self.beginInsertRows(ROOT_INDEX, self.view_row_count + 1, view_row_count)
            self.view_row_count = view_row_count
            self.endInsertRows()
        if column_count > self.column_count:
            self.beginInsertColumns(ROOT_INDEX, self.column_count + 1, column_count)
            self.column_count = column_count
            self.endInsertColumns()

    def get_row_indices(self, start: int, stop: int) -> IntArray:
        """Return the table rows of the view rows in [`start`, `stop`), without the placeholder."""
        stop = min(stop, self.view_row_count)
        return (
            np.arange(start, stop) if self.filtered_rows is None else self.filtered_rows[start:stop]
        )

    def map_to_table_row(self, view_row: int) -> int:
        """Return the table row of `view_row`; the placeholder maps to `len(table)`."""
        return (
            int(self.get_row_indices(view_row, view_row + 1)[0])
            if view_row < self.view_row_count
            else len(self.table)
        )

    def map_to_view_row(self, row_index: int) -> int:
        """Return the view row of `row_index`, or of the next visible row if it is filtered out."""
        return (
            row_index
            if self.filtered_rows is None
            else int(np.searchsorted(self.filtered_rows, row_index))
        )

    def get_cell_text(self, view_row: int, column_index: int) -> str:
        is_table_cell = view_row < self.view_row_count and column_index < self.column_count
        return (
            self.table.columns[column_index].get_cell_text(self.map_to_table_row(view_row))
            if is_table_cell
            else ""
        )

    def get_role(self, column: Column) -> ColumnRole:
        role = get_column_role(column, self.target_name)
        is_untrained = role is ColumnRole.INPUT and column.name in self.untrained_names
        return ColumnRole.EXCLUDED if is_untrained else role

    def get_summary(self, column: Column) -> ColumnSummary:
        if column not in self._summaries:
            self._summaries[column] = summarize_column(column)
        return self._summaries[column]

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return self.view_row_count + 1

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return self.column_count + 1

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return _ITEM_FLAGS

    def data(self, index: ModelIndex, role: int = DISPLAY_ROLE) -> Any:
        if role != DISPLAY_ROLE and role != TOOLTIP_ROLE:
            return None
        view_row, column_index = index.row(), index.column()
        text = self.get_cell_text(view_row, column_index)[:MAX_CELL_TEXT_LENGTH]
        if role == DISPLAY_ROLE or not text:
            return text
        cell = self.table.columns[column_index].take_rows(
            self.get_row_indices(view_row, view_row + 1)
        )
        if cell.is_unparsable[0]:
            return format_tooltip(f"“{text}” is not a {cell.column_type}, so it counts as blank.")
        if cell.is_ordered:
            parsed_text = "blank" if cell.is_missing[0] else cell.format_number(cell.numbers[0])
            if parsed_text != text:
                return format_tooltip(f"Read as {parsed_text}")
        elif cell.is_missing[0] and text.strip():
            return format_tooltip("Read as blank")
        return format_tooltip(text) if len(text) > 12 else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = DISPLAY_ROLE
    ) -> Any:
        if role not in (DISPLAY_ROLE, TOOLTIP_ROLE, _ACCESSIBLE_TEXT_ROLE):
            return None
        if orientation == Qt.Orientation.Vertical:
            row_number_text = (
                f"{self.map_to_table_row(section) + 1:,}" if section < self.view_row_count else "+"
            )
            return None if role == TOOLTIP_ROLE else row_number_text
        if section >= self.column_count:
            return None if role == TOOLTIP_ROLE else ADD_COLUMN_TEXT
        column = self.table.columns[section]
        if role == DISPLAY_ROLE:
            return column.name
        role_text = format_role(self.get_role(column))
        formula = f"= {column.derivation.text}" if isinstance(column.derivation, Formula) else ""
        title = "\n".join(filter(None, (column.name, column.label, formula)))
        text = f"{title}\n{format_column_type(column)}. {role_text}."
        return (
            format_tooltip(f"{text}\n{self.get_summary(column).description}")
            if role == TOOLTIP_ROLE
            else text
        )
