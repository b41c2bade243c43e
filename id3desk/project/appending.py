"""Appends the rows of another table, matching columns by name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from id3desk.common.errors import InputError
from id3desk.common.formatting import format_count, format_list
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.common.quoting import quote_text
from id3desk.project.row_matching import hash_rows
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table, find_name_index
from id3desk.table.core.type_inference import infer_parse_options
from id3desk.table.parsing.dates import format_date
from id3desk.table.parsing.numbers import format_localized_number
from id3desk.table.parsing.string_arrays import concatenate_with_capacity, get_code_dtype

MAX_LISTED_NAMES = 6


class AppendResult(NamedTuple):
    table: Table
    warnings: list[str]  # what the user should confirm


def append_rows(
    table: Table,
    incoming: Table,
    file_names: Mapping[str, str],
    progress: ProgressCallback = ignore_progress,
) -> AppendResult:
    """`file_names` gives the original name of each renamed column. Raises InputError."""
    validate_table_size(len(table) + len(incoming), len(table.columns))
    raw_names = [column.name for column in table.columns if not column.derivation]
    matches = match_columns(
        {name: [name, file_names.get(name, name)] for name in raw_names}, incoming
    )
    if not matches:
        raise InputError(
            f"The file has none of this table's columns, such as {format_names(raw_names)}. "
            f"Its columns are {format_names(incoming.names)}."
        )
    columns, pairs = [], []
    for index, column in enumerate(table.columns):
        progress(index / len(table.columns))
        new_cells = Column.from_constant("", "", len(incoming))
        if column.name in matches:
            new_cells = convert_value_format(matches[column.name], column)
            pairs.append((column, new_cells))
        columns.append(concatenate_columns(column, new_cells))
    warnings = []
    if absent_names := [name for name in raw_names if name not in matches]:
        warnings.append(f"Not in the file, so blank in the new rows: {format_names(absent_names)}.")
    used_names = {column.name for column in matches.values()} | set(table.names)
    if unused_names := [name for name in incoming.names if name not in used_names]:
        warnings.append(f"Not in the table, so not added: {format_names(unused_names)}.")
    old_keys, new_keys = hash_rows(pairs)
    if repeated_count := int(np.isin(new_keys, old_keys).sum()):
        warnings.append(
            f"Identical to a row already in the table: {format_count(repeated_count, 'row')}."
        )
    warnings += [text for _, cells in pairs for text in describe_unparsable_cells(cells)]
    return AppendResult(replace(table, columns=tuple(columns)).recompute_columns(), warnings)


def match_columns(candidate_names: Mapping[str, list[str]], incoming: Table) -> dict[str, Column]:
    """Return, per key, the column of `incoming` with one of its names. Each is used once."""
    matches: dict[str, Column] = {}
    unused_columns = {column.name: column for column in incoming.columns}
    for is_exact in True, False:
        for key, names in candidate_names.items():
            for name in names:
                if key in matches or (is_exact and name not in unused_columns):
                    continue
                unused_names = [name] if is_exact else list(unused_columns)
                if (index := find_name_index(unused_names, name)) is not None:
                    matches[key] = unused_columns.pop(unused_names[index])
    return matches


def convert_value_format(incoming: Column, template: Column) -> Column:
    """Return `template` with the cells of `incoming`, in its own decimal mark and day order."""
    column = template.replace(
        raw_values=incoming.raw_values,
        codes=incoming.codes,
        percent_cell_texts=template.percent_cell_texts | incoming.percent_cell_texts,
    )
    if not column.is_ordered:
        return column
    column_type, options = column.column_type, column.parse_options
    if (incoming.column_type, incoming.parse_options) == (column_type, options):
        return column.with_cached(numbers=incoming.numbers)
    field_name = "day_first" if column_type == "date" else "decimal"
    is_fixed = incoming.has_fixed_parse_options(column_type)
    notation = getattr(incoming.parse_options if is_fixed else options, field_name)
    file_options = structs.replace(options, missing_codes=(), **{field_name: notation})
    parsed = infer_parse_options(
        column, column_type, file_options, is_forced=is_fixed, keep_conventions=True
    ).column
    if getattr(parsed.parse_options, field_name) == getattr(options, field_name):
        return column
    numbers, raw_values = parsed.numbers, column.raw_values.copy()
    indices = np.flatnonzero(~np.isnan(numbers) & (numbers != column.numbers))
    raw_values[indices] = [
        format_date(number)
        if column_type == "date"
        else format_localized_number(number, options.decimal) + options.unit
        for number in numbers[indices].tolist()
    ]
    return column.replace(raw_values=raw_values)


def concatenate_columns(first: Column, second: Column) -> Column:
    """Return `first` followed by the cells of `second`, in the same notation."""
    raw_values = concatenate_with_capacity([first.raw_values, second.raw_values])
    dtype = get_code_dtype(len(raw_values))
    second_codes = second.codes.astype(np.int64) + len(first.raw_values)
    codes = np.concatenate([first.codes.astype(dtype), second_codes.astype(dtype)])
    return first.replace(raw_values=raw_values, codes=codes)


def describe_unparsable_cells(column: Column) -> list[str]:
    """Return one sentence, or none if every cell has the type of `column`."""
    if not column.is_ordered or not len(row_indices := column.find_rows(column.is_unparsable)):
        return []
    return [
        f"Not a {column.column_type}, so treated as blank: "
        f"{format_count(len(row_indices), 'cell')} of {quote_text(column.name)}, "
        f"such as {quote_text(column.get_cell_text(row_indices[0]))}."
    ]


def format_names(names: list[str]) -> str:
    return format_list([quote_text(name) for name in names], max_items=MAX_LISTED_NAMES)
