"""Reduces the cells of a sheet, from a workbook or from delimited text, to its cases."""

from dataclasses import replace

import numpy as np

from id3desk.common.formatting import format_count
from id3desk.table.core.column import Column
from id3desk.table.io.raw.footer import exclude_footer_rows
from id3desk.table.io.raw.header import Header
from id3desk.table.io.raw.raw_table import RawTable
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.raw.repeated_headers import exclude_repeated_headers
from id3desk.table.io.raw.spreadsheet_dates import repair_spreadsheet_dates
from id3desk.table.io.raw.subtotals import find_subtotal_rows
from id3desk.table.io.raw.tick_boxes import recode_tick_boxes
from id3desk.table.parsing.string_arrays import get_blank_mask


def build_sheet_table(
    header: Header,
    columns: list[Column],
    options: ReadOptions,
    sheet_names: list[str] | None = None,
    is_1904: bool = False,
) -> RawTable:
    """Return `columns`, the cells under `header`, with `row_mask` set to the data rows."""
    band, columns = header.band, columns.copy()
    for index, label in enumerate(band.labels[: len(columns)] if band else ()):
        if label:
            columns[index] = columns[index].replace(label=label)
    raw_table = RawTable(
        header_names=band.names if band else None,
        columns=columns,
        options=replace(options, header_row=header.row_number),
        first_row_number=header.data_offset + 1,
        notes=header.notes.copy(),
        sheet_names=sheet_names or [],
    )
    _exclude_non_data_rows(raw_table, band.rows if band else [])
    if band and len(band.rows) > 1:
        recode_tick_boxes(raw_table)
    repair_spreadsheet_dates(raw_table, is_1904)
    return raw_table


def _exclude_non_data_rows(raw_table: RawTable, header_rows: list[list[str]]) -> None:
    notes = raw_table.notes
    filled_counts = np.zeros(len(raw_table.row_mask), np.int16)
    for column in raw_table.columns:
        is_blank = get_blank_mask(column.raw_values)
        filled_counts += ~is_blank[column.codes] if is_blank.any() else 1
    raw_table.row_mask = row_mask = filled_counts > 0
    if row_mask.any():
        interior_mask = row_mask[row_mask.argmax() : -row_mask[::-1].argmax() - 1]
        if empty_count := int(np.count_nonzero(~interior_mask)):
            notes.append(f"Left out {format_count(empty_count, 'empty row')}.")
    if raw_table.options.keep_footer or filled_counts.max(initial=0) < 2:
        return
    if header_rows:
        exclude_repeated_headers(raw_table, header_rows)
    if not row_mask.any():
        return
    subtotal_rows = find_subtotal_rows(raw_table.columns, row_mask)
    footer_notes = exclude_footer_rows(raw_table, filled_counts, subtotal_rows)
    if subtotal_rows := [row_index for row_index in subtotal_rows if row_mask[row_index]]:
        row_mask[subtotal_rows] = False
        row_number = subtotal_rows[0] + raw_table.first_row_number
        notes.append(
            f"Left out {format_count(len(subtotal_rows), 'subtotal')}, from row {row_number:,} on."
        )
    notes += footer_notes
