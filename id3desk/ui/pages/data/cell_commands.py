"""Commands that operate on the selected cells and rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication, QKeySequence

from id3desk.common.arrays import IntArray
from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback
from id3desk.table.core.table import Table
from id3desk.table.editing import structure
from id3desk.table.editing.cells import fill_down, set_cells
from id3desk.table.editing.clipboard import format_block, parse_block, paste_block
from id3desk.table.io.reading import read_text
from id3desk.ui.pages.data.edit_controller import EditController
from id3desk.ui.pages.data.table_view import CellBlock
from id3desk.ui.state.empty_table import is_initial_table
from id3desk.ui.tasks.runner import TaskKey
from id3desk.ui.tasks.scheduling import MAX_SYNCHRONOUS_CELLS, is_small_table, run_or_start_task
from id3desk.ui.widgets.commands import Command, MenuId

MAX_COPIED_CELLS = 2_000_000
StandardKey = QKeySequence.StandardKey


class CellCommands:
    def __init__(self, controller: EditController) -> None:
        self._controller = controller
        self._editor = controller.editor
        self._document = controller.document

    def create_cell_commands(self) -> list[Command]:
        return [
            Command(
                "data.cut",
                "Cut",
                self.cut_cells,
                shortcut=StandardKey.Cut,
                menu=MenuId.EDIT,
                starts_group=True,
            ),
            Command(
                "data.copy", "Copy", self.copy_cells, shortcut=StandardKey.Copy, menu=MenuId.EDIT
            ),
            Command(
                "data.copy_with_names",
                "Copy with column names",
                lambda: self.copy_cells(include_names=True),
                shortcut="Ctrl+Shift+C",
                menu=MenuId.EDIT,
            ),
            Command(
                "data.paste",
                "Paste",
                self.paste_cells,
                shortcut=StandardKey.Paste,
                menu=MenuId.EDIT,
            ),
            Command(
                "data.clear_cells",
                "Clear cells",
                self.clear_cells,
                shortcut="Del",
                menu=MenuId.EDIT,
            ),
            Command(
                "data.fill_down", "Fill down", self.fill_down, shortcut="Ctrl+D", menu=MenuId.EDIT
            ),
            Command(
                "data.select_all",
                "Select all",
                self._editor.selectAll,
                shortcut=StandardKey.SelectAll,
                menu=MenuId.EDIT,
            ),
        ]

    def create_row_commands(self) -> list[Command]:
        def is_row_selection() -> bool:
            return not self._editor.has_columns_selected

        def has_rows() -> bool:
            return self._editor.table_model.view_row_count > 0

        insert_above, insert_below = (
            partial(self.insert_rows, is_below) for is_below in (False, True)
        )
        return [
            Command(
                "data.insert_rows_above",
                "Insert rows above",
                insert_above,
                shortcut="Ctrl+I",
                starts_group=True,
                is_enabled=is_row_selection,
            ),
            Command(
                "data.insert_rows_below",
                "Insert rows below",
                insert_below,
                is_enabled=is_row_selection,
            ),
            Command(
                "data.delete_rows",
                "Delete rows",
                self.delete_rows,
                shortcut="Ctrl+Shift+D",
                is_enabled=lambda: has_rows() and is_row_selection(),
            ),
            Command(
                "data.promote_first_row",
                "Use the first row as column names",
                self.promote_first_row,
                is_enabled=has_rows,
            ),
        ]

    def copy_cells(
        self, include_names: bool = False, on_copied: Callable[[], object] | None = None
    ) -> None:
        table, editor = self._controller.table, self._editor
        row_indices = editor.get_selected_row_indices()
        column_indices = editor.get_selected_column_indices()
        cell_count = len(row_indices) * len(column_indices)
        if cell_count > MAX_COPIED_CELLS:
            self._document.task_runner.input_error_raised.emit(
                f"The clipboard takes at most {MAX_COPIED_CELLS:,} cells at a time. "
                "Select fewer, or use “Save table as…”."
            )
            return

        def format_cells(progress: ProgressCallback) -> str:
            return format_block(table, row_indices, column_indices, include_names, progress)

        def set_clipboard(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._document.status_message_posted.emit(f"Copied {format_count(cell_count, 'cell')}.")
            if on_copied and table is self._controller.table:
                on_copied()

        if cell_count:
            is_small = cell_count <= MAX_SYNCHRONOUS_CELLS and len(column_indices) <= 100
            run_or_start_task(
                self._document.task_runner,
                TaskKey.COPY_CELLS,
                "Copying",
                format_cells,
                on_success=set_clipboard,
                is_synchronous=is_small,
            )

    def cut_cells(self) -> None:
        blocks = self._editor.get_selected_blocks()
        self.copy_cells(on_copied=lambda: self._edit_blocks("cut", blocks, _clear_block))

    def clear_cells(self) -> None:
        self._edit_blocks("clear cells", self._editor.get_selected_blocks(), _clear_block)

    def fill_down(self) -> None:
        """Copy the first selected row downward. A single row is filled from the row above it."""
        table_model, blocks = self._editor.table_model, self._editor.get_selected_blocks()
        view_row, _ = self._editor.current_cell
        if len(blocks) == 1 and len(blocks[0].row_indices) <= 1 and view_row > 0:
            blocks = [
                CellBlock(
                    np.array([*map(table_model.map_to_table_row, (view_row - 1, view_row))]),
                    blocks[0].column_indices,
                )
            ]
        self._edit_blocks("fill down", blocks, fill_down)

    def paste_cells(self) -> None:
        text = QGuiApplication.clipboard().text()
        editor = self._editor
        table = self._controller.table
        if not text:
            self._document.status_message_posted.emit(
                "There is no text on the clipboard. Copy some cells first."
            )
            return
        view_row, column_index = editor.current_cell
        row_indices = editor.get_selected_row_indices()
        filtered_rows = editor.table_model.filtered_rows
        row_indices = (
            row_indices
            if len(row_indices)
            else np.array([editor.table_model.map_to_table_row(view_row)])
        )
        column_indices = editor.get_selected_column_indices() or [column_index]
        is_new_table = is_initial_table(table)

        def paste_into_table(table: Table, progress: ProgressCallback) -> Table:
            if is_new_table and "\n" in text.strip():
                return read_text(text, progress=progress)
            block = parse_block(text, progress)
            pasted_table = paste_block(
                table, block, row_indices, column_indices, filtered_rows, progress
            )
            first_row = [column.get_cell_text(0).strip() for column in block]
            if is_new_table or (
                not len(table) and first_row == table.names and len(pasted_table) == len(block[0])
            ):
                return structure.promote_first_row_to_header(pasted_table)
            return pasted_table

        is_single_cell = (
            len(row_indices) == len(column_indices) == 1
            and "\t" not in text
            and "\n" not in text.strip()
        )
        is_small = is_single_cell or (is_small_table(table) and len(text) <= MAX_SYNCHRONOUS_CELLS)
        self._controller.apply_edit("paste", paste_into_table, is_synchronous=is_small)

    def insert_rows(self, is_below: bool) -> None:
        """Insert as many empty rows as are selected, above or below the selection."""
        row_indices = self._editor.get_selected_row_indices()
        column_index = self._editor.current_cell[1]
        insert_index = (
            int(row_indices[-1] + 1 if is_below else row_indices[0])
            if len(row_indices)
            else len(self._controller.table)
        )

        def select_inserted_row() -> None:
            self._controller.set_visible_rows(None)  # a filter would hide the empty rows
            self._editor.set_current_cell(insert_index, column_index)

        def insert_into_table(table: Table, progress: ProgressCallback) -> Table:
            return structure.insert_rows(table, insert_index, max(len(row_indices), 1), progress)

        self._controller.apply_edit(
            "insert rows", insert_into_table, on_finished=select_inserted_row, preserves_rows=False
        )

    def delete_rows(self) -> None:
        row_indices = self._editor.get_selected_row_indices()
        column_index = self._editor.current_cell[1]

        def report_deletion() -> None:
            self._editor.set_current_cell(
                self._editor.table_model.map_to_view_row(int(row_indices[0])), column_index
            )
            self._document.status_message_posted.emit(
                f"Deleted {format_count(len(row_indices), 'row')}."
            )

        def delete_from_table(table: Table, progress: ProgressCallback) -> Table:
            return structure.delete_rows(table, row_indices, progress)

        if len(row_indices):
            self._controller.apply_edit(
                "delete rows", delete_from_table, on_finished=report_deletion, preserves_rows=False
            )

    def promote_first_row(self) -> None:
        self._controller.apply_edit(
            "use first row as names", structure.promote_first_row_to_header, preserves_rows=False
        )

    def _edit_blocks(
        self,
        undo_text: str,
        blocks: list[CellBlock],
        edit_block: Callable[[Table, IntArray, list[int], ProgressCallback], Table],
    ) -> None:
        def edit_all_blocks(table: Table, progress: ProgressCallback) -> Table:
            for row_indices, column_indices in blocks:
                table = edit_block(table, row_indices, column_indices, progress)
            return table

        is_small = (
            sum(len(row_indices) * len(column_indices) for row_indices, column_indices in blocks)
            <= 2
        )
        self._controller.apply_edit(undo_text, edit_all_blocks, is_synchronous=is_small or None)


def _clear_block(
    table: Table, row_indices: IntArray, column_indices: list[int], progress: ProgressCallback
) -> Table:
    return set_cells(table, row_indices, column_indices, "", progress)
