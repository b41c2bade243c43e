"""The line edit for a cell or a column name, with its suggestion list."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from id3desk.ui.widgets.theme import get_theme_colors

Key = Qt.Key
_COMMIT_KEYS = Key.Key_Return, Key.Key_Enter, Key.Key_Tab, Key.Key_Backtab, Key.Key_Up, Key.Key_Down
_MAX_SUGGESTIONS = 6


class CellEditor(QLineEdit):
    """Suggests existing values without autocompleting, so that "No" never becomes "None"."""

    commit_requested = Signal(int, bool)  # the key code (0 for none), and whether Shift is pressed
    cancel_requested = Signal()
    block_pasted = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMaxLength(2**31 - 1)
        self.suggestion_list = QListWidget(parent)
        self.suggestion_list.setAccessibleName("Values of this column")
        self.suggestion_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.suggestion_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.suggestion_list.itemClicked.connect(self._accept_suggestion)
        self.textEdited.connect(self._update_suggestions)
        self._known_values: list[str] = []
        self._is_overwriting = False  # if True, the Left and Right keys commit the edit
        self.close_editor()

    def open_editor(
        self, rect: QRect, text: str, known_values: list[str], is_overwriting: bool
    ) -> None:
        colors = get_theme_colors()
        self.setStyleSheet(f"border: 2px solid {colors.accent}; border-radius: 0; padding: 0 4px;")
        self.suggestion_list.setStyleSheet(
            f"QListWidget {{ border: 1px solid {colors.outline}; outline: 0 }}"
            f"QListWidget::item {{ padding: 3px 4px }}"
            "QListWidget::item:selected "
            f"{{ background: {colors.accent}; color: {colors.on_accent} }}"
        )
        self._known_values, self._is_overwriting = known_values, is_overwriting
        self.setGeometry(rect)
        self.setText(text)
        self.show()
        self.raise_()
        self.setFocus()

    def close_editor(self) -> None:
        self.suggestion_list.hide()
        self.hide()

    def event(self, event: QEvent) -> bool:
        # Tab moves the focus before `keyPressEvent` is called, so keys are handled here.
        is_key_press = event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)
        return (is_key_press and self._handle_key(event)) or super().event(event)  # type: ignore[arg-type]

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        transient_reasons = Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason
        if self.isVisible() and event.reason() not in transient_reasons:
            self.commit_requested.emit(0, False)

    def _handle_key(self, event: QKeyEvent) -> bool:
        """Return True if `event` was consumed."""
        key, has_shift = event.key(), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        has_suggestions = self.suggestion_list.isVisible()
        is_horizontal_move = (
            key in (Key.Key_Left, Key.Key_Right) and self._is_overwriting and not has_shift
        )
        if event.matches(QKeySequence.StandardKey.Paste) and self._has_multicell_clipboard():
            self.block_pasted.emit()
        elif key == Key.Key_Escape:
            self.cancel_requested.emit()
        elif has_suggestions and (
            key == Key.Key_Down or (key == Key.Key_Up and self._get_selected_suggestion())
        ):
            suggestion_index = self.suggestion_list.currentRow() + (
                1 if key == Key.Key_Down else -1
            )
            self.suggestion_list.setCurrentRow(
                min(suggestion_index, self.suggestion_list.count() - 1)
            )
        elif key in _COMMIT_KEYS or is_horizontal_move:
            self.setText(self._get_selected_suggestion() or self.text())
            self.commit_requested.emit(key, has_shift)
        else:
            return False
        return True

    def _has_multicell_clipboard(self) -> bool:
        text = QGuiApplication.clipboard().text().rstrip("\r\n")
        return "\t" in text or "\n" in text

    def _get_selected_suggestion(self) -> str:
        suggestion_list = self.suggestion_list
        return (
            suggestion_list.currentItem().text()
            if suggestion_list.isVisible() and suggestion_list.currentRow() >= 0
            else ""
        )

    def _update_suggestions(self, text: str) -> None:
        prefix = text.strip().casefold()
        suggestions = [
            value for value in self._known_values if prefix and value.casefold().startswith(prefix)
        ]
        suggestion_list, parent = self.suggestion_list, self.parentWidget()
        suggestion_list.clear()
        if not suggestions or text in suggestions or parent is None:
            suggestion_list.hide()
            return
        suggestion_list.addItems(suggestions[:_MAX_SUGGESTIONS])
        height = suggestion_list.sizeHintForRow(0) * suggestion_list.count() + 2
        bottom = self.geometry().bottom() + 1
        top = bottom if bottom + height <= parent.height() else self.y() - height
        suggestion_list.move(QPoint(self.x(), top))
        suggestion_list.resize(self.width(), height)
        suggestion_list.show()
        suggestion_list.raise_()

    def _accept_suggestion(self, item: QListWidgetItem) -> None:
        self.setText(item.text())
        self.commit_requested.emit(0, False)
