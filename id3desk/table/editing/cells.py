"""Cell edits. `row_indices` arguments are ascending."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import apply_last_column_rule, infer_column_type
from id3desk.table.io.raw.header import make_unique_names
from id3desk.table.parsing.string_arrays import (
    CHUNK_SIZE,
    append_with_capacity,
    get_code_dtype,
    strings_from_list,
    strings_to_list,
    take_strings,
)

_MAX_REINFERRED_VALUES = 5_000  # with more raw values, a few edits cannot change the type
_SEARCHED_TAIL_LENGTH = 1_000  # raw values that `_intern_texts` searches in a large column


def set_cells(
    table: Table,
    row_indices: IntArray,
    column_indices: Sequence[int],
    text: str,
    progress: ProgressCallback = ignore_progress,
) -> Table:
    """Write `text` to every cell in the given rows and columns."""
    sources = dict.fromkeys(column_indices, Column.from_constant("", text, 1))
    return write_cells(table, row_indices, sources, progress)


def fill_down(
    table: Table,
    row_indices: IntArray,
    column_indices: Sequence[int],
    progress: ProgressCallback = ignore_progress,
) -> Table:
    """Copy the first of `row_indices` to the others, in the given columns."""
    sources = {index: table.columns[index].take_rows(row_indices[:1]) for index in column_indices}
    return write_cells(table, row_indices[1:], sources, progress)


def write_cells(
    table: Table,
    row_indices: IntArray,
    sources: dict[int, Column],
    progress: ProgressCallback = ignore_progress,
) -> Table:
    """Write each source's cells to `row_indices` of the column whose index is its key.

    A source that is too short is tiled. The table expands to contain all indices.
    """
    if not len(row_indices) or not sources:
        return table
    table = expand_table(table, int(row_indices[-1]) + 1, max(sources) + 1)
    replacements: dict[int, Column] = {}
    for column_index, source in sources.items():
        progress(len(replacements) / len(sources))
        replacements[column_index] = _write_rows(table.columns[column_index], row_indices, source)
    return replace_and_infer_types(table, replacements)


def expand_table(table: Table, min_row_count: int, min_column_count: int) -> Table:
    """Append empty rows and columns as needed. Raise InputError above the size limits."""
    row_count = max(min_row_count, len(table))
    column_count = max(min_column_count, len(table.columns))
    if (row_count, column_count) == (len(table), len(table.columns)):
        return table
    validate_table_size(row_count, column_count)
    columns = [
        insert_empty_cells(column, len(table), row_count - len(table)) for column in table.columns
    ]
    if column_count > len(columns):
        names = make_unique_names([*table.names, *[""] * (column_count - len(columns))])
        columns += [Column.from_constant(name, "", row_count) for name in names[len(columns) :]]
    expanded = replace(table, columns=tuple(columns))
    return expanded.recompute_columns() if row_count > len(table) else expanded


def insert_empty_cells(column: Column, row_index: int, count: int) -> Column:
    """Insert `count` empty cells before `row_index`."""
    if not count:
        return column
    old_column, empty_code = column, len(column.raw_values) - 1
    if empty_code < 0 or column.raw_values[empty_code]:
        column, (empty_code,) = _intern_texts(column, [""])
    codes = np.empty(len(column) + count, get_code_dtype(len(column.raw_values)))
    inserted = slice(row_index, row_index + count)
    codes[: inserted.start] = column.codes[:row_index]
    codes[inserted] = empty_code
    codes[inserted.stop :] = column.codes[row_index:]
    return _update_value_counts(column.replace(codes=codes), old_column, codes[:0], codes[inserted])


def replace_raw_values(column: Column, value_indices: IntArray, texts: Sequence[str]) -> Column:
    """Write `texts[i]` to every cell that holds the raw value `value_indices[i]`."""
    if not len(value_indices):
        return column
    column, new_codes = _intern_texts(column, texts)
    code_map = np.arange(len(column.raw_values), dtype=get_code_dtype(len(column.raw_values)))
    code_map[value_indices] = new_codes
    return column.replace(codes=code_map[column.codes])


def replace_and_infer_types(table: Table, replacements: dict[int, Column]) -> Table:
    """`Table.replace_columns`, inferring the type of each replacement again unless it is fixed."""
    retyped_columns = {}
    for index, column in replacements.items():
        old_column = table.columns[index]
        is_small = len(column.raw_values) <= _MAX_REINFERRED_VALUES
        has_many_new_values = len(column.raw_values) > 1.1 * len(old_column.raw_values)
        if (
            column is not old_column
            and not column.is_type_fixed
            and (is_small or has_many_new_values)
        ):
            retyped_columns[index] = reinfer_column_type(column, index, len(table.columns))
    return table.replace_columns(replacements | retyped_columns)


def reinfer_column_type(column: Column, column_index: int, column_count: int) -> Column:
    """Infer the type as on import. `is_included` changes only to or from an identifier."""
    inferred = infer_column_type(column, is_first_column=column_index == 0).column
    if 0 < column_index == column_count - 1:
        inferred = apply_last_column_rule(inferred)
    if (column.column_type == "identifier") == (inferred.column_type == "identifier"):
        return inferred.replace(is_included=column.is_included)
    return inferred


def _write_rows(column: Column, row_indices: IntArray, source: Column) -> Column:
    used_indices = np.flatnonzero(source.value_counts)
    used_texts = strings_to_list(take_strings(source.raw_values, used_indices))
    extended_column, used_codes = _intern_texts(column, used_texts)
    code_map = np.zeros(len(source.raw_values), get_code_dtype(len(extended_column.raw_values)))
    code_map[used_indices] = used_codes
    repeat_count = -(-len(row_indices) // len(source))  # rounded up
    new_codes = np.tile(code_map[source.codes], repeat_count)[: len(row_indices)]
    old_codes = column.codes[row_indices]
    if np.array_equal(old_codes, new_codes):
        return column
    codes = column.codes.astype(code_map.dtype)
    codes[row_indices] = new_codes
    return _update_value_counts(extended_column.replace(codes=codes), column, old_codes, new_codes)


def _update_value_counts(
    column: Column, old_column: Column, removed_codes: IntArray, added_codes: IntArray
) -> Column:
    """Update cached counts incrementally, so that type inference does not scan every row."""
    old_counts, length = old_column.get_cached_value_counts(), len(column.raw_values)
    if old_counts is None or length > _MAX_REINFERRED_VALUES:
        return column
    counts = np.bincount(added_codes, minlength=length) - np.bincount(
        removed_codes, minlength=length
    )
    counts[: len(old_counts)] += old_counts
    return column.with_cached(value_counts=counts)


def _intern_texts(column: Column, texts: Sequence[str]) -> tuple[Column, IntArray]:
    """Return `column` with `texts` among its raw values, and the code of each text."""
    # Raw values may repeat, so a large array is searched only at its end, where edits append.
    length = len(column.raw_values)
    start = 0 if length <= CHUNK_SIZE else length - _SEARCHED_TAIL_LENGTH
    if len(texts) == 1 and len(matches := (column.raw_values[start:] == texts[0]).nonzero()[0]):
        return column, start + matches[:1]
    if not 1 < len(texts) <= CHUNK_SIZE:
        new_texts, codes = list(texts), length + np.arange(len(texts))
    else:
        code_by_text = dict(
            zip(column.raw_values[start:].tolist(), range(start, length), strict=True)
        )
        new_texts = [text for text in dict.fromkeys(texts) if text not in code_by_text]
        code_by_text.update((text, code) for code, text in enumerate(new_texts, length))
        codes = np.array([code_by_text[text] for text in texts])
    if not new_texts:
        return column, codes
    new_values = strings_from_list(new_texts)
    if length > _MAX_REINFERRED_VALUES:
        return column.append_raw_values(new_values), codes
    # Type inference parses a small column again anyway.
    return column.replace(raw_values=append_with_capacity(column.raw_values, new_values)), codes
