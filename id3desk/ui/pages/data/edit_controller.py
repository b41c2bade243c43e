"""Applies edits from the table editor to the document, and keeps the editor in sync with it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Signal

from id3desk.common.arrays import IntArray
from id3desk.common.progress import ProgressCallback
from id3desk.project.project import Project
from id3desk.table.analysis.data_check import find_untrained_names
from id3desk.table.analysis.target_inference import infer_target
from id3desk.table.core.table import Table
from id3desk.table.editing.cells import set_cells
from id3desk.table.editing.search import filter_rows
from id3desk.table.editing.structure import rename_column
from id3desk.ui.pages.data.table_editor import TableEditor
from id3desk.ui.state.document import Document
from id3desk.ui.tasks.runner import TaskKey
from id3desk.ui.tasks.scheduling import is_small_table, run_or_start_task

type TableEdit = Callable[[Table, ProgressCallback], Table]


class EditController(QObject):
    view_changed = Signal()  # the displayed table or its row filter changed

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.editor = TableEditor(self._commit_text, self.check_can_edit)
        self.filter_query = ""
        self.filter_column_name: str | None = None
        self._background_edit: TableEdit | None = None
        # The result of the last edit, if that edit did not move any row.
        self._row_preserving_table: Table | None = None

    @property
    def project(self) -> Project:
        assert self.document.project
        return self.document.project

    @property
    def table(self) -> Table:
        return self.project.table

    def check_can_edit(self) -> bool:
        """Return whether an edit may begin, and post a status message if not.

        A background edit may move rows, so no other edit can begin while one is running.
        """
        if is_busy := self.document.task_runner.is_running(self._background_edit):
            self.document.status_message_posted.emit(
                "The last change is still being made. Wait, or cancel it."
            )
        return not is_busy

    def apply_edit(
        self,
        undo_text: str,
        edit: TableEdit,
        *,
        on_finished: Callable[[], object] = lambda: None,
        preserves_rows: bool = True,
        is_synchronous: bool | None = None,
    ) -> None:
        """Apply `edit` to the table as one undo step, then call `on_finished`.

        `preserves_rows` states that `edit` moves no row; the filter is then not reapplied, so that
        edited rows stay visible. `is_synchronous` selects the GUI thread or a background task; None
        decides by the table size.
        """
        if not self.check_can_edit():
            return

        def run_edit(table: Table, progress: ProgressCallback) -> Table:
            edited_table = edit(table, progress)
            infer_target(edited_table)  # caches the result, so the GUI thread does not compute it
            self._row_preserving_table = edited_table if preserves_rows else None
            return edited_table

        def commit_table(edited_table: Table) -> None:
            self.document.edit_table(undo_text, edited_table)
            on_finished()

        if is_small_table(self.table) if is_synchronous is None else is_synchronous:
            run_or_start_task(
                self.document.task_runner,
                run_edit,
                "",
                lambda progress: run_edit(self.table, progress),
                on_success=commit_table,
                is_synchronous=True,
            )
        else:
            self._background_edit = run_edit
            self.document.edit_table_in_background(undo_text, run_edit, on_finished=on_finished)

    def sync_with_document(self) -> None:
        """Display the document's current table, reapplying the filter if rows may have moved."""
        table_model, table = self.editor.table_model, self.table
        previous_table, filtered_rows = table_model.table, table_model.filtered_rows
        preserves_rows, self._row_preserving_table = table is self._row_preserving_table, None
        table_model.target_name = self.project.target_name
        table_model.untrained_names = find_untrained_names(table, table_model.target_name)
        if table is previous_table:
            self.editor.schedule_repaint()
            return
        if self.editor.active_edit:
            self.editor.cancel_edit()  # the edited cell may have moved
        if self.filter_column_name not in table.names:
            self.filter_column_name = None
        if (
            filtered_rows is not None
            and preserves_rows
            and not self.document.task_runner.is_running(TaskKey.FILTER_ROWS)
        ):
            self._update_view(np.append(filtered_rows, np.arange(len(previous_table), len(table))))
        elif self.filter_query:
            self._update_view(
                None if filtered_rows is None else filtered_rows[filtered_rows < len(table)]
            )
            self.set_filter(self.filter_query, self.filter_column_name)
        else:
            self._update_view(None)

    def set_filter(self, query: str, column_name: str | None) -> None:
        """Show the rows that match `query` in `column_name`, or in any column if that is None."""
        if not query.strip():
            self.filter_column_name = column_name
            self.set_visible_rows(None)
            return
        self.filter_query, self.filter_column_name, table = query, column_name, self.table

        def show_matches(row_indices: IntArray) -> None:
            if table is self.table and self.editor.commit_edit():
                self._update_view(row_indices)

        def find_matches(progress: ProgressCallback) -> IntArray:
            return filter_rows(table, query, column_name, progress)

        run_or_start_task(
            self.document.task_runner,
            TaskKey.FILTER_ROWS,
            "Filtering",
            find_matches,
            on_success=show_matches,
            is_synchronous=is_small_table(table),
        )

    def set_visible_rows(self, row_indices: IntArray | None) -> None:
        """Replace the filter by `row_indices` (None for all), keeping the current row."""
        self.document.task_runner.discard_task(TaskKey.FILTER_ROWS)
        self.filter_query = ""
        view_row, column_index = self.editor.current_cell
        row_index = self.editor.table_model.map_to_table_row(view_row)
        self._update_view(row_indices)
        self.editor.set_current_cell(
            self.editor.table_model.map_to_view_row(row_index), column_index
        )

    def _update_view(self, row_indices: IntArray | None) -> None:
        self.editor.set_table(self.table, row_indices)
        self.view_changed.emit()

    def _commit_text(self, row_index: int | None, column_index: int, text: str) -> None:
        """Set a cell, or the column name if `row_index` is None. Raises `InputError` if invalid."""
        # Runs synchronously, so that the next key event sees the updated table.
        if row_index is None:
            undo_text = "rename column" if column_index < len(self.table.columns) else "add column"
            self._row_preserving_table = rename_column(self.table, column_index, text)
        else:
            undo_text = "typing"
            self._row_preserving_table = set_cells(
                self.table, np.array([row_index]), [column_index], text
            )
        self.document.edit_table(undo_text, self._row_preserving_table)
