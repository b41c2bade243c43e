"""Arranges a table of predictions for display, and saves it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from id3desk.common.arrays import IntArray
from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.table.core.table import Table
from id3desk.table.editing.structure import select_rows
from id3desk.table.io.writers.workbook import MAX_EXCEL_ROWS
from id3desk.table.io.writing import write_table
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.state.document import Document

CSV_FILE_TYPES = {"CSV file": [".csv"]}
# The workbook is the default, since it does not depend on the locale's delimiter or decimal mark.
RESULT_FILE_TYPES = {"Excel workbook": [".xlsx"], **CSV_FILE_TYPES}


def move_predictions_first(table: Table, input_count: int, trailing_count: int = 0) -> Table:
    """Reorder the columns so that the prediction is visible without scrolling.

    `table` has `input_count` input columns, then the result columns, which end with the rule and
    the note, and then `trailing_count` other columns.
    """
    result_columns = list(table.columns[input_count:])
    rule_index = len(result_columns) - trailing_count - 2
    rule, note = result_columns[rule_index : rule_index + 2]
    del result_columns[rule_index : rule_index + 2]
    return Table((*result_columns, *table.columns[:input_count], note, rule))


def save_result_table(
    parent: QWidget,
    document: Document,
    table: Table,
    default_stem: str,
    on_finished: Callable[[], object] | None = None,
    row_indices: IntArray | None = None,
) -> None:
    """Ask for a path and write the rows at `row_indices` (default: all) in a background task."""
    row_count = len(table if row_indices is None else row_indices)
    file_types = RESULT_FILE_TYPES if row_count < MAX_EXCEL_ROWS else CSV_FILE_TYPES
    path = dialogs.ask_save_path(parent, "Save the classified cases", default_stem, file_types)
    if path is None:
        return

    def write_rows(progress: ProgressCallback) -> None:
        output_table = table
        if row_indices is not None and row_count < len(table):
            output_table = select_rows(table, row_indices, scale_progress(progress, 0, 0.05))
        write_table(output_table, path, scale_progress(progress, 0.05, 1))

    message = f"Saved {format_count(row_count, 'case')} in {path.name}."
    document.save_file(path, write_rows, success_message=message, on_finished=on_finished)
