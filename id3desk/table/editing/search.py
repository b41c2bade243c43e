"""Find, replace and row filtering."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.cells import write_cells
from id3desk.table.parsing.categories import is_case_sensitive
from id3desk.table.parsing.parse_options import StringArray
from id3desk.table.parsing.string_arrays import iterate_slices, map_strings, take_strings

type CellMatches = dict[int, IntArray]  # ascending, non-empty row indices by column index

MISSING_QUERY = "(blank)"

_TEXTS_PER_BATCH = 8_192
_COMPARISON_PATTERN = re.compile(r"(<=|>=|<>|!=|[<>=≤≥≠])\s*(.+)", re.DOTALL)
_COMPARISON_OPERATORS = {
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
    **dict.fromkeys(("<=", "≤"), operator.le),
    **dict.fromkeys((">=", "≥"), operator.ge),
}


@dataclass(frozen=True)
class SearchQuery:
    text: str  # literal, not a regex
    match_whole_cell: bool = False
    match_case: bool = False
    column_name: str | None = None  # None searches every column

    @property
    def pattern(self) -> re.Pattern[str]:
        flags = re.NOFLAG if self.match_case else re.IGNORECASE
        if self.match_whole_cell:
            return re.compile(rf"\A\s*{re.escape(self.text.strip())}\s*\Z", flags)
        return re.compile(re.escape(self.text), flags)


def find_cells(
    table: Table,
    query: SearchQuery,
    row_indices: IntArray | None = None,
    progress: ProgressCallback = ignore_progress,
) -> CellMatches:
    """Return the cells that match `query`, among `row_indices` if given."""
    matches = {}
    for column_index, column_progress in _iterate_columns(table, query.column_name, progress):
        column = table.columns[column_index]
        value_mask = _match_texts(column.raw_values, query, column_progress)
        if row_indices is None:
            matching_rows = column.find_rows(value_mask)
        else:
            matching_rows = row_indices[value_mask[column.codes[row_indices]]]
        if len(matching_rows):
            matches[column_index] = matching_rows
    return matches


def find_next_match(
    matches: CellMatches, row_index: int, column_index: int, backward: bool
) -> tuple[int, int]:
    """Return the next or previous matching (row, column) in row-major order, wrapping around."""
    current_cell = (row_index, column_index)
    if backward:
        candidates = [
            (int(rows[np.searchsorted(rows, row_index + (index < column_index)) - 1]), index)
            for index, rows in matches.items()
        ]
        return max(candidates, key=lambda cell: (cell < current_cell, cell))
    candidates = [
        (int(rows[np.searchsorted(rows, row_index + (index <= column_index)) % len(rows)]), index)
        for index, rows in matches.items()
    ]
    return min(candidates, key=lambda cell: (cell <= current_cell, cell))


def replace_matches(
    table: Table,
    matches: CellMatches,
    query: SearchQuery,
    replacement: str,
    progress: ProgressCallback = ignore_progress,
) -> Table:
    """Replace every occurrence of `query` in the matched cells with the literal `replacement`."""
    pattern, template = query.pattern, replacement.replace("\\", "\\\\")
    for completed_count, (column_index, row_indices) in enumerate(matches.items()):
        progress(completed_count / len(matches))
        column = table.columns[column_index]
        used_codes, codes = np.unique(column.codes[row_indices], return_inverse=True)
        old_texts = take_strings(column.raw_values, used_codes)
        new_texts = map_strings(lambda text: pattern.sub(template, text), old_texts)
        table = write_cells(table, row_indices, {column_index: Column("", new_texts, codes)})
    return table


def filter_rows(
    table: Table, query: str, column_name: str | None, progress: ProgressCallback = ignore_progress
) -> IntArray:
    """Return the indices of the rows that match `query` in `column_name`, or in any column if None.

    `query` is a substring, MISSING_QUERY, or a comparison such as "> 30".
    """
    row_mask = np.zeros(len(table), bool)
    for column_index, column_progress in _iterate_columns(table, column_name, progress):
        column = table.columns[column_index]
        row_mask |= _evaluate_filter(column, query.strip(), column_progress)[column.codes]
    return np.flatnonzero(row_mask)


def _evaluate_filter(column: Column, query: str, progress: ProgressCallback) -> BoolArray:
    """Return which raw values match `query`."""
    if query.casefold() == MISSING_QUERY:
        return column.is_missing
    if not (comparison := _COMPARISON_PATTERN.fullmatch(query)):
        return _match_texts(column.raw_values, SearchQuery(query), progress)
    symbol, operand = comparison.groups()
    if symbol in ("<>", "!=", "≠"):
        return ~_evaluate_filter(column, f"={operand}", progress)
    if column.is_ordered and not np.isnan(bound := column.parse_texts([operand])[0]):
        return np.asarray(_COMPARISON_OPERATORS[symbol](column.numbers, bound))
    if symbol == "=":
        exact_query = SearchQuery(
            operand, match_whole_cell=True, match_case=is_case_sensitive(operand)
        )
        return _match_texts(column.raw_values, exact_query, progress)
    return _match_texts(column.raw_values, SearchQuery(query), progress)  # a category such as <18


def _iterate_columns(
    table: Table, column_name: str | None, progress: ProgressCallback
) -> Iterator[tuple[int, ProgressCallback]]:
    """Yield the index of each column to search, with a callback for its fraction of `progress`."""
    indices = [index for index, name in enumerate(table.names) if column_name in (None, name)]
    for step, index in enumerate(indices):
        yield index, scale_progress(progress, step / len(indices), (step + 1) / len(indices))


def _match_texts(texts: StringArray, query: SearchQuery, progress: ProgressCallback) -> BoolArray:
    is_match = np.zeros(len(texts), bool)
    search_cell = query.pattern.search
    # One substring search over the joined batch skips most batches.
    search_batch = SearchQuery(query.text.strip(), match_case=query.match_case).pattern.search
    for batch in iterate_slices(len(texts), _TEXTS_PER_BATCH):
        progress(batch.start / len(texts))
        batch_texts = texts[batch].tolist()
        if search_batch("\0".join(batch_texts)):
            is_match[batch] = [search_cell(text) is not None for text in batch_texts]
    return is_match
