"""Reads one sheet of an xlsx, xls or ods workbook."""

import datetime
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from zipfile import ZipFile

import numpy as np
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from id3desk.common.errors import Cancelled, InputError
from id3desk.common.formatting import format_count
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.table.io.raw.header import HEADER_SEARCH_ROW_COUNT, find_header
from id3desk.table.io.raw.raw_table import RawTable, build_columns
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.raw.sheet_layout import build_sheet_table
from id3desk.table.io.readers.base import InputFile, describe_default_sheet, find_sheet_name
from id3desk.table.io.readers.sheet_extents import (
    CellRange,
    CellSet,
    SheetExtent,
    measure_sheets,
    remove_stray_cells,
    validate_uncompressed_size,
)
from id3desk.table.io.readers.sheet_formats import read_sheet_formats
from id3desk.table.parsing.numbers import format_localized_number, format_percent_cell

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


def can_read(file: InputFile) -> bool:
    return file.data.startswith((ZIP_SIGNATURE, XLS_SIGNATURE))


def read_raw_table(
    file: InputFile, options: ReadOptions, progress: ProgressCallback, max_rows: int | None
) -> RawTable:
    """Read `options.sheet`, or else the first visible sheet that is not a cover or a legend."""
    with _translate_library_errors():
        sheet, sheet_names, extent = _open_sheet(
            file.data, options.sheet, scale_progress(progress, 0, 0.2)
        )
        formats = read_sheet_formats(
            file.data, sheet.name, extent, scale_progress(progress, 0.2, 0.3)
        )
    formatter = _CellFormatter(formats.percent_cells, sheet.height, options.decimal or ".")
    rows = _iterate_rows(
        sheet, extent.merged_ranges or [], formatter, scale_progress(progress, 0.3, 1)
    )
    first_rows: list[list[str]] = []
    filled_count = 0
    for row in rows:
        first_rows.append(row if any(row) else [])
        filled_count += any(row)
        if filled_count >= HEADER_SEARCH_ROW_COUNT + (options.header_row or 0):
            break
    header = find_header(first_rows, options)
    data_rows = islice(chain(first_rows[header.data_offset :], rows), max_rows)
    columns = build_columns(data_rows, max(map(len, first_rows)))
    if percent_texts := frozenset(formatter.percent_texts):
        columns = [column.replace(percent_cell_texts=percent_texts) for column in columns]
    raw_table = build_sheet_table(
        header, columns, replace(options, sheet=sheet.name), sheet_names, formats.is_1904
    )
    if options.sheet is None:
        raw_table.notes[:0] = describe_default_sheet(sheet_names, sheet.name, "sheet")
    raw_table.typed_number_texts = formatter.typed_number_texts
    raw_table.notes += extent.notes + _describe_hidden_rows(raw_table, formats.hidden_rows)
    return raw_table


def _describe_hidden_rows(raw_table: RawTable, hidden_rows: Sequence[range]) -> list[str]:
    is_hidden = np.zeros(len(raw_table.row_mask), bool)
    offset = raw_table.first_row_number - 1
    for rows in hidden_rows:
        is_hidden[max(rows.start - offset, 0) : max(rows.stop - offset, 0)] = True
    if not len(row_indices := np.flatnonzero(is_hidden & raw_table.row_mask)):
        return []
    return [
        f"The table includes {format_count(len(row_indices), 'row')} hidden or filtered out in the "
        f"sheet, from row {row_indices[0] + offset + 1:,} on. Delete any that are not cases."
    ]


def read_sheet_names(file: InputFile) -> list[str]:
    """Return the worksheet names, or [] if `file` is not a readable workbook."""
    with suppress(InputError), _translate_library_errors():
        _, sheets, _ = _open_workbook(file.data, ignore_progress)
        return [sheet.name for sheet in sheets]
    return []


@contextmanager
def _translate_library_errors() -> Iterator[None]:
    try:
        yield
    except InputError, Cancelled, KeyboardInterrupt, MemoryError:
        raise
    except BaseException as error:  # a damaged file can raise anything, including a Rust panic
        raise InputError(
            "It is not a workbook that can be read: it may be damaged, protected by a password "
            "or another kind of file. Save it again from your spreadsheet program, as .xlsx or CSV."
        ) from error


def _open_workbook(
    data: bytes, progress: ProgressCallback
) -> tuple[CalamineWorkbook, list[SheetMetadata], dict[str, SheetExtent]]:
    extents: dict[str, SheetExtent] = {}
    if data.startswith(ZIP_SIGNATURE):
        with ZipFile(io.BytesIO(data)) as archive:
            validate_uncompressed_size(archive)
            extents = measure_sheets(archive, progress)
        data = remove_stray_cells(data, extents)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return workbook, sheets, extents


def _open_sheet(
    data: bytes, requested_name: str | None, progress: ProgressCallback
) -> tuple[CalamineSheet, list[str], SheetExtent]:
    """Return the selected sheet, the names of all sheets, and the selected sheet's extent."""
    workbook, sheets, extents = _open_workbook(data, progress)
    names = [sheet.name for sheet in sheets]

    def count_cells(name: str) -> int:
        if name in extents and (extents[name].cell_count or extents[name].size_error):
            return extents[name].cell_count
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        return sheet.height * sheet.width

    if requested_name is None:
        visible_names = [
            sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible
        ]
        cell_counts = {name: count_cells(name) for name in visible_names or names}
        # A sheet that is much smaller than another is a cover or a legend.
        max_count = max(cell_counts.values())
        name = next(name for name, count in cell_counts.items() if 2 * count >= max_count)
    else:
        name = find_sheet_name(names, requested_name, "sheet")
    extent = extents.get(name, SheetExtent(cell_count=0))
    if extent.size_error:
        raise extent.size_error
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=extent.merged_ranges is None)
    validate_table_size(sheet.height - 1, sheet.width)
    if extent.merged_ranges is None:
        extent = extent._replace(merged_ranges=sheet.merged_cell_ranges)
    return sheet, names, extent


def _iterate_rows(
    sheet: CalamineSheet,
    merged_ranges: list[CellRange],
    formatter: _CellFormatter,
    progress: ProgressCallback,
) -> Iterator[list[str]]:
    """Yield each row as text, from row 1. A vertically merged cell repeats in each of its rows."""
    if sheet.start is None or sheet.end is None:
        return
    merges_by_first_row: dict[int, list[tuple[int, int]]] = {}  # column index and last row
    for (first_row, column_index), (last_row, _) in merged_ranges:
        if last_row > first_row:
            merges_by_first_row.setdefault(first_row, []).append((column_index, last_row))
    active_merges: dict[int, tuple[str, int]] = {}  # text and last row, by column index
    for row_index, cells in enumerate(sheet.iter_rows()):
        if row_index % 256 == 0:
            progress(row_index / (sheet.end[0] + 1))
        column_offset = sheet.end[1] + 1 - len(cells)
        row = formatter.format_row(cells, row_index, column_offset)
        if active_merges:
            active_merges = {
                index: merge for index, merge in active_merges.items() if merge[1] >= row_index
            }
            for column_index, (text, _) in active_merges.items():
                row[column_index - column_offset] = text
        for column_index, last_row in merges_by_first_row.get(row_index, ()):
            if 0 <= column_index - column_offset < len(row):
                active_merges[column_index] = (row[column_index - column_offset], last_row)
        yield row


class _CellFormatter:
    """Converts typed cells to text, and records the texts whose origin matters later."""

    def __init__(self, percent_cells: CellSet, row_count: int, decimal: str) -> None:
        self.percent_texts: set[str] = set()
        self.typed_number_texts: set[str] = set()
        self._percent_cells = percent_cells
        self._decimal = decimal
        cell_counts = Counter(chain.from_iterable(percent_cells.values()))
        self._percent_columns = {
            index for index, count in cell_counts.items() if 2 * count >= row_count - 1
        }

    def format_row(self, cells: Sequence[object], row_index: int, column_offset: int) -> list[str]:
        if self._percent_cells:
            cells = self._format_percentages(list(cells), row_index, column_offset)
        return [cell if type(cell) is str else self._format_cell(cell) for cell in cells]

    def _format_percentages(
        self, cells: list[object], row_index: int, column_offset: int
    ) -> list[object]:
        formatted_columns = set(self._percent_cells.get(row_index, ()))
        for column_index in formatted_columns | self._percent_columns:
            index = column_index - column_offset
            cell = cells[index] if 0 <= index < len(cells) else None
            if isinstance(cell, bool) or not isinstance(cell, (float, int)):
                continue
            # A fraction among percentages has only lost its format.
            if column_index in formatted_columns or abs(cell) <= 1:
                cells[index] = text = format_percent_cell(cell, self._decimal)
                self.percent_texts.add(text)
                if text[-5:-4] == ".":
                    self.typed_number_texts.add(text)
        return cells

    def _format_cell(self, cell: object) -> str:
        if not isinstance(cell, float):
            return _format_non_float_cell(cell)
        text = format_localized_number(cell, self._decimal)
        if text[-4:-3] == ".":
            self.typed_number_texts.add(text)
        return text


def _format_non_float_cell(cell: object) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.datetime):
        nearest_second = cell + datetime.timedelta(milliseconds=500 * (cell.year < 9999))
        return nearest_second.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(cell)
