"""Asks for the true value of a case whose target is a number."""

from math import isnan

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from id3desk.table.core.column import Column
from id3desk.tree.feature import Feature
from id3desk.ui.dialogs.standard import create_dialog_buttons
from id3desk.ui.widgets.basic import create_label, create_vbox, set_accessible_name


class TrueValueDialog(QDialog):
    def __init__(self, parent: QWidget, target: Feature) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add to table")
        self._target = target
        prompt = f"The true {target.name} of this case"
        self._editor = set_accessible_name(QLineEdit(), prompt)
        self.error_label = create_label(role="warning")
        buttons = create_dialog_buttons(self, "Add to table")
        prompt_label = create_label(prompt, word_wrap=True)
        self.setLayout(
            create_vbox(prompt_label, self._editor, self.error_label, buttons, margins=16)
        )
        self._editor.setFocus()

    @property
    def value(self) -> float:
        """The number that was typed, or NaN."""
        column = Column.from_cells(self._target.name, [self._editor.text()])
        return float(self._target.parse_column(column).numbers[column.codes[0]])

    def accept(self) -> None:
        if isnan(self.value):
            self.error_label.setText("This is not a number.")
            self._editor.setFocus()
            self._editor.selectAll()
        else:
            super().accept()
