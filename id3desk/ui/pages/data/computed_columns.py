"""Commands that add a computed column, and change or remove its formula."""

from functools import partial

from id3desk.table.core.derivation import Formula
from id3desk.table.editing.computed_columns import convert_to_values, set_formula
from id3desk.ui.dialogs.formula_editor import ask_computed_column
from id3desk.ui.pages.data.edit_controller import EditController
from id3desk.ui.widgets.commands import Command


def create_computed_column_commands(controller: EditController) -> list[Command]:
    def get_derivation() -> object:
        indices = controller.editor.get_selected_column_indices()
        return controller.table.columns[indices[0]].derivation if len(indices) == 1 else None

    return [
        Command(
            "data.add_computed_column",
            "Add computed column…",
            partial(_add_column, controller),
            starts_group=True,
        ),
        Command(
            "data.edit_formula",
            "Edit formula…",
            partial(_edit_formula, controller),
            is_enabled=lambda: isinstance(get_derivation(), Formula),
        ),
        Command(
            "data.convert_to_values",
            "Convert to values",
            partial(_convert_to_values, controller),
            is_enabled=get_derivation,
        ),
    ]


def _add_column(controller: EditController) -> None:
    editor, table = controller.editor, controller.table
    if definition := ask_computed_column(editor, controller.document.task_runner, table, None):
        controller.apply_edit(
            "add computed column",
            lambda current_table, _: current_table.add_computed_column(*definition),
            on_finished=lambda: editor.set_current_cell(editor.current_cell[0], len(table.columns)),
        )


def _edit_formula(controller: EditController) -> None:
    editor, table = controller.editor, controller.table
    (index,) = editor.get_selected_column_indices()
    task_runner = controller.document.task_runner
    if definition := ask_computed_column(editor, task_runner, table, table.columns[index]):
        controller.apply_edit(
            "edit formula", lambda current_table, _: set_formula(current_table, index, *definition)
        )


def _convert_to_values(controller: EditController) -> None:
    (index,) = controller.editor.get_selected_column_indices()
    controller.apply_edit("convert to values", lambda table, _: convert_to_values(table, index))
