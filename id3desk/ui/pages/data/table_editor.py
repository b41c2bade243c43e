"""In-place editing of cells and column names, with spreadsheet-style keyboard navigation."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QMouseEvent

from id3desk.common.errors import InputError
from id3desk.table.analysis.column_summary import get_completion_values
from id3desk.table.io.raw.header import is_generated_name
from id3desk.ui.pages.data.cell_editor import CellEditor, Key
from id3desk.ui.pages.data.table_view import TableView

Modifier = Qt.KeyboardModifier
_ENTER_KEYS = Key.Key_Return, Key.Key_Enter
_TAB_KEYS = Key.Key_Tab, Key.Key_Backtab
_ARROW_KEY_OFFSETS: dict[int, tuple[int, int]] = {
    Key.Key_Up: (-1, 0),
    Key.Key_Down: (1, 0),
    Key.Key_Left: (0, -1),
    Key.Key_Right: (0, 1),
}


class ActiveEdit(NamedTuple):
    row_index: int | None  # None when editing the column name
    column_index: int
    original_text: str


class TableEditor(TableView):
    """An editable `TableView`.

    `commit_text(row_index, column_index, text)` stores an edit, with `row_index` None for a column
    name, and raises `InputError` to reject it. `check_can_edit()` is called before an edit begins.
    """

    error_changed = Signal(str)  # the validation error; empty when it is cleared
    # A class-level default, because the base constructor already calls `updateGeometries`.
    active_edit: ActiveEdit | None = None

    def __init__(
        self,
        commit_text: Callable[[int | None, int, str], object],
        check_can_edit: Callable[[], bool],
    ) -> None:
        super().__init__()
        self._commit_text, self._check_can_edit = commit_text, check_can_edit
        # The column where a sequence of Tab presses began; Enter returns to it.
        self._tab_start_column: int | None = None
        self.setTabKeyNavigation(False)
        self.setAccessibleDescription("Type to change a cell. F6 leaves the table.")
        self.cell_editor = CellEditor(self)
        self.cell_editor.commit_requested.connect(self._commit_and_move)
        self.cell_editor.cancel_requested.connect(self.cancel_edit)
        self.column_header.sectionDoubleClicked.connect(self.edit_column_name)
        self.column_header.sectionClicked.connect(self._edit_placeholder_column)
        self.column_header.sectionResized.connect(self._update_editor_geometry)

    def edit_current_cell(self, is_overwriting: bool = False) -> None:
        """Open the cell editor, empty if `is_overwriting` and otherwise with the cell's text."""
        view_row, column_index = self.current_cell
        if is_overwriting and not len(self.table_model.table) and self._is_unnamed(column_index):
            # In a table without rows, typing starts with the column name.
            self.edit_column_name(column_index)
            return
        columns = self.table_model.table.columns
        suggestions = (
            get_completion_values(columns[column_index]) if column_index < len(columns) else []
        )
        active_edit = ActiveEdit(
            self.table_model.map_to_table_row(view_row),
            column_index,
            self.table_model.get_cell_text(view_row, column_index),
        )
        self._begin_edit(
            active_edit,
            "" if is_overwriting else active_edit.original_text,
            suggestions,
            is_overwriting,
        )

    def edit_column_name(self, column_index: int) -> None:
        if not self.commit_edit():
            return
        self.set_current_cell(max(self.rowAt(0), 0), column_index)
        name = (
            ""
            if self._is_unnamed(column_index)
            else self.table_model.table.columns[column_index].name
        )
        self._begin_edit(ActiveEdit(None, column_index, name), name, [], False)
        self.cell_editor.selectAll()

    def commit_edit(self) -> bool:
        """Commit the active edit, if any. Return False if it is rejected and remains open."""
        active_edit, text = self.active_edit, self.cell_editor.text()
        if active_edit and text != active_edit.original_text:
            self.active_edit = None
            try:
                self._commit_text(active_edit.row_index, active_edit.column_index, text)
            except InputError as error:
                self.active_edit = active_edit
                self.error_changed.emit(str(error))
                return False
        if active_edit:
            self.cancel_edit()
        return True

    def cancel_edit(self) -> None:
        self.active_edit = None
        if self.cell_editor.hasFocus():
            self.setFocus()
        self.cell_editor.close_editor()
        self.error_changed.emit("")

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            key, modifiers = event.key(), event.modifiers()
            is_backward = key == Key.Key_Backtab or bool(modifiers & Modifier.ShiftModifier)
            if key == Key.Key_F6 or (
                key in _TAB_KEYS and is_backward and self.current_cell == (0, 0)
            ):
                return self.focusNextPrevChild(not is_backward)
            if key in (*_TAB_KEYS, *_ENTER_KEYS) and not modifiers & Modifier.ControlModifier:
                self._move_cursor(key, is_backward)
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        modifiers = event.modifiers() & (Modifier.ControlModifier | Modifier.AltModifier)
        is_shortcut = modifiers == Modifier.ControlModifier  # Ctrl+Alt is AltGr
        view_row, column_index = self.current_cell
        if self.active_edit:
            self.cell_editor.setFocus()  # it can lose focus after a rejected commit
            event.ignore()
        elif event.text() and event.text().isprintable() and not is_shortcut:
            self._overwrite_cell(
                QKeyEvent(event.type(), event.key(), event.modifiers(), event.text())
            )
        elif event.key() in (Key.Key_F2, Key.Key_Backspace):
            self.edit_current_cell(is_overwriting=event.key() == Key.Key_Backspace)
        elif is_shortcut and event.key() in _ARROW_KEY_OFFSETS:
            self._jump_to_edge(view_row, column_index, event)
        else:
            super().keyPressEvent(event)
        if self.current_cell != (view_row, column_index):
            self._tab_start_column = None

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if not self.active_edit and (event.commitString() or event.preeditString()):
            self._overwrite_cell(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._tab_start_column = None
        if self.commit_edit():
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.active_edit and self.indexAt(event.position().toPoint()).isValid():
            self.edit_current_cell()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._update_editor_geometry()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._update_editor_geometry()

    def _overwrite_cell(self, event: QEvent) -> None:
        self.edit_current_cell(is_overwriting=True)
        if self.active_edit:
            QCoreApplication.sendEvent(self.cell_editor, event)

    def _begin_edit(
        self, active_edit: ActiveEdit, text: str, suggestions: list[str], is_overwriting: bool
    ) -> None:
        if self._check_can_edit():
            self.scrollTo(self.currentIndex())
            self.active_edit = active_edit
            is_column_name = active_edit.row_index is None
            self.cell_editor.setAccessibleName("Column name" if is_column_name else "Cell")
            self.cell_editor.setPlaceholderText("Column name" if is_column_name else "")
            self.cell_editor.open_editor(
                self._compute_editor_rect(active_edit), text, suggestions, is_overwriting
            )

    def _compute_editor_rect(self, active_edit: ActiveEdit) -> QRect:
        view_row = (
            0
            if active_edit.row_index is None
            else self.table_model.map_to_view_row(active_edit.row_index)
        )
        rect = self.visualRect(self.table_model.index(view_row, active_edit.column_index))
        rect.translate(self.viewport().mapTo(self, QPoint()))
        if active_edit.row_index is None:
            return QRect(
                rect.x(), self.column_header.y(), rect.width(), self.column_header.name_height
            )
        return rect

    def _update_editor_geometry(self) -> None:
        if active_edit := self.active_edit:
            self.cell_editor.suggestion_list.hide()
            self.cell_editor.setGeometry(self._compute_editor_rect(active_edit))

    def _commit_and_move(self, key: int, has_shift: bool) -> None:
        active_edit = self.active_edit
        if active_edit is None or not self.commit_edit() or not key:
            return
        is_backward = has_shift or key == Key.Key_Backtab
        if active_edit.row_index is not None:
            self._move_cursor(key, is_backward)
        elif key in _TAB_KEYS and active_edit.column_index < self.table_model.column_count:
            self._tab_start_column = (
                active_edit.column_index
                if self._tab_start_column is None
                else self._tab_start_column
            )
            self.edit_column_name(max(active_edit.column_index + (-1 if is_backward else 1), 0))
        else:
            start_column = (
                active_edit.column_index
                if self._tab_start_column is None
                else self._tab_start_column
            )
            self.set_current_cell(
                self.current_cell[0], start_column if len(self.table_model.table) else 0
            )
            self._tab_start_column = None

    def _move_cursor(self, key: int, is_backward: bool) -> None:
        (view_row, column_index), last_column = self.current_cell, self.table_model.column_count - 1
        start_column = column_index if self._tab_start_column is None else self._tab_start_column
        self._tab_start_column = None
        if key in _ENTER_KEYS:
            self.set_current_cell(view_row - 1 if is_backward else view_row + 1, start_column)
        elif key not in _TAB_KEYS:
            self.set_current_cell(
                view_row + _ARROW_KEY_OFFSETS[key][0], column_index + _ARROW_KEY_OFFSETS[key][1]
            )
        elif is_backward and column_index == 0 < view_row:
            self.set_current_cell(view_row - 1, last_column)
        elif (
            is_backward
            or column_index < last_column
            or (column_index == last_column and view_row == 0 and self._is_unnamed(last_column))
        ):
            self._tab_start_column = (
                min(start_column, column_index - 1) if is_backward else start_column
            )
            self.set_current_cell(view_row, column_index - 1 if is_backward else column_index + 1)
        else:
            self.set_current_cell(view_row + 1, 0)

    def _jump_to_edge(self, view_row: int, column_index: int, event: QKeyEvent) -> None:
        """Move to the table edge in the arrow key's direction; Shift extends the selection."""
        row_offset, column_offset = _ARROW_KEY_OFFSETS[event.key()]
        view_row = {-1: 0, 0: view_row, 1: max(self.table_model.view_row_count - 1, 0)}[row_offset]
        column_index = {-1: 0, 0: column_index, 1: self.table_model.column_count - 1}[column_offset]
        if event.modifiers() & Modifier.ShiftModifier:
            self.extend_selection(view_row, column_index)
        else:
            self.set_current_cell(view_row, column_index)

    def _is_unnamed(self, column_index: int) -> bool:
        return column_index >= self.table_model.column_count or is_generated_name(
            self.table_model.table.columns[column_index].name
        )

    def _edit_placeholder_column(self, column_index: int) -> None:
        if column_index == self.table_model.column_count:
            self.edit_column_name(column_index)
