"""A dialog for renaming and merging the values of a column."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from id3desk.common.quoting import quote_text
from id3desk.ui.dialogs.standard import create_dialog_buttons, manage_dialog
from id3desk.ui.widgets.basic import STRETCH, create_button, create_hbox, create_label, create_vbox

MAX_LISTED_VALUES = 2_000
_VALUE_COLUMN, _COUNT_COLUMN, _NEW_NAME_COLUMN = range(3)


class CategoryValuesDialog(QDialog):
    def __init__(self, parent: QWidget, column_name: str, value_counts: dict[str, int]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Values of {quote_text(column_name)}")
        self._counts, self._values = value_counts, list(value_counts)
        self.value_table = value_table = QTableWidget(len(value_counts), 3)
        value_table.setAccessibleName("Values and their new names")
        value_table.setHorizontalHeaderLabels(["Value", "Rows", "New name"])
        value_table.setTabKeyNavigation(False)
        value_table.setWordWrap(False)
        value_table.verticalHeader().hide()
        header = value_table.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for stretch_column in _VALUE_COLUMN, _NEW_NAME_COLUMN:
            header.setSectionResizeMode(stretch_column, QHeaderView.ResizeMode.Stretch)
        for row_index, value in enumerate(self._values):
            for column_index, text in enumerate((value, f"{value_counts[value]:,}", value)):
                item = QTableWidgetItem(text)
                if column_index != _NEW_NAME_COLUMN:
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                value_table.setItem(row_index, column_index, item)
        value_table.setCurrentCell(0, _NEW_NAME_COLUMN)
        self.merge_button = create_button("Merge the selected values", self._merge_selected_values)
        self.merge_button.setEnabled(False)
        value_table.itemSelectionChanged.connect(self._update_merge_button)
        instructions = "Type a new name beside a value. Values that get the same name become one."
        buttons = create_hbox(self.merge_button, STRETCH, create_dialog_buttons(self))
        self.setLayout(
            create_vbox(
                create_label(instructions, word_wrap=True),
                value_table,
                buttons,
                margins=16,
                spacing=12,
            )
        )
        self.resize(560, 460)

    def get_value_mapping(self) -> dict[str, str]:
        """Return {old name: new name} for the values whose name was changed."""
        new_names = (
            self._get_name_item(row_index).text().strip() for row_index in range(len(self._values))
        )
        return {
            old_name: new_name
            for old_name, new_name in zip(self._values, new_names, strict=True)
            if new_name != old_name
        }

    def _get_name_item(self, row_index: int) -> QTableWidgetItem:
        item = self.value_table.item(row_index, _NEW_NAME_COLUMN)
        assert item
        return item

    def _get_selected_rows(self) -> set[int]:
        selection_ranges = self.value_table.selectedRanges()
        return {
            row_index
            for selection_range in selection_ranges
            for row_index in range(selection_range.topRow(), selection_range.bottomRow() + 1)
        }

    def _update_merge_button(self) -> None:
        self.merge_button.setEnabled(len(self._get_selected_rows()) > 1)

    def _merge_selected_values(self) -> None:
        """Give all selected values the new name of the most frequent one."""
        row_indices = self._get_selected_rows()
        merged_name = self._get_name_item(
            max(row_indices, key=lambda row_index: self._counts[self._values[row_index]])
        ).text()
        for row_index in row_indices:
            self._get_name_item(row_index).setText(merged_name)


def ask_value_mapping(
    parent: QWidget, column_name: str, value_counts: dict[str, int]
) -> dict[str, str]:
    """Return {old name: new name}; empty if the user cancels."""
    with manage_dialog(CategoryValuesDialog(parent, column_name, value_counts)) as dialog:
        dialog.exec()
        dialog.value_table.setCurrentCell(-1, -1)  # commits an open item editor
        return dialog.get_value_mapping() if dialog.result() else {}
