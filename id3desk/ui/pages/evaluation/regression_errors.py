"""The errors of a regression tree: predicted against actual, residuals, and the largest misses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from id3desk.evaluation.predictions import NumericPredictions
from id3desk.evaluation.tables import MISSED_ROW_HEADERS, list_missed_rows
from id3desk.table.core.table import Table
from id3desk.tree.model import TreeModel
from id3desk.ui.widgets.basic import STRETCH, create_hbox, create_label, create_vbox
from id3desk.ui.widgets.evaluation_plots import RESIDUAL_CAPTION, create_error_plots
from id3desk.ui.widgets.line_chart import LineChart
from id3desk.ui.widgets.rows_view import (
    DISPLAY_ROLE,
    ROOT_INDEX,
    ModelIndex,
    RowSelectionView,
    RowsModel,
)

MAX_MISSED_ROWS = 50
MAX_RESIZED_COLUMNS = 12
COLUMN_PADDING, MAX_COLUMN_WIDTH = 10, 320


class ErrorChartsPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.actual_chart = LineChart("Predicted against actual", 260)
        self.residual_chart = LineChart("Residuals", 260)
        self._actual_caption = create_label(role="muted", word_wrap=True)
        residual_caption = create_label(RESIDUAL_CAPTION, "muted", word_wrap=True)
        layout = create_hbox(
            create_vbox(self.actual_chart, self._actual_caption, STRETCH),
            create_vbox(self.residual_chart, residual_caption, STRETCH),
            spacing=24,
        )
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def set_predictions(self, model: TreeModel, predictions: NumericPredictions) -> None:
        plots = create_error_plots(model, predictions)
        self.actual_chart.set_plot(plots.actual)
        self.residual_chart.set_plot(plots.residual)
        self._actual_caption.setText(plots.actual_caption)


class MissedRowsModel(RowsModel):
    """The columns of `MISSED_ROW_HEADERS`, followed by those of the table."""

    error_cells: Sequence[tuple[str, ...]] = ()

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(MISSED_ROW_HEADERS) + super().columnCount(parent)

    def data(self, index: ModelIndex, role: int = DISPLAY_ROLE) -> Any:
        column_index = index.column() - len(MISSED_ROW_HEADERS)
        if column_index >= 0:
            return super().data(self.index(index.row(), column_index), role)
        return self.error_cells[index.row()][column_index] if role == DISPLAY_ROLE else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = DISPLAY_ROLE
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            section -= len(MISSED_ROW_HEADERS)
            if section < 0:
                return MISSED_ROW_HEADERS[section] if role == DISPLAY_ROLE else None
        return super().headerData(section, orientation, role)


class MissedRowsPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.rows_model = MissedRowsModel(self)
        self._view = RowSelectionView("The rows missed most")
        self._view.setModel(self.rows_model)
        self._view.setFixedHeight(220)
        caption = "Look here for typing mistakes, and for a cause that no column records."
        self.setLayout(create_vbox(self._view, create_label(caption, "muted", word_wrap=True)))

    def set_predictions(
        self, model: TreeModel, predictions: NumericPredictions, table: Table
    ) -> None:
        """`table` holds the rows that `predictions` refers to."""
        rows = list_missed_rows(model, predictions, MAX_MISSED_ROWS)
        self.rows_model.error_cells = [cells for _, cells in rows]
        self.rows_model.set_rows(table, np.array([row_index for row_index, _ in rows], int))
        for column_index in range(min(self.rows_model.columnCount(), MAX_RESIZED_COLUMNS)):
            self._view.resizeColumnToContents(column_index)
            width = self._view.columnWidth(column_index) + COLUMN_PADDING
            self._view.setColumnWidth(column_index, min(width, MAX_COLUMN_WIDTH))
