"""Writes a table as an Excel workbook."""

import io
import re
from collections.abc import Sequence
from functools import partial
from itertools import chain
from math import isnan
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.table.core.column import Column, format_value
from id3desk.table.core.number_format import find_currencies, infer_number_format
from id3desk.table.core.table import Table
from id3desk.table.io.writers.row_batches import CELLS_PER_BATCH, iterate_row_batches
from id3desk.table.parsing.dates import SECONDS_PER_DAY
from id3desk.table.parsing.numbers import format_exact_number, parse_numbers
from id3desk.table.parsing.string_arrays import iterate_slices

MAX_EXCEL_ROWS = 1_048_576
MAX_EXCEL_CELL_LENGTH = 32_767
_UNIX_EPOCH_SERIAL = 25_569  # Excel's serial number of 1970-01-01
_MIN_VALID_SERIAL = 61  # earlier serial numbers are shifted by Excel's 29 February 1900
_PLAIN_DECIMAL_TEMPLATE = r"-?(?:0|[1-9]\d{0,14})(?:[%s]\d+)?"


class ExactFloat(float):
    """A float that formats without loss: XlsxWriter writes 16 digits, and some floats need 17."""

    def __format__(self, format_spec: str) -> str:
        return format_exact_number(self)


def _can_store_as_values(column: Column, normalize_values: bool) -> bool:
    """Whether Excel numbers or dates lose nothing, such as the signs of 45% or +4915112345678.

    It is decided for the whole column, since Excel would sum a mixed column only in part.
    """
    if not column.is_ordered:
        return False
    normalize_values |= column.is_type_fixed
    if normalize_values and column.column_type == "date":
        return True
    decimal = column.parse_options.decimal
    is_plain_decimal = re.compile(_PLAIN_DECIMAL_TEMPLATE % decimal).fullmatch
    indices = np.flatnonzero((column.value_counts > 0) & ~np.isnan(column.numbers))
    for chunk in iterate_slices(len(indices)):
        texts = np.strings.strip(column.raw_values[indices[chunk]]).tolist()
        for text, value in zip(texts, column.numbers[indices[chunk]].tolist(), strict=True):
            canonical = format_value(value, column.column_type)
            is_canonical = text in (canonical, canonical.replace(".", decimal))
            if not is_canonical and not (normalize_values and is_plain_decimal(text)):
                return False
    return True


def _find_excel_number_format(column: Column) -> str | None:
    """Return a format code with the currency or percent sign of a fixed-type number column."""
    if column.column_type != "number" or not column.is_type_fixed:
        return None
    is_used = (column.value_counts > 0) & ~np.isnan(column.numbers)
    texts = column.raw_values[is_used]
    if np.isnan(parse_numbers(texts, column.parse_options.decimal)).any():
        return None  # bounds or durations
    if len(find_currencies(texts[:CELLS_PER_BATCH].tolist())) > 1:
        return None
    number_format = infer_number_format(column)
    digits = f"#,##0.{'0' * number_format.decimals}".removesuffix(".")
    prefix, suffix = (text and f'"{text}"' for text in (number_format.prefix, number_format.suffix))
    return f"{prefix}{digits}{suffix}{column.parse_options.unit}"


def _format_excel_values(
    value_columns: set[Column],
    percent_columns: set[Column],
    column: Column,
    value_indices: IntArray,
) -> Sequence[str | float]:
    """Return Excel numbers or date serials for `value_columns`, and text for all else."""
    texts: list[str] = column.raw_values[value_indices].tolist()
    if max(map(len, texts), default=0) > MAX_EXCEL_CELL_LENGTH:
        raise InputError(
            f"A cell of “{column.name}” is longer than Excel’s limit of "
            f"{MAX_EXCEL_CELL_LENGTH:,} characters. Save the table as CSV instead."
        )
    if column not in value_columns:
        return texts
    values = column.numbers[value_indices]
    value_type: type[float] = ExactFloat
    if column.column_type == "date":
        values, value_type = values / SECONDS_PER_DAY + _UNIX_EPOCH_SERIAL, float
        values[values < _MIN_VALID_SERIAL] = np.nan
    elif column in percent_columns:
        values, value_type = values / 100, float
    return [
        text if isnan(value) else value_type(value)
        for text, value in zip(texts, values.tolist(), strict=True)
    ]


def write_workbook(
    table: Table, file: BinaryIO, progress: ProgressCallback, normalize_values: bool
) -> None:
    import xlsxwriter  # slow to import, and seldom needed

    if len(table) >= MAX_EXCEL_ROWS:
        raise InputError(
            f"Excel holds at most {MAX_EXCEL_ROWS - 1:,} rows under a header, and this table has "
            f"{len(table):,}. Save it as CSV instead."
        )
    # After a write error XlsxWriter leaves its ZipFile open, to fail again when it is collected.
    buffer = io.BytesIO()
    # A private directory, so that a cancelled save leaves no rows in the shared one.
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        options = {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
        workbook = xlsxwriter.Workbook(buffer, options)
        sheet = workbook.add_worksheet("Table")
        try:
            _write_sheet(table, workbook, sheet, scale_progress(progress, 0, 0.8), normalize_values)
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
        finally:
            sheet.row_data_fh.close()
    file.write(buffer.getbuffer())


def _write_sheet(
    table: Table, workbook: Any, sheet: Any, progress: ProgressCallback, normalize_values: bool
) -> None:
    header_format = workbook.add_format({"bold": True})
    date_format = workbook.add_format({"num_format": "yyyy-mm-dd"})
    datetime_format = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    value_columns = {
        column for column in table.columns if _can_store_as_values(column, normalize_values)
    }
    percent_columns, column_formats = set(), []
    for index, column in enumerate(table.columns):
        cell_format, min_width = None, 12
        if column.column_type == "date":
            has_times = (column.numbers[column.value_counts > 0] % SECONDS_PER_DAY > 0).any()
            cell_format, min_width = (datetime_format, 20) if has_times else (date_format, 12)
        elif not (normalize_values or column in value_columns) and (
            format_code := _find_excel_number_format(column)
        ):
            cell_format = workbook.add_format({"num_format": format_code})
            value_columns.add(column)
            if column.parse_options.unit:
                percent_columns.add(column)
        column_formats.append(cell_format)
        sheet.set_column(index, index, min(max(len(column.name) + 2, min_width), 40))
        sheet.write_string(0, index, column.name, header_format)
    sheet.freeze_panes(1, 0)
    batches = iterate_row_batches(
        table.columns, None, partial(_format_excel_values, value_columns, percent_columns), progress
    )
    for row_index, row in enumerate(chain.from_iterable(batches), 1):
        for column_index, cell in enumerate(row):
            if not isinstance(cell, str):
                sheet.write_number(row_index, column_index, cell, column_formats[column_index])
            elif cell:
                sheet.write_string(row_index, column_index, cell)
