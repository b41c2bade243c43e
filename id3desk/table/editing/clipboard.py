"""Copy and paste of cell blocks as tab-separated text, the clipboard format of spreadsheets."""

import csv
import io
from collections.abc import Iterator, Sequence

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.cells import write_cells
from id3desk.table.io.raw.formula_escaping import unescape_column_formulas
from id3desk.table.io.raw.raw_table import build_columns
from id3desk.table.io.writers.delimited import iterate_delimited_text
from id3desk.table.parsing.categories import normalize_column_name

_ROWS_PER_PROGRESS_REPORT = 1024


def format_block(
    table: Table,
    row_indices: IntArray,
    column_indices: Sequence[int],
    include_header: bool,
    progress: ProgressCallback = ignore_progress,
) -> str:
    """Return the cells as text. A single non-empty cell has no line terminator."""
    columns = [table.columns[index] for index in column_indices]
    text = "".join(iterate_delimited_text(columns, "\t", row_indices, include_header, progress))
    is_single_filled_cell = len(row_indices) == len(column_indices) == 1 and text != "\r\n"
    return text.removesuffix("\r\n") if is_single_filled_cell else text


def parse_block(text: str, progress: ProgressCallback = ignore_progress) -> list[Column]:
    """Return the cells of `text` as one or more columns of equal length."""

    def iterate_rows(quotechar: str | None) -> Iterator[list[str]]:
        stream = io.StringIO(text.encode(errors="replace").decode(), newline=None)
        reader = csv.reader(stream, delimiter="\t", quotechar=quotechar, strict=True)
        for row_index, row in enumerate(reader):
            if row_index % _ROWS_PER_PROGRESS_REPORT == 0:
                progress(min(stream.tell() / len(text), 1))
            yield row

    try:
        columns = build_columns(iterate_rows(quotechar='"'), 1)
    except csv.Error:  # spreadsheets do not escape the quotes of a cell such as "Big" Jim
        columns = build_columns(iterate_rows(quotechar=None), 1)
    return [unescape_column_formulas(column) for column in columns]


def paste_block(
    table: Table,
    block: list[Column],
    row_indices: IntArray,
    column_indices: Sequence[int],
    visible_rows: IntArray | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Table:
    """Tile `block` over the selection if it divides evenly, else paste at the top-left cell.

    `visible_rows` are the row indices that pass the filter; other rows are skipped. A first row
    that repeats the names of the destination columns is a header, and is not pasted.
    """
    if _starts_with_header(block, table.names[column_indices[0] :]):
        block = [column.replace(codes=column.codes[1:]) for column in block]
    height, width = len(block[0]), len(block)
    if not height:
        return table
    if len(row_indices) % height or len(column_indices) % width:
        column_indices = range(column_indices[0], column_indices[0] + width)
        existing_rows = np.arange(len(table)) if visible_rows is None else visible_rows
        existing_rows = existing_rows[existing_rows >= row_indices[0]][:height]
        row_indices = np.append(existing_rows, len(table) + np.arange(height - len(existing_rows)))
    sources = {index: block[offset % width] for offset, index in enumerate(column_indices)}
    return write_cells(table, row_indices, sources, progress)


def _starts_with_header(block: list[Column], names: list[str]) -> bool:
    if len(block[0]) < 2 or len(block) > len(names):
        return False
    first_row = [normalize_column_name(column.get_cell_text(0)) for column in block]
    # A single cell may equal its column's name by coincidence, as "Yes" or "2024" can.
    is_decisive = len(block) > 1
    return is_decisive and first_row == list(map(normalize_column_name, names[: len(block)]))
