"""Detects a header that was pasted into a table together with further rows."""

from collections.abc import Sequence

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.common.formatting import format_count
from id3desk.table.core.column import Column
from id3desk.table.io.raw.raw_table import RawTable
from id3desk.table.parsing.categories import normalize_column_name
from id3desk.table.parsing.string_arrays import (
    concatenate_with_capacity,
    get_code_dtype,
    map_strings,
)

_MAX_NORMALIZED_VALUE_COUNT = 5_000
_SEARCHED_COLUMN_COUNT = 3
_MIN_MATCH_FRACTION = 0.65  # a pasted header may have a few renamed columns
_MAX_REORDERED_HEADER_COUNT = 100


def exclude_repeated_headers(raw_table: RawTable, header_rows: Sequence[Sequence[str]]) -> None:
    """Clear `row_mask` at each repeat of `header_rows`, and align rows under a reordered one."""
    keys = _normalize_row(header_rows[0], len(raw_table.columns))
    named_columns = [
        (key, column) for key, column in zip(keys, raw_table.columns, strict=True) if key
    ]
    if len(named_columns) < 2:
        return
    row_indices = _find_candidate_rows(named_columns, header_rows[0])
    if not len(row_indices):
        return
    match_counts, name_counts = np.zeros((2, len(row_indices)), int)
    has_other_values = False  # false for tick boxes, whose cells repeat the column's name
    for key, column in named_columns:
        cells = column.take_rows(row_indices)
        cell_keys = map_strings(normalize_column_name, cells.raw_values)
        match_counts += (cell_keys == key)[cells.codes]
        name_counts += _mark_members(cell_keys.tolist(), {*keys} - {""})[cells.codes]
        sample_keys = map(normalize_column_name, column.raw_values[:10].tolist())
        has_other_values |= bool({*sample_keys} - {key, ""})
    if not has_other_values:
        return
    is_reordered = (name_counts == len(named_columns)) & (match_counts < name_counts)
    is_repeat = ~is_reordered & (match_counts >= _MIN_MATCH_FRACTION * len(named_columns))
    repeat_indices = row_indices[is_repeat].tolist()
    if is_reordered.sum() <= min(_MAX_REORDERED_HEADER_COUNT, len(raw_table.row_mask) // 4):
        repeat_indices += _align_reordered_rows(
            raw_table, keys, row_indices[is_reordered].tolist(), repeat_indices
        )
    for row_index in repeat_indices.copy():
        for next_index, header_row in enumerate(header_rows[1:], row_index + 1):
            if next_index < len(raw_table.row_mask) and _get_row_keys(
                raw_table, next_index
            ) == _normalize_row(header_row, len(keys)):
                repeat_indices.append(next_index)
    if repeat_indices:
        raw_table.row_mask[repeat_indices] = False
        raw_table.notes.append(
            f"Left out {format_count(len(repeat_indices), 'row')} repeating the column names."
        )


def _find_candidate_rows(named_columns: list[tuple[str, Column]], names: Sequence[str]) -> IntArray:
    """Return the rows with a column name in one of the columns that are cheapest to search."""
    keys = {key for key, _ in named_columns}
    candidates = []
    by_cardinality = sorted(named_columns, key=lambda pair: len(pair[1].raw_values))
    for key, column in by_cardinality[:_SEARCHED_COLUMN_COUNT]:
        if len(column.raw_values) <= _MAX_NORMALIZED_VALUE_COUNT:
            value_keys = map(normalize_column_name, column.raw_values.tolist())
            is_name = _mark_members(list(value_keys), keys)
        else:
            name = next(name for name in names if normalize_column_name(name) == key)
            is_name = np.zeros(len(column.raw_values), bool)
            for spelling in {name, name.lower(), name.upper()}:
                is_name |= column.raw_values == spelling
        if is_name.any():
            candidates.append(column.find_rows(is_name))
    return np.unique(np.concatenate(candidates)) if candidates else np.empty(0, int)


def _align_reordered_rows(
    raw_table: RawTable, keys: list[str], candidate_indices: list[int], repeat_indices: list[int]
) -> list[int]:
    """Move the cells under each permutation of `keys` to their columns. Return those rows."""
    orders = {row_index: _get_row_keys(raw_table, row_index) for row_index in candidate_indices}
    orders = {
        row_index: row_keys
        for row_index, row_keys in orders.items()
        if sorted(row_keys) == sorted(keys) and len({*keys}) == len(keys)
    }
    boundaries = sorted([*orders, *repeat_indices, len(raw_table.row_mask)])
    sources = raw_table.columns.copy()
    for row_index, row_keys in orders.items():
        row_indices = np.arange(row_index, boundaries[boundaries.index(row_index) + 1])
        for index, key in enumerate(keys):
            if row_keys[index] != key:
                column = raw_table.columns[index]
                cells = sources[row_keys.index(key)].take_rows(row_indices)
                raw_values = concatenate_with_capacity([column.raw_values, cells.raw_values])
                codes = column.codes.astype(get_code_dtype(len(raw_values)))
                codes[row_indices] = cells.codes + len(column.raw_values)
                raw_table.columns[index] = column.replace(raw_values=raw_values, codes=codes)
        raw_table.notes.append(
            f"Row {row_index + raw_table.first_row_number:,} of the file has the column names in "
            "another order, so the cells under it were matched by name."
        )
    return list(orders)


def _normalize_row(row: Sequence[str], length: int) -> list[str]:
    return [*map(normalize_column_name, row), *[""] * length][:length]


def _get_row_keys(raw_table: RawTable, row_index: int) -> list[str]:
    return [normalize_column_name(column.get_cell_text(row_index)) for column in raw_table.columns]


def _mark_members(texts: list[str], members: set[str]) -> BoolArray:
    return np.array([text in members for text in texts], bool)
