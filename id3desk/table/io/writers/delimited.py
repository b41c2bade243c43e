"""Writes a table as CSV or tab-separated text."""

import re
from collections.abc import Iterator, Sequence
from typing import TextIO

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.io.raw.formula_escaping import escape_formula
from id3desk.table.io.writers.row_batches import iterate_row_batches
from id3desk.table.parsing.numbers import parse_numbers
from id3desk.table.parsing.parse_options import STRING_DTYPE

_CSV_QUOTING_PATTERN = re.compile(r'^ |[",;\t|\r\n]')
_QUOTING_PATTERNS = {
    # With tabs, a comma needs no quotes, and some programs would paste the quotes literally.
    "\t": re.compile(r'^[ "]|[\t\r\n]'),
    ";": re.compile(r'^ |[";\t|\r\n]'),
}
_DECIMAL_MARK_SWAP = str.maketrans(".,", ",.")
# Matches NUL-separated values if any of them may need quoting or formula escaping.
_ESCAPING_PATTERN = re.compile(r"""[",;\t|\r\n]|\0(?:[\s'=+@]|-(?![\d.]+\0))""")


def write_parsed_csv(table: Table, stream: TextIO) -> None:
    """Write the parsed values, in canonical notation, to `stream` as CSV."""
    stream.write(",".join(_quote_field(escape_formula(name)) for name in table.names) + "\n")
    for rows in iterate_row_batches(table.columns, None, _format_parsed_values, ignore_progress):
        stream.write(_join_rows(rows, ",", "\n"))


def iterate_delimited_text(
    columns: Sequence[Column],
    delimiter: str,
    row_indices: IntArray | None = None,
    include_header: bool = True,
    progress: ProgressCallback = ignore_progress,
    decimal: str | None = None,
) -> Iterator[str]:
    """Yield the raw values of `row_indices` (None: all rows) in chunks of complete lines.

    If `decimal` is given, number columns with the other decimal mark are converted to it.
    """
    quoting_pattern = _QUOTING_PATTERNS.get(delimiter) or re.compile(
        f"{_CSV_QUOTING_PATTERN.pattern}|{re.escape(delimiter)}"
    )

    def format_raw_values(column: Column, value_indices: IntArray) -> list[str]:
        texts: list[str] = column.raw_values[value_indices].tolist()
        if decimal and column.column_type == "number" and column.parse_options.decimal != decimal:
            texts = _convert_decimal_marks(texts, column.numbers[value_indices], decimal)
        joined_texts = "\0" + "\0".join(texts) + "\0"
        if delimiter not in joined_texts and not _ESCAPING_PATTERN.search(joined_texts):
            return texts
        number_flags = [False] * len(texts)
        if column.column_type == "number":
            number_flags = np.isfinite(column.numbers[value_indices]).tolist()
        return [
            _quote_field(text if is_number else escape_formula(text), quoting_pattern)
            for text, is_number in zip(texts, number_flags, strict=True)
        ]

    if include_header:
        names = [_quote_field(escape_formula(column.name), quoting_pattern) for column in columns]
        yield delimiter.join(names) + "\r\n"
    for rows in iterate_row_batches(columns, row_indices, format_raw_values, progress):
        yield _join_rows(rows, delimiter, "\r\n")


def _convert_decimal_marks(texts: list[str], numbers: FloatArray, decimal: str) -> list[str]:
    """Exchange points and commas in each text whose number stays the same under `decimal`."""
    swapped_texts = [text.translate(_DECIMAL_MARK_SWAP) for text in texts]
    is_same = parse_numbers(np.array(swapped_texts, STRING_DTYPE), decimal) == numbers
    return [
        swapped_text if is_convertible else text
        for text, swapped_text, is_convertible in zip(
            texts, swapped_texts, is_same.tolist(), strict=True
        )
    ]


def _join_rows(rows: Iterator[tuple[str, ...]], delimiter: str, line_terminator: str) -> str:
    return line_terminator.join(map(delimiter.join, rows)) + line_terminator


def _quote_field(text: str, quoting_pattern: re.Pattern[str] = _CSV_QUOTING_PATTERN) -> str:
    return '"' + text.replace('"', '""') + '"' if quoting_pattern.search(text) else text


def _format_parsed_values(column: Column, value_indices: IntArray) -> list[str]:
    texts = column.format_parsed_values(value_indices)
    return texts if column.is_ordered else [_quote_field(escape_formula(text)) for text in texts]
