"""Detects the header among the first rows of a file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from id3desk.common.errors import InputError
from id3desk.common.formatting import format_count
from id3desk.common.quoting import quote_text
from id3desk.table.io.raw.header_band import HeaderBand, find_band, find_grouped_band
from id3desk.table.io.raw.read_options import NO_HEADER, ReadOptions
from id3desk.table.io.raw.row_classifier import RowClassifier

HEADER_SEARCH_ROW_COUNT = 120  # non-empty rows


class Header(NamedTuple):
    row_number: int  # of the band's first row, 1-based; or NO_HEADER
    band: HeaderBand | None
    data_offset: int  # the number of rows before the first data row
    notes: list[str]


def find_header(first_rows: Sequence[Sequence[str]], options: ReadOptions) -> Header:
    """Return the header that starts at `options.header_row`, or detect it if that is None.

    Raises InputError if `first_rows` or the requested row is empty.
    """
    row_indices = [index for index, row in enumerate(first_rows) if any(map(str.strip, row))]
    if not row_indices:
        raise InputError("It is empty. Choose one that holds a table.")
    if (header_row := options.header_row) == NO_HEADER:
        return Header(NO_HEADER, None, 0, [])
    if header_row is not None:
        if header_row > len(first_rows):
            raise InputError(f"It has no row {header_row:,} to take the column names from.")
        if header_row - 1 not in row_indices:
            raise InputError(f"Row {header_row:,} is empty. Choose the row with the column names.")
    classifier = RowClassifier(first_rows, row_indices)
    rows = [first_rows[index] for index in row_indices]
    start = (
        _find_start(classifier, rows) if header_row is None else row_indices.index(header_row - 1)
    )
    band = find_band(classifier, rows, start)
    notes = []
    if header_row is None:
        if start:
            title = next(cell for cell in rows[0] if cell.strip())
            notes.append(
                f"Left out {format_count(start, 'line')} above the table, "
                f"starting with {quote_text(title)}."
            )
        if not band.has_groups and classifier.is_data(start):
            notes.append("The first row looks like data, so the columns were given numbered names.")
            return Header(NO_HEADER, None, row_indices[start], notes)
    if options.keep_footer and header_row is not None:
        band = HeaderBand(rows[start])
    notes += band.describe_rows([index + 1 for index in row_indices[start:]])
    data_offset = row_indices[start + len(band.rows) - 1] + 1
    return Header(row_indices[start] + 1, band, data_offset, notes)


def _find_start(classifier: RowClassifier, rows: Sequence[Sequence[str]]) -> int:
    """Return the index in `rows` of the first row after the preamble."""
    start = 0
    while classifier.is_preamble(start) and not find_grouped_band(classifier, rows, start):
        start += 1
    return start


def is_generated_name(name: str) -> bool:
    """Whether `make_unique_names` could have generated `name` for an unnamed column."""
    return bool(re.fullmatch(r"Column \d+( \(\d+\))?", name))


def make_unique_names(names: Sequence[str]) -> list[str]:
    """Normalize whitespace, and replace each empty or duplicate name with a unique one."""
    normalized_names = [" ".join(name.replace("\ufeff", "").split()) for name in names]
    reserved_names, unique_names = set(normalized_names), dict[str, None]()
    last_suffixes: dict[str, int] = {}
    for column_number, name in enumerate(normalized_names, 1):
        if not name or name in unique_names:
            stem = name = name or f"Column {column_number}"
            while name in reserved_names:
                last_suffixes[stem] = last_suffixes.get(stem, 1) + 1
                name = f"{stem} ({last_suffixes[stem]})"
            reserved_names.add(name)
        unique_names[name] = None
    return list(unique_names)
