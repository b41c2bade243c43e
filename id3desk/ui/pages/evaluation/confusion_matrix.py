"""The confusion matrix. Selecting a cell lists its rows."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView

from id3desk.common.formatting import format_count, truncate_text
from id3desk.evaluation.predictions import ClassPredictions
from id3desk.table.core.table import Table
from id3desk.ui.widgets.basic import create_label, create_vbox, format_tooltip
from id3desk.ui.widgets.rows_view import (
    DISPLAY_ROLE,
    ROOT_INDEX,
    TOOLTIP_ROLE,
    ModelIndex,
    RowSelectionView,
    RowsView,
)
from id3desk.ui.widgets.theme import blend_colors, get_theme_colors

Role = Qt.ItemDataRole
MAX_VISIBLE_ROWS = 10
MAX_STRETCHED_COLUMNS = 6  # more columns get a horizontal scroll bar
MAX_HEADER_LENGTH = 22
MISCLASSIFICATION_COLOR = "#e0662b"


class ConfusionMatrixModel(QAbstractTableModel):
    """Rows are true classes and columns are predicted classes."""

    _predictions: ClassPredictions  # set before `_classes` gives the model any cell
    _classes: tuple[str, ...] = ()

    def set_predictions(self, predictions: ClassPredictions) -> None:
        self.beginResetModel()
        self._predictions, self._classes = predictions, predictions.classes
        self.endResetModel()

    def describe_cell(self, true_index: int, predicted_index: int) -> str:
        count = self._predictions.confusion_matrix[true_index, predicted_index]
        true_class, predicted_class = self._classes[true_index], self._classes[predicted_index]
        return f"{format_count(int(count), 'row')}: really {true_class}, answered {predicted_class}"

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(self._classes)

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(self._classes)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = DISPLAY_ROLE
    ) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        prefix, separator = ("Answered", "\n") if is_column else ("Really", " ")
        class_name = self._classes[section]
        if role == TOOLTIP_ROLE:
            return format_tooltip(f"{prefix} {class_name}")
        if role == DISPLAY_ROLE:
            return f"{prefix}{separator}{truncate_text(class_name, MAX_HEADER_LENGTH)}"
        return None

    def data(self, index: ModelIndex, role: int = DISPLAY_ROLE) -> Any:
        true_index, predicted_index = index.row(), index.column()
        if role == DISPLAY_ROLE:
            return self._predictions.format_cell(true_index, predicted_index)
        if role == Role.AccessibleTextRole:
            return self.describe_cell(true_index, predicted_index)
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        weights = self._predictions.weighted_confusion_matrix[true_index]
        if role == Role.BackgroundRole and weights[predicted_index]:
            colors, row_fraction = get_theme_colors(), weights[predicted_index] / weights.sum()
            color = colors.success if true_index == predicted_index else MISCLASSIFICATION_COLOR
            return blend_colors(color, colors.surface, 0.1 + 0.35 * row_fraction)
        return None


class ConfusionMatrixPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._predictions: ClassPredictions | None = None
        self._table = Table(())
        self.matrix_model = ConfusionMatrixModel(self)
        self.matrix_view = view = RowSelectionView("True class against the tree’s answer")
        view.setModel(self.matrix_model)
        view.setAlternatingRowColors(False)
        view.setShowGrid(True)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 16)
        view.verticalHeader().setHighlightSections(False)
        view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        view.selectionModel().currentChanged.connect(self._show_cell_rows)
        self._caption_label = create_label(role="muted", word_wrap=True)
        self.rows_view = RowsView("The rows of this cell")
        self.rows_view.setFixedHeight(190)
        self.setLayout(create_vbox(view, self._caption_label, self.rows_view))

    def set_predictions(self, predictions: ClassPredictions, table: Table) -> None:
        """`table` holds the rows that `predictions` refers to."""
        self._predictions, self._table = predictions, table
        self.matrix_model.set_predictions(predictions)
        view, class_count = self.matrix_view, len(predictions.classes)
        header, is_stretched = view.horizontalHeader(), class_count <= MAX_STRETCHED_COLUMNS
        header.setSectionResizeMode(
            QHeaderView.ResizeMode.Stretch if is_stretched else QHeaderView.ResizeMode.Interactive
        )
        row_height = view.verticalHeader().defaultSectionSize()
        body_height = min(class_count, MAX_VISIBLE_ROWS) * row_height
        view.setFixedHeight(header.sizeHint().height() + body_height + (2 if is_stretched else 14))
        caption = "Click a cell to see its rows."
        if predictions.weights is not None:
            caption += " The percentages are shares of the total weight."
        self._caption_label.setText(caption)
        self.rows_view.hide()

    def _show_cell_rows(self, index: QModelIndex) -> None:
        if index.isValid() and self._predictions:
            cell = index.row(), index.column()
            self._caption_label.setText(self.matrix_model.describe_cell(*cell))
            self.rows_view.set_rows(self._table, self._predictions.get_table_row_indices(*cell))
            self.rows_view.show()
