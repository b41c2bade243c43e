"""Structural edits: inserting, deleting, renaming and sorting rows and columns."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from id3desk.common.arrays import Array, IntArray
from id3desk.common.errors import InputError
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.cells import expand_table, insert_empty_cells, replace_and_infer_types
from id3desk.table.io.raw.header import make_unique_names
from id3desk.table.parsing.parse_options import StringArray
from id3desk.table.parsing.string_arrays import iterate_slices, take_strings

_DIGITS_PATTERN = re.compile(r"\d+")
_COMBINING_MARK_PATTERN = re.compile("[\u0300-\u036f]")
_MAX_TOTAL_KEY_BYTES = 100_000_000  # sort keys are truncated to fit
_KEYS_PER_BATCH = 4_096


def insert_rows(
    table: Table, row_index: int, count: int, progress: ProgressCallback = ignore_progress
) -> Table:
    """Insert `count` empty rows before `row_index`. Raise InputError above the size limits."""
    validate_table_size(len(table) + count, len(table.columns))
    return _map_columns(
        table, lambda column: insert_empty_cells(column, row_index, count), progress
    ).recompute_columns()


def select_rows(table: Table, row_indices: IntArray, progress: ProgressCallback) -> Table:
    """Return the given rows, in the given order."""
    return _map_columns(
        table, lambda column: column.replace(codes=column.codes[row_indices]), progress
    )


def delete_rows(
    table: Table, row_indices: IntArray, progress: ProgressCallback = ignore_progress
) -> Table:
    if not len(row_indices):
        return table
    is_retained = np.ones(len(table), bool)
    is_retained[row_indices] = False
    return select_rows(table, np.flatnonzero(is_retained), progress).recompute_columns()


def insert_column(table: Table, column_index: int, column: Column | None = None) -> Table:
    """Insert `column`, or an empty one, before `column_index`, making its name unique."""
    validate_table_size(len(table), len(table.columns) + 1)
    column = Column.from_constant("", "", len(table)) if column is None else column
    column = column.replace(name=make_unique_names([*table.names, column.name])[-1])
    return replace(
        table, columns=(*table.columns[:column_index], column, *table.columns[column_index:])
    )


def delete_columns(table: Table, column_indices: Collection[int]) -> Table:
    """Delete the given columns. Deleting all of them leaves one empty column."""
    deleted_indices = set(column_indices)
    if not deleted_indices:
        return table
    columns = (column for index, column in enumerate(table.columns) if index not in deleted_indices)
    return expand_table(replace(table, columns=tuple(columns)), 0, 1)


def rename_column(table: Table, column_index: int, name: str) -> Table:
    """Rename a column, appending it if `column_index` is past the end. A blank name is ignored.

    Raise InputError if another column has that name.
    """
    name = " ".join(name.split())
    if not name or table.names[column_index : column_index + 1] == [name]:
        return table
    if name in table.names:
        raise InputError(
            f"Another column is already called {quote_text(name)}. Choose another name."
        )
    table = expand_table(table, 0, column_index + 1)
    return table.replace_columns({column_index: table.columns[column_index].replace(name=name)})


def promote_first_row_to_header(
    table: Table, progress: ProgressCallback = ignore_progress
) -> Table:
    if not len(table):
        return table
    names = make_unique_names([column.get_cell_text(0) for column in table.columns])
    body = delete_rows(table, np.zeros(1, int), progress)
    columns = [column.replace(name=name) for column, name in zip(body.columns, names, strict=True)]
    return replace_and_infer_types(body, dict(enumerate(columns)))


def sort_rows(
    table: Table, column_index: int, descending: bool, progress: ProgressCallback = ignore_progress
) -> Table:
    """Stable sort with numbers or dates before text. Missing values are last in both directions."""
    column = table.columns[column_index]
    numbers = column.numbers
    if column.is_ordinal:
        numbers = column.categories.label_indices.astype(float)
    text_indices = np.flatnonzero(
        np.isnan(numbers) & ~column.is_missing & (column.value_counts > 0)
    )
    progress(0.1)
    texts = take_strings(column.raw_values, text_indices)
    text_keys = _build_sort_keys(texts, scale_progress(progress, 0.1, 0.6))
    number_indices = np.flatnonzero(~np.isnan(numbers))
    ranks = np.zeros(len(numbers), np.int64)
    ranks[number_indices] = _compute_dense_ranks(numbers[number_indices])
    ranks[text_indices] = len(number_indices) + _compute_dense_ranks(text_keys)
    ranks = len(ranks) - ranks if descending else ranks
    ranks[column.is_missing] = len(ranks) + 1
    progress(0.7)
    order = np.argsort(
        ranks.astype(np.min_scalar_type(len(ranks) + 1))[column.codes], kind="stable"
    )
    if (np.diff(order) == 1).all():
        return table
    return select_rows(table, order, scale_progress(progress, 0.8, 1))


def _map_columns(
    table: Table, function: Callable[[Column], Column], progress: ProgressCallback
) -> Table:
    columns: list[Column] = []
    for column in table.columns:
        progress(len(columns) / len(table.columns))
        columns.append(function(column))
    return replace(table, columns=tuple(columns))


def _compute_dense_ranks(values: Array) -> IntArray:
    order = np.argsort(values, kind="stable")
    sorted_values = values[order]
    ranks = np.zeros(len(values), np.int64)
    ranks[order[1:]] = np.cumsum(sorted_values[1:] != sorted_values[:-1])
    return ranks


def _build_sort_keys(texts: StringArray, progress: ProgressCallback) -> Array:
    """Return fixed-width byte strings, which NumPy sorts without holding the GIL."""
    max_length = max(_MAX_TOTAL_KEY_BYTES // max(len(texts), 1), 32)
    key_batches = [np.empty(0, "S1")]
    for batch in iterate_slices(len(texts), _KEYS_PER_BATCH):
        progress(batch.start / len(texts))
        keys = [_build_natural_sort_key(text)[:max_length] for text in texts[batch].tolist()]
        key_batches.append(np.array(keys))
    return np.concatenate(key_batches)


def _build_natural_sort_key(text: str) -> bytes:
    """Ignore case and accents, and compare digit runs numerically: D2 precedes D10."""
    normalized = normalize("NFKD", text.strip().casefold())
    if not normalized.isascii():
        normalized = _COMBINING_MARK_PATTERN.sub("", normalized)
    return _DIGITS_PATTERN.sub(lambda match: match[0].zfill(12), normalized).encode()
