"""A text box for a formula, with completion of column and function names."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from id3desk.table.formulas.functions import FUNCTIONS
from id3desk.table.formulas.syntax import FormulaError, format_reference

_MAX_COMPLETIONS = 200
_ACCEPT_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
# Matches the text before the cursor. The group is an unclosed column reference or a word.
_TOKEN_PATTERN = re.compile(r'"[^"]*"?|\[(?:[^\]]|\]\])*+\]|(\[.*|[^\W\d]\w*)|[\d.]\w*', re.DOTALL)
_ERROR_COLOR = QColor(220, 50, 47)


class FormulaInput(QPlainTextEdit):
    return_pressed = Signal()

    def __init__(self, column_names: Sequence[str]) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName("Formula")
        self.setFixedHeight(self.fontMetrics().lineSpacing() * 3 + 16)
        self._column_names = column_names
        self._completions = QStringListModel(self)
        self.completer = QCompleter(self._completions, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated.connect(self._complete_prefix)

    def insert_text(self, text: str) -> None:
        self.insertPlainText(text)
        self.setFocus()

    def mark_error(self, error: FormulaError | None) -> None:
        """Highlight the characters of `error`, or the last one if it is at the end."""
        if error is None:
            self.setExtraSelections([])
            return
        text, cursor = self.toPlainText(), self.textCursor()
        start = max(min(error.start, len(text.rstrip()) - 1), 0)
        cursor.setPosition(_count_utf16_units(text[:start]))
        cursor.setPosition(_count_utf16_units(text[: error.end]), QTextCursor.MoveMode.KeepAnchor)
        text_format, background = QTextCharFormat(), QColor(_ERROR_COLOR)
        background.setAlpha(50)
        text_format.setBackground(background)
        text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        text_format.setUnderlineColor(_ERROR_COLOR)
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = cursor, text_format
        self.setExtraSelections([selection])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup
        if popup.isVisible() and event.key() in (*_ACCEPT_KEYS, Qt.Key.Key_Escape):
            event.ignore()  # the completer handles it
        elif (
            event.key() in _ACCEPT_KEYS[:2]
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self.return_pressed.emit()
        else:
            super().keyPressEvent(event)
            completions = self._find_completions() if event.text() else []
            self._completions.setStringList(completions)
            if not completions:
                popup.hide()
                return
            rectangle = self.cursorRect()
            rectangle.setWidth(min(popup.sizeHintForColumn(0) + 40, self.width()))
            self.completer.complete(rectangle)
            popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _get_prefix(self) -> str:
        """Return the incomplete name before the cursor, or an empty text."""
        cursor = self.textCursor()
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        text = cursor.selectedText()
        matches = [match for match in _TOKEN_PATTERN.finditer(text) if match.end() == len(text)]
        return matches[0][1] or "" if matches else ""

    def _find_completions(self) -> list[str]:
        prefix = self._get_prefix()
        if not prefix or prefix.upper() in ("TRUE", "FALSE"):
            return []
        key = prefix.removeprefix("[").casefold()
        candidates = [(x.casefold(), format_reference(x)) for x in self._column_names]
        if not prefix.startswith("["):
            candidates += [(x.casefold(), f"{x}(") for x in FUNCTIONS if x.startswith(key.upper())]
        matches = [pair for pair in candidates if key in pair[0]]
        matches.sort(key=lambda pair: (pair[0] != key, not pair[0].startswith(key)))
        return [completion for _, completion in matches[:_MAX_COMPLETIONS]]

    def _complete_prefix(self, completion: str) -> None:
        prefix, cursor = self._get_prefix(), self.textCursor()
        start, end = cursor.position() - _count_utf16_units(prefix), cursor.position()
        cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        if prefix.startswith("[") and (rest := re.match(r"[^\[\]]*\]", cursor.selectedText())):
            end += _count_utf16_units(rest[0])  # the cursor is inside an existing reference
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(completion)
        self.setTextCursor(cursor)


def _count_utf16_units(text: str) -> int:
    """Qt counts positions in UTF-16 code units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
