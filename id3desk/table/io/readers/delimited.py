"""Reads CSV, TSV and other delimited text."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TextIO

import clevercsv
import numpy as np
import pandas as pd

from id3desk.common.errors import InputError
from id3desk.common.limits import MAX_CELLS, validate_table_size
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.core.column import Column
from id3desk.table.io.raw.formula_escaping import unescape_column_formulas, unescape_formula
from id3desk.table.io.raw.header import HEADER_SEARCH_ROW_COUNT, find_header
from id3desk.table.io.raw.raw_table import ColumnBuilder, RawTable, build_columns
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.raw.sheet_layout import build_sheet_table
from id3desk.table.io.readers.base import InputFile, TextFile
from id3desk.table.parsing.string_arrays import get_blank_mask

DELIMITER_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "vertical bar", " ": "space"}

_DELIMITER_DIRECTIVE = re.compile(r'"?sep=([^"\w])"?[,;\t]*\s*', re.IGNORECASE)  # Excel's
_SAMPLE_CHARACTER_COUNT = 8_000
_CELLS_PER_BATCH = 1_000_000
_MAX_FIXED_WIDTH_BYTES = 64  # longer cells are read as Python strings
_PANDAS_THRESHOLD_BYTES = 200_000  # up to this size the csv module is faster

csv.field_size_limit(2**31 - 1)


def can_read(file: InputFile) -> bool:
    """Any text is delimited text, if only with one column."""
    return True


def read_raw_table(
    file: InputFile, options: ReadOptions, progress: ProgressCallback, max_rows: int | None
) -> RawTable:
    """Detect the delimiter and the header, read the cells and exclude the non-data rows."""
    options = replace(options, encoding=file.text.encoding)
    return _DelimitedParser(file.text, options).parse_table(progress, max_rows)


class _DelimitedParser:
    def __init__(self, file: TextFile, options: ReadOptions) -> None:
        directive = _DELIMITER_DIRECTIVE.fullmatch(file.open().readline(200))
        self._file = file
        self._skip_line_count = 1 if directive else 0  # grows to include the header, once found
        self._delimiter = options.delimiter or (
            directive[1] if directive else _detect_delimiter(file.open())
        )
        self._options = replace(options, delimiter=self._delimiter)

    def parse_table(self, progress: ProgressCallback, max_rows: int | None) -> RawTable:
        first_rows, line_offsets, filled_count = list[list[str]](), [self._skip_line_count], 0
        for row, end_line_number in self._iterate_records():
            validate_table_size(len(first_rows), len(row) - 1)
            first_rows.append(row)
            line_offsets.append(end_line_number)
            filled_count += any(row)
            if filled_count >= HEADER_SEARCH_ROW_COUNT + (self._options.header_row or 0):
                break
        header = find_header(first_rows, self._options)
        self._skip_line_count = line_offsets[header.data_offset]
        column_count = max(
            map(len, first_rows[max((header.row_number or header.data_offset) - 1, 0) :])
        )
        columns = None
        if max_rows is None and len(self._file.data) > _PANDAS_THRESHOLD_BYTES:
            sample_rows = first_rows[header.data_offset :]
            columns = self._parse_with_pandas(sample_rows, column_count, progress)
        if columns is None:
            rows = (row for row, _ in self._iterate_records(progress))
            columns = build_columns(islice(rows, max_rows), column_count)
        columns = [unescape_column_formulas(column) for column in columns]
        raw_table = build_sheet_table(header, columns, self._options)
        if raw_table.header_names:
            raw_table.header_names = list(map(unescape_formula, raw_table.header_names))
        self._validate_row_lengths(raw_table)
        return raw_table

    def _validate_row_lengths(self, raw_table: RawTable) -> None:
        """Raise InputError for the first data row that has more cells than the header."""
        if raw_table.header_names is None:
            return
        name_count = len(raw_table.header_names)
        has_extra_cell = np.zeros(len(raw_table.row_mask), bool)
        for column in raw_table.columns[name_count:]:
            has_extra_cell |= raw_table.row_mask & ~get_blank_mask(column.raw_values)[column.codes]
        if not has_extra_cell.any():
            return
        records, line_number = self._iterate_records(), self._skip_line_count + 1
        for _, end_line_number in islice(records, int(has_extra_cell.argmax())):
            line_number = end_line_number + 1
        cells, _ = next(records)
        delimiter_name = DELIMITER_NAMES.get(self._delimiter, f"“{self._delimiter}”")
        raise InputError(
            f"There are {len(cells)} cells in line {line_number:,}, but only {name_count} column "
            f"names. If a value there contains a {delimiter_name}, put it in double quotes; "
            "or choose another separator or header row."
        )

    def _iterate_records(
        self, progress: ProgressCallback = ignore_progress
    ) -> Iterator[tuple[list[str], int]]:
        """Yield each row and the 1-based number of its last line."""
        line_offset = end_line_number = self._skip_line_count
        stream = self._file.open(line_offset)
        is_exhausted = False

        def iterate_lines() -> Iterator[str]:
            nonlocal is_exhausted
            yield from stream
            is_exhausted = True

        reader = csv.reader(iterate_lines(), delimiter=self._delimiter, skipinitialspace=True)
        for row_index, row in enumerate(reader):
            if is_exhausted:
                raise InputError(
                    f"A double quote in line {end_line_number + 1:,} is never closed. "
                    "Remove or close it."
                )
            if row_index % 1024 == 0:
                progress(self._file.get_read_fraction(stream))
            end_line_number = line_offset + reader.line_num
            yield row, end_line_number

    def _parse_with_pandas(
        self, sample_rows: list[list[str]], column_count: int, progress: ProgressCallback
    ) -> list[Column] | None:
        """Parse without creating a Python string per cell. Returns None for irregular rows."""
        data = self._file.data
        if len(data) > MAX_CELLS and b'"' not in data and b"\0" not in data:
            # Each line is a row, so the size is known before parsing.
            validate_table_size(data.count(b"\n") - self._skip_line_count, column_count)
        byte_widths = [0] * (column_count + 1)  # a sentinel column detects an extra cell
        for row in sample_rows:
            for index, cell in enumerate(row):
                byte_widths[index] = max(byte_widths[index], len(cell.encode()))
        dtypes = {
            index: f"S{(width * 3 // 2 + 15) // 8 * 8}"
            if width < _MAX_FIXED_WIDTH_BYTES
            else "object"
            for index, width in enumerate(byte_widths)
        }
        try:
            columns = self._read_columns(dtypes, set(dtypes), progress)
            if truncated_indices := set(dtypes) - set(columns):
                dtypes.update(dict.fromkeys(truncated_indices, "object"))
                columns |= self._read_columns(dtypes, truncated_indices, progress)
        except pd.errors.ParserError, pd.errors.EmptyDataError:
            return None
        if (columns[column_count].raw_values != "").any():
            return None
        return [columns[index] for index in range(column_count)]

    def _read_columns(
        self, dtypes: dict[int, str], column_indices: set[int], progress: ProgressCallback
    ) -> dict[int, Column]:
        """Return the columns at `column_indices`, except those that their dtype would truncate."""
        stream = self._file.open(self._skip_line_count)
        builders = {index: ColumnBuilder() for index in column_indices}
        row_count = 0
        with pd.read_csv(
            stream,
            sep=self._delimiter,
            names=list(dtypes),
            header=None,
            dtype=dtypes,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=min(max(_CELLS_PER_BATCH // len(dtypes), 2_000), 65_536),
        ) as chunks:
            for chunk in chunks:
                if not isinstance(chunk.index, pd.RangeIndex):
                    raise pd.errors.ParserError  # pandas took extra cells for row labels
                row_count += len(chunk)
                validate_table_size(row_count, len(dtypes) - 1)
                for index, (_, series) in enumerate(chunk.items()):
                    if index not in builders:
                        continue
                    cells = np.ascontiguousarray(series.to_numpy())
                    width = cells.itemsize
                    if cells.dtype != object and cells.view(np.uint8)[width - 1 :: width].any():
                        del builders[index]
                    else:
                        builders[index].append_cells(cells)
                progress(self._file.get_read_fraction(stream))
        return {index: builder.build_column() for index, builder in builders.items()}


def _detect_delimiter(stream: TextIO) -> str:
    lines: list[str] = []
    character_count = 0
    for line in stream:
        if line.strip():
            lines.append(line[:_SAMPLE_CHARACTER_COUNT].rstrip("\n"))
            character_count += len(lines[-1])
        if character_count > _SAMPLE_CHARACTER_COUNT and len(lines) >= 8:
            break
    sample = "\n".join(lines)
    candidates = [delimiter for delimiter in ",;\t|" if delimiter in sample]
    if candidates == [","] and "," not in lines[0] and all(map(_is_single_number, lines[1:])):
        return ";"  # one column, with decimal commas
    if len(candidates) > 1:
        dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
        if dialect and dialect.delimiter:
            return str(dialect.delimiter)
    if candidates:
        return max(candidates, key=lambda delimiter: sum(delimiter in line for line in lines))
    rows = [line.split() for line in lines]
    is_rectangular = len({len(row) for row in rows}) == 1 and len(rows[0]) > 2
    if is_rectangular and (len(rows) > 4 or any(map(_is_single_number, rows[-1]))):
        return " "
    return ","


def _is_single_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+(,\d+)?", text.strip()))
