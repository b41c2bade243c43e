"""A dialog for ordering the levels of an ordinal column."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QDialog, QListWidget, QListWidgetItem, QWidget

from id3desk.ui.dialogs.standard import create_dialog_buttons, manage_dialog
from id3desk.ui.widgets.basic import STRETCH, create_button, create_hbox, create_label, create_vbox

_INSTRUCTIONS = (
    "Put the lowest value at the top: drag it, or press {up} and {down}. "
    "Untick an answer that is not on the scale, and it counts as blank."
)
_MOVE_KEYS = {-1: "Ctrl+Up", 1: "Ctrl+Down"}


class CategoryOrderDialog(QDialog):
    def __init__(
        self, parent: QWidget, subject: str, levels: list[str], missing_labels: list[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Order of {subject}")
        self.level_list = level_list = QListWidget()
        level_list.setAccessibleName("Values, lowest first")
        level_list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        for index, label in enumerate([*levels, *missing_labels]):
            state = Qt.CheckState.Checked if index < len(levels) else Qt.CheckState.Unchecked
            item = QListWidgetItem(label, level_list)
            item.setCheckState(state)
            item.setSizeHint(QSize(0, self.fontMetrics().height() + 12))
        level_list.setCurrentRow(0)
        self.up_button = create_button("Move up", lambda: self._move_current_item(-1))
        self.down_button = create_button("Move down", lambda: self._move_current_item(1))
        self.reverse_button = create_button("Reverse", self._reverse_items)
        move_buttons = (self.up_button, self.down_button, self.reverse_button)
        for button in move_buttons:
            button.setAutoDefault(False)
        for offset, key in _MOVE_KEYS.items():
            QShortcut(QKeySequence(key), self).activated.connect(
                partial(self._move_current_item, offset)
            )
        up, down = (
            QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
            for key in _MOVE_KEYS.values()
        )
        self.setLayout(
            create_vbox(
                create_label(_INSTRUCTIONS.format(up=up, down=down), word_wrap=True),
                create_hbox(level_list, create_vbox(*move_buttons, STRETCH)),
                create_dialog_buttons(self),
                margins=16,
                spacing=12,
            )
        )
        self.resize(460, 400)
        level_list.setFocus()

    def get_labels(self, state: Qt.CheckState) -> list[str]:
        items = map(self.level_list.item, range(self.level_list.count()))
        return [item.text() for item in items if item.checkState() == state]

    def _move_current_item(self, offset: int) -> None:
        row = self.level_list.currentRow()
        if row >= 0 and 0 <= row + offset < self.level_list.count():
            self.level_list.insertItem(row + offset, self.level_list.takeItem(row))
            self.level_list.setCurrentRow(row + offset)

    def _reverse_items(self) -> None:
        for row in range(1, self.level_list.count()):
            self.level_list.insertItem(0, self.level_list.takeItem(row))


def ask_level_order(
    parent: QWidget, subject: str, levels: list[str], missing_labels: list[str]
) -> tuple[list[str], list[str]] | None:
    """Return the ascending levels and the missing labels, or None if the user cancels."""
    with manage_dialog(CategoryOrderDialog(parent, subject, levels, missing_labels)) as dialog:
        if not dialog.exec():
            return None
        return dialog.get_labels(Qt.CheckState.Checked), dialog.get_labels(Qt.CheckState.Unchecked)
