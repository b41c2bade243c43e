"""A formula box with a live preview, and the dialog that defines a computed column with it."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QMenu, QWidget

from id3desk.common.arrays import IntArray
from id3desk.common.errors import InputError
from id3desk.common.formatting import format_count
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.derivation import Formula
from id3desk.table.core.derived_formulas import evaluate_formula, format_results, require_condition
from id3desk.table.core.table import Table
from id3desk.table.formulas.functions import FUNCTIONS
from id3desk.table.formulas.syntax import FormulaError, format_reference
from id3desk.table.io.raw.header import make_unique_names
from id3desk.ui.dialogs.formula_input import FormulaInput
from id3desk.ui.dialogs.standard import create_dialog_buttons, manage_dialog
from id3desk.ui.tasks.runner import TaskRunner
from id3desk.ui.tasks.scheduling import is_small_table, run_or_start_task
from id3desk.ui.widgets.basic import STRETCH, create_button, create_hbox, create_label, create_vbox
from id3desk.ui.widgets.rows_view import RowsView

PREVIEW_ROW_COUNT = 100
_HINT = "Type [ to choose a column. Put text in double quotes."


class _Preview(NamedTuple):
    table: Table  # the result, then the sources
    row_indices: IntArray
    summary: str


class FormulaEditor(QWidget):
    """With `is_condition`, only a formula that gives TRUE or FALSE is valid."""

    changed = Signal()  # `text` or `is_valid` changed

    def __init__(
        self,
        table: Table,
        task_runner: TaskRunner,
        is_condition: bool = False,
        column_name: str = "",
    ) -> None:
        """`column_name` is the existing column whose formula is edited, if any."""
        super().__init__()
        self.is_valid = False
        self._task_runner = task_runner
        self._is_synchronous = is_small_table(table)
        self._build_preview = partial(_build_preview, table, is_condition, column_name)
        self.input = FormulaInput([name for name in table.names if name != column_name])
        self.input.setPlaceholderText(f"For example: {_create_example(table, is_condition)}")
        self.input.textChanged.connect(self._start_preview)
        self.input.return_pressed.connect(self._accept_dialog)
        self.summary_label = create_label(_HINT, "muted", word_wrap=True)
        self.error_label = create_label("", "warning", word_wrap=True)
        self.error_label.hide()
        self.preview = RowsView("Preview")
        self.function_button = create_button("Functions")
        self.function_button.setMenu(menu := QMenu(self.function_button))
        for name, function in FUNCTIONS.items():
            action = menu.addAction(f"{name}({function.parameters})\t{function.summary}")
            action.triggered.connect(lambda _=False, name=name: self.input.insert_text(f"{name}("))
        messages = create_vbox(self.summary_label, self.error_label)
        status_row = create_hbox(messages, create_vbox(self.function_button, STRETCH))
        status_row.setStretch(0, 1)
        layout = create_vbox(self.input, status_row, self.preview)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.input)

    @property
    def text(self) -> str:
        return self.input.toPlainText().strip()

    def set_text(self, text: str) -> None:
        self.input.setPlainText(text)
        self.input.moveCursor(QTextCursor.MoveOperation.End)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # the dialog has closed, as opposed to being minimized
            self._task_runner.discard_task(self)

    def _accept_dialog(self) -> None:
        if self.is_valid and isinstance(dialog := self.window(), QDialog):
            dialog.accept()

    def _start_preview(self) -> None:
        text = self.input.toPlainText()
        self.is_valid = False
        self.changed.emit()
        run_or_start_task(
            self._task_runner,
            self,
            "",
            lambda _: self._build_preview(text),
            on_success=self._show_preview,
            on_error=self._show_error,
            is_synchronous=self._is_synchronous,
        )

    def _show_preview(self, preview: _Preview) -> None:
        self.preview.set_rows(preview.table, preview.row_indices)
        self._show_status(preview.summary, None)

    def _show_error(self, error: InputError) -> None:
        self._show_status(_HINT, error)

    def _show_status(self, summary: str, error: InputError | None) -> None:
        self.is_valid = error is None
        error = error if self.text else None
        self.input.mark_error(error if isinstance(error, FormulaError) else None)
        self.input.setAccessibleDescription(str(error or summary))
        self.error_label.setText(
            error.reason if isinstance(error, FormulaError) else str(error or "")
        )
        self.error_label.setVisible(error is not None)
        self.summary_label.setText(summary)
        self.summary_label.setVisible(error is None)
        self.preview.setEnabled(self.is_valid)
        self.changed.emit()


def _build_preview(table: Table, is_condition: bool, column_name: str, text: str) -> _Preview:
    formula, sources = table.bind_formula(text, column_name)
    if is_condition:
        require_condition(formula, text)
    results = evaluate_formula(formula, sources)
    row_indices = np.arange(min(len(table), PREVIEW_ROW_COUNT))
    result_name = make_unique_names([*(source.name for source in sources), "Result"])[-1]
    columns = [format_results(result_name, formula, results[row_indices])]
    columns += [source.replace(codes=source.codes[row_indices]) for source in sources]
    rows_text = format_count(len(table), "row")
    if formula.compiled.result_type == "boolean":
        verb = "match" if is_condition else "are TRUE"
        summary = f"{np.count_nonzero(results == 1):,} of {rows_text} {verb}."
    else:
        summary = f"{np.count_nonzero(~np.isnan(results)):,} of {rows_text} have a result."
    if missing_count := np.count_nonzero(np.isnan(results)):
        summary += f" In {missing_count:,}, an input is blank or the result is undefined."
    return _Preview(Table(tuple(columns)), row_indices, summary)


def _create_example(table: Table, is_condition: bool) -> str:
    names = (column.name for column in table.columns if column.column_type == "number")
    reference = format_reference(next(names, "age"))
    return f"{reference} >= 18" if is_condition else f"ROUND({reference} / 10, 1)"


class ComputedColumnDialog(QDialog):
    def __init__(
        self, parent: QWidget, task_runner: TaskRunner, table: Table, column: Column | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit formula" if column else "Add computed column")
        old_name = column.name if column else ""
        self._other_names = set(table.names) - {old_name}
        self.name_edit = QLineEdit(old_name or make_unique_names([*table.names, "Computed"])[-1])
        self.name_edit.setAccessibleName("Name")
        self.name_error_label = create_label("", "warning", word_wrap=True)
        self.editor = FormulaEditor(table, task_runner, column_name=old_name)
        buttons = create_dialog_buttons(self, "Apply" if column else "Add column")
        self.ok_button = buttons.button(QDialogButtonBox.StandardButton.Ok)
        form = QFormLayout()
        form.addRow("Name", self.name_edit)
        self.setLayout(create_vbox(form, self.name_error_label, self.editor, buttons, margins=16))
        self.resize(620, 480)
        self.name_edit.textChanged.connect(self._validate_inputs)
        self.editor.changed.connect(self._validate_inputs)
        self._validate_inputs()
        if column and isinstance(column.derivation, Formula):
            self.editor.set_text(column.derivation.text)
            self.editor.setFocus()
        else:
            self.name_edit.selectAll()

    @property
    def name(self) -> str:
        return " ".join(self.name_edit.text().split())

    def accept(self) -> None:
        if self.ok_button.isEnabled():
            super().accept()

    def _validate_inputs(self) -> None:
        is_duplicate = self.name in self._other_names
        self.name_error_label.setText(f"Another column is already called {quote_text(self.name)}.")
        self.name_error_label.setVisible(is_duplicate)
        self.ok_button.setEnabled(self.editor.is_valid and bool(self.name) and not is_duplicate)


def ask_computed_column(
    parent: QWidget, task_runner: TaskRunner, table: Table, column: Column | None
) -> tuple[str, str] | None:
    """Return the name and formula of a new column, or of `column`; None if the user cancels."""
    with manage_dialog(ComputedColumnDialog(parent, task_runner, table, column)) as dialog:
        return (dialog.name, dialog.editor.text) if dialog.exec() else None
