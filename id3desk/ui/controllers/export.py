"""The Export menu's model formats. Each export waits for the evaluation, then runs as a task."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

from PySide6.QtWidgets import QWidget

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback
from id3desk.export.registry import (
    ExportFormat,
    TreeTooLargeError,
    Writer,
    configure_sql,
    get_export_format,
    get_export_formats,
)
from id3desk.project.loading import read_file_version
from id3desk.tree.model import TreeModel
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.dialogs.sql_options import ask_sql_options
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.commands import Command


def create_export_commands(parent: QWidget, document: Document) -> list[Command]:
    """Return one command per registered format; its id is "export" plus the extension."""
    commands: list[Command] = []
    formats = get_export_formats(_create_pdf_writer(document))
    for _, group_formats in groupby(formats, lambda export_format: export_format.group):
        commands += [
            Command(
                f"export{export_format.extension}",
                f"{export_format.title}…",
                partial(_export_model, parent, document, export_format),
                starts_group=index == 0 and bool(commands),
            )
            for index, export_format in enumerate(group_formats)
        ]
    return commands


def _create_pdf_writer(document: Document) -> Writer:
    """Capture the state of `document`; the returned writer may run in a worker thread."""
    name, project = document.name, document.tree.trained_project
    evaluation, row_filter = document.tree.evaluation, project.row_filter if project else ""

    def write_pdf(model: TreeModel, file: BinaryIO, progress: ProgressCallback) -> None:
        from id3desk.ui.printing.report import write_report  # would delay opening the menu

        table = project.select_training_rows() if project else None
        write_report(model, file, progress, name, table, evaluation, row_filter)

    return write_pdf


def _export_model(parent: QWidget, document: Document, export_format: ExportFormat) -> None:
    title, extension = export_format.title, export_format.extension
    sql_options = ask_sql_options(parent) if extension == ".sql" else (None, None)
    if sql_options is None:
        return
    # The document's own name could suggest overwriting the table that it was read from.
    default_stem = f"{document.name} tree"
    path = dialogs.ask_save_path(parent, f"Export: {title}", default_stem, {title: [extension]})
    if path is None:
        return

    def save_model(model: TreeModel) -> None:
        # Looked up again, since the evaluation may have finished after the menu was built.
        current_format = get_export_format(extension, _create_pdf_writer(document))
        write = partial(configure_sql(current_format, *sql_options).save_model, model, path)
        document.save_file(path, write, on_error=handle_error)

    def handle_error(error: InputError) -> None:
        if not isinstance(error, TreeTooLargeError):
            dialogs.show_message(parent, str(error))
        elif _offer_leaf_limit(parent, document, error):
            document.edit_settings("make the tree smaller", max_leaves=error.max_leaves)
            _save_when_ready(parent, document, path, save_model)

    _save_when_ready(parent, document, path, save_model)


def _offer_leaf_limit(parent: QWidget, document: Document, error: TreeTooLargeError) -> bool:
    """Return whether the user agrees to retrain with `error.max_leaves`, where that can help."""
    if document.project is None:
        advice = "Choose another format, or ask the tree’s maker for a smaller one."
    elif document.project.settings.max_leaves == error.max_leaves:
        advice = "Your own choices keep it this large. Undo some, or choose another format."
    else:
        question = (
            f"{error.description}\n\nCut the tree back to its most useful questions, at most "
            f"{error.max_leaves:,} rules, and export that? The window then shows the smaller tree "
            "too, and Undo brings this one back."
        )
        return dialogs.confirm_action(parent, question, "Export a smaller tree")
    dialogs.show_message(parent, f"{error.description} {advice}")
    return False


def _save_when_ready(
    parent: QWidget, document: Document, path: Path, save_model: Callable[[TreeModel], None]
) -> None:
    """Call `save_model` after the evaluation; ask first if `path` was modified meanwhile."""
    confirmed_version = read_file_version(path)

    def confirm_and_save(model: TreeModel) -> None:
        is_confirmed = read_file_version(path) in (None, confirmed_version)
        if is_confirmed or dialogs.confirm_overwrite(parent, path):
            save_model(model)

    if document.project and (document.tree.is_stale or document.tree.evaluation is None):
        message = f"{path.name} will be saved once the accuracy has been measured."
        document.status_message_posted.emit(message)
    document.tree.call_when_ready(confirm_and_save)
