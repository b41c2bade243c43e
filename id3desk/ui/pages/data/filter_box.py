"""The row filter controls and the row count above the table editor."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from id3desk.common.formatting import format_count
from id3desk.table.editing.search import MISSING_QUERY
from id3desk.ui.pages.data.edit_controller import EditController
from id3desk.ui.widgets.basic import ElidedLabel, create_button, create_hbox, format_tooltip

_ANY_COLUMN_TEXT = "in any column"


class FilterBox(QWidget):
    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self._controller, self._column_names = controller, list[str]()
        self.query_edit, self.column_box = QLineEdit(), QComboBox()
        self.query_edit.setAccessibleName("Filter rows")
        self.query_edit.setPlaceholderText("Filter rows")
        self.query_edit.setFixedWidth(170)
        self.query_edit.setToolTip(
            format_tooltip(
                f"Part of a value, or a test: = Yes, <> Yes, > 30, <= 2024-03-04, {MISSING_QUERY}"
            )
        )
        self.column_box.setAccessibleName("Column to filter by")
        self.column_box.setFixedWidth(150)
        self.count_label = ElidedLabel(role="muted")
        self.clear_button = create_button("Show all", self.clear_filter, "link")
        self.setLayout(
            create_hbox(self.query_edit, self.column_box, self.clear_button, self.count_label)
        )
        self.query_edit.textEdited.connect(self._apply_filter)
        self.query_edit.returnPressed.connect(controller.editor.setFocus)
        self.column_box.currentIndexChanged.connect(self._apply_filter)
        controller.view_changed.connect(self._update_controls)

    def focus_query(self) -> None:
        self.query_edit.setFocus()
        self.query_edit.selectAll()

    def filter_by_current_cell(self) -> None:
        editor = self._controller.editor
        view_row, column_index = editor.current_cell
        if column_index < editor.table_model.column_count:
            text = editor.table_model.get_cell_text(view_row, column_index).strip()
            self._controller.set_filter(
                f"= {text}" if text else MISSING_QUERY, self._column_names[column_index]
            )

    def clear_filter(self) -> None:
        self._controller.editor.setFocus()
        self._controller.set_visible_rows(None)

    def _apply_filter(self) -> None:
        if self._controller.editor.commit_edit():
            column_name = (
                self.column_box.currentText() if self.column_box.currentIndex() > 0 else None
            )
            self._controller.set_filter(self.query_edit.text(), column_name)
            if self._controller.filter_query:
                self._controller.editor.set_current_cell(0, self._controller.editor.current_cell[1])

    def _update_controls(self) -> None:
        controller, table_model = self._controller, self._controller.editor.table_model
        with QSignalBlocker(self.column_box):
            if self._column_names != table_model.table.names:
                self._column_names = table_model.table.names
                self.column_box.clear()
                self.column_box.addItems([_ANY_COLUMN_TEXT, *self._column_names])
            column_name = controller.filter_column_name
            self.column_box.setCurrentIndex(
                self._column_names.index(column_name) + 1 if column_name else 0
            )
        if self.query_edit.text().strip() != controller.filter_query.strip():
            self.query_edit.setText(controller.filter_query)
        row_count_text = format_count(len(table_model.table), "row")
        is_filtered = table_model.filtered_rows is not None
        table_size_text = f"{row_count_text}, {format_count(table_model.column_count, 'column')}"
        self.count_label.setText(
            f"{table_model.view_row_count:,} of {row_count_text}"
            if is_filtered
            else table_size_text
        )
        self.clear_button.setVisible(is_filtered)
