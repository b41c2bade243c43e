"""Commands that declare the level order or the missing values of the selected columns."""

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from id3desk.common.formatting import format_count
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.editing import declarations
from id3desk.ui.dialogs.category_order import ask_level_order
from id3desk.ui.dialogs.standard import create_dialog_buttons, manage_dialog
from id3desk.ui.pages.data.edit_controller import EditController
from id3desk.ui.tasks.scheduling import is_small_table, run_or_start_task
from id3desk.ui.widgets.basic import create_label, create_vbox, set_accessible_name

_MISSING_VALUES_INSTRUCTIONS = (
    "Values that stand for a missing answer, such as -99 or Refused, one on each line. "
    "They count as blank here and in new cases; the cells stay as they are."
)


def edit_level_order(controller: EditController) -> None:
    """Ask for one order, and apply it to all selected columns."""
    table, column_indices = controller.table, controller.editor.get_selected_column_indices()
    columns = [table.columns[index] for index in column_indices]

    def ask_and_apply(proposal: tuple[list[str], list[str]]) -> None:
        order = ask_level_order(controller.editor, _format_subject(columns), *proposal)
        if order and table is controller.table:
            controller.apply_edit(
                "order values", lambda *_: declarations.set_levels(table, column_indices, *order)
            )

    run_or_start_task(
        controller.document.task_runner,
        edit_level_order,
        "Listing the values",
        lambda _: declarations.propose_levels(columns),
        on_success=ask_and_apply,
        is_synchronous=is_small_table(table),
    )


def edit_missing_values(controller: EditController) -> None:
    table, column_indices = controller.table, controller.editor.get_selected_column_indices()
    columns = [table.columns[index] for index in column_indices]
    old_texts = [text for column in columns for text in declarations.get_missing_texts(column)]
    texts = _ask_missing_texts(
        controller.editor, _format_subject(columns), list(dict.fromkeys(old_texts))
    )
    if texts is not None and table is controller.table:
        controller.apply_edit(
            "missing values",
            lambda *_: declarations.set_missing_texts(table, column_indices, texts),
        )


def _ask_missing_texts(parent: QWidget, subject: str, texts: list[str]) -> list[str] | None:
    with manage_dialog(QDialog(parent)) as dialog:
        dialog.setWindowTitle(f"Missing values of {subject}")
        text_edit = QPlainTextEdit(tabChangesFocus=True)
        text_edit.setPlainText("\n".join(texts))
        dialog.setLayout(
            create_vbox(
                create_label(_MISSING_VALUES_INSTRUCTIONS, word_wrap=True),
                set_accessible_name(text_edit, "Missing values, one on each line"),
                create_dialog_buttons(dialog),
                margins=16,
                spacing=12,
            )
        )
        dialog.resize(400, 280)
        return text_edit.toPlainText().splitlines() if dialog.exec() else None


def _format_subject(columns: list[Column]) -> str:
    is_single = len(columns) == 1
    return quote_text(columns[0].name) if is_single else format_count(len(columns), "column")
