"""A dialog that maps each missing feature to a column of the input table."""

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from id3desk.common.formatting import format_list
from id3desk.common.quoting import quote_text
from id3desk.table.core.table import Table
from id3desk.ui.dialogs.standard import create_dialog_buttons
from id3desk.ui.widgets.basic import create_button, create_label, create_scroll_area, create_vbox

NO_HEADER_RESULT = 2  # a custom result code, in addition to Accepted and Rejected


class ColumnMappingDialog(QDialog):
    def __init__(
        self, parent: QWidget, missing_names: list[str], table: Table, has_header: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Match the columns")
        self._column_names = table.names
        self.column_boxes: dict[str, QComboBox] = {}
        choices = [
            f"{column.name[:60]}  (such as {quote_text(column.get_cell_text(0))})"
            if len(column)
            else column.name[:60]
            for column in table.columns
        ]
        form = QFormLayout(content := QWidget())
        for name in missing_names:
            self.column_boxes[name] = box = QComboBox(placeholderText="Choose…")
            box.setAccessibleName(name)
            box.addItems([*choices, "None of them: count it as blank"])
            box.currentIndexChanged.connect(self._update_ok_button)
            form.addRow(create_label(name[:60]), box)
        self._buttons = create_dialog_buttons(self, "Classify")
        if has_header:
            no_header_button = create_button(
                "The cases have no header", lambda: self.done(NO_HEADER_RESULT)
            )
            self._buttons.addButton(no_header_button, QDialogButtonBox.ButtonRole.ResetRole)
        names_text = format_list(list(map(quote_text, missing_names)), max_items=6)
        self.message_label = create_label(
            f"The tree asks about {names_text}, but the cases "
            "have no column of that name. Choose the column to use instead.",
            word_wrap=True,
        )
        scroll_area = create_scroll_area(content, "Missing columns")
        self.setLayout(create_vbox(self.message_label, scroll_area, self._buttons, margins=16))
        self.resize(600, min(150 + 42 * len(missing_names), 560))
        self.column_boxes[missing_names[0]].setFocus()
        self._update_ok_button()

    @property
    def column_mapping(self) -> dict[str, str | None]:
        """The selected column name for each missing feature; None treats the feature as missing."""
        choices = [*self._column_names, None]
        return {name: choices[box.currentIndex()] for name, box in self.column_boxes.items()}

    def _update_ok_button(self) -> None:
        is_complete = all(box.currentIndex() >= 0 for box in self.column_boxes.values())
        self._buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(is_complete)
