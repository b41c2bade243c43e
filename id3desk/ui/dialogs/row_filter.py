"""The dialog that edits a project's row filter."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from id3desk.project.project import Project
from id3desk.ui.dialogs.formula_editor import FormulaEditor
from id3desk.ui.dialogs.standard import create_dialog_buttons, manage_dialog
from id3desk.ui.state.document import Document
from id3desk.ui.tasks.runner import TaskRunner
from id3desk.ui.widgets.basic import create_label, create_vbox


class RowFilterDialog(QDialog):
    def __init__(self, parent: QWidget, task_runner: TaskRunner, project: Project) -> None:
        super().__init__(parent)
        self.setWindowTitle("Use only rows where…")
        self.editor = FormulaEditor(project.table, task_runner, is_condition=True)
        buttons = create_dialog_buttons(self, "Use these rows")
        self.ok_button = buttons.button(QDialogButtonBox.StandardButton.Ok)
        text = "The tree learns from, and is tested on, the rows that match. No row is deleted."
        self.setLayout(
            create_vbox(create_label(text, word_wrap=True), self.editor, buttons, margins=16)
        )
        self.resize(620, 480)
        self.editor.changed.connect(self._validate_input)
        self.editor.set_text(project.row_filter)
        self.editor.setFocus()
        self._validate_input()

    def _validate_input(self) -> None:
        self.ok_button.setEnabled(self.editor.is_valid or not self.editor.text)


def edit_row_filter(parent: QWidget, document: Document) -> None:
    assert document.project
    table = document.project.table
    with manage_dialog(RowFilterDialog(parent, document.task_runner, document.project)) as dialog:
        if not dialog.exec():
            return
        text = dialog.editor.text
    text = text and table.bind_formula(text)[0].text  # exact names, so that renames are followed
    if text != document.project.row_filter:
        document.edit_project("change the row filter", replace(document.project, row_filter=text))
