"""Reads a table from a file or from text, with the reader that its content selects."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from id3desk.common.errors import InputError
from id3desk.common.limits import MAX_CELLS
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.common.storage import PathLike, open_for_reading
from id3desk.table.core.column import Column
from id3desk.table.core.identifiers import SAMPLE_SIZE
from id3desk.table.core.table import Table
from id3desk.table.io.raw.conversion import convert_raw_table
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.readers import sqlite, workbook
from id3desk.table.io.readers.base import InputFile, TableReader
from id3desk.table.io.readers.delimited import DELIMITER_NAMES
from id3desk.table.io.readers.sheet_extents import MAX_UNCOMPRESSED_BYTES
from id3desk.table.io.registry import READERS
from id3desk.table.parsing.string_arrays import strings_to_list, take_strings

# Imported with this module, so that opening the first file imports no library.
_READER_MODULES = {entry: cast(TableReader, import_module(entry.module_name)) for entry in READERS}


class ReadResult(NamedTuple):
    table: Table
    options: ReadOptions  # with the detected sheet, header row, delimiter and encoding filled in
    sheet_names: list[str]  # empty unless the file is a workbook or a database


def read_table(
    path: PathLike, *, progress: ProgressCallback = ignore_progress, **options: Any
) -> Table:
    """Read a text, workbook, SPSS, Stata, SAS, SQLite or ARFF file, or raise InputError.

    `options` are the fields of `ReadOptions`. `header_row` is 1-based; 0 means no header.
    """
    return read_file(path, ReadOptions(**options), progress).table


def read_text(text: str, *, progress: ProgressCallback = ignore_progress, **options: Any) -> Table:
    """Read a table from `text`, such as the clipboard's. `options` are as for `read_table`."""
    read_options = ReadOptions(**options)
    if read_options.delimiter is None and "\t" in text.lstrip("\r\n").partition("\n")[0]:
        read_options = replace(read_options, delimiter="\t")
    with _add_source_to_errors("The pasted text"):
        file = InputFile(text.encode(errors="replace"), "utf-8")
        return _read_input_file(file, read_options, progress).table


def read_file(
    path: PathLike,
    options: ReadOptions,
    progress: ProgressCallback = ignore_progress,
    max_rows: int | None = None,
) -> ReadResult:
    """Like `read_table`, but also return the detected options. `max_rows` limits a preview."""
    with open_for_reading(path) as stream:
        is_too_large = Path(path).stat().st_size > MAX_UNCOMPRESSED_BYTES
        data = b"" if is_too_large else stream.read()
    with _add_source_to_errors(f"“{Path(path).name}”"):
        if is_too_large:
            raise InputError(f"It is larger than the limit of {MAX_CELLS:,} cells allows for.")
        file = InputFile(data, options.encoding, Path(path))
        result = _read_input_file(file, options, progress, max_rows)
        result = _split_single_column(result, options)
    encoding = result.options.encoding
    if options.encoding or not encoding or encoding.lower().startswith("utf") or data.isascii():
        return result
    note = f"The text was read as {encoding}. If letters look wrong, choose another encoding."
    return result._replace(table=_prepend_note(result.table, note))


def list_sheet_names(path: PathLike) -> list[str]:
    """Return the sheet or table names of a file, even if `read_file` rejects it; otherwise []."""
    with open_for_reading(path) as stream:
        file = InputFile(stream.read(len(sqlite.SIGNATURE)), None, Path(path))
        if sqlite.can_read(file):
            return sqlite.read_table_names(file)
        if workbook.can_read(file):
            return workbook.read_sheet_names(InputFile(file.data + stream.read(), None))
    return []


def _read_input_file(
    file: InputFile, options: ReadOptions, progress: ProgressCallback, max_rows: int | None = None
) -> ReadResult:
    fallback, *candidates = READERS
    entry = next(
        entry for entry in (*candidates, fallback) if _READER_MODULES[entry].can_read(file)
    )
    raw_table = _READER_MODULES[entry].read_raw_table(
        file, options, scale_progress(progress, 0, entry.progress_fraction), max_rows
    )
    if not raw_table.row_mask.any():
        raise InputError("It has column names but no rows. Add rows under the names.")
    table = convert_raw_table(raw_table, scale_progress(progress, entry.progress_fraction, 1))
    table = _record_source_format(table, raw_table.options, file.path)
    return ReadResult(table, raw_table.options, raw_table.sheet_names)


def _record_source_format(table: Table, options: ReadOptions, path: Path | None) -> Table:
    """Set the delimiter and the decimal mark that CSV output of `table` will use."""
    mark_counts = Counter(
        column.parse_options.decimal
        for column in table.columns
        if column.column_type == "number" and _has_decimal_mark(column)
    )
    conventional_mark: Literal[".", ","] = "," if options.delimiter == ";" else "."
    decimal = options.decimal or max(
        (conventional_mark, *mark_counts), key=lambda mark: mark_counts[mark]
    )
    delimiter = options.delimiter or ","
    # A spreadsheet does not split a .csv file at tabs or spaces.
    if delimiter.isspace() and not (path and path.suffix.lower() == ".csv" and delimiter == "\t"):
        delimiter = ";" if decimal == "," else ","
    return replace(table, delimiter=delimiter, decimal=decimal)


def _has_decimal_mark(column: Column) -> bool:
    is_number = np.isfinite(column.numbers[:SAMPLE_SIZE])
    text = "".join(column.raw_values[:SAMPLE_SIZE][is_number].tolist())
    return "." in text or "," in text


@contextmanager
def _add_source_to_errors(source_name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name} could not be opened. {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"{source_name} could not be opened. It is not text in the encoding that was tried "
            f"({getattr(error, 'encoding', error)}). Choose another encoding."
        ) from error


def _split_single_column(result: ReadResult, options: ReadOptions) -> ReadResult:
    """A spreadsheet that opens a CSV with the wrong delimiter saves each line as a single cell."""
    column = result.table.columns[0]
    candidates = [delimiter for delimiter in ",;\t" if delimiter in column.name]
    if len(result.table.columns) > 1 or options.delimiter or not candidates:
        return result
    delimiter = max(candidates, key=column.name.count)
    lines = [column.name, *strings_to_list(take_strings(column.raw_values, column.codes))]
    delimiter_counts = {re.sub(r'"[^"]*"', "", line).count(delimiter) for line in lines[:100]}
    if len(delimiter_counts) > 1 or len(lines) < 3:
        return result
    file = InputFile("\n".join(lines).encode(), "utf-8")
    split_options = replace(options, delimiter=delimiter, header_row=None)
    table = _read_input_file(file, split_options, ignore_progress).table
    note = f"Each row stood in a single cell, and was split at every {DELIMITER_NAMES[delimiter]}."
    return result._replace(table=_prepend_note(table, note))


def _prepend_note(table: Table, note: str) -> Table:
    return replace(table, notes=(note, *table.notes))
