"""Column edits: type, inclusion in training, category labels and imputation."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import structs

from id3desk.common.arrays import IntArray
from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import convert_column_type, infer_parse_options
from id3desk.table.editing.cells import (
    reinfer_column_type,
    replace_and_infer_types,
    replace_raw_values,
)
from id3desk.table.parsing.dates import format_date
from id3desk.table.parsing.numbers import format_localized_number
from id3desk.table.parsing.parse_options import GRAMMAR_VERSION, ColumnType


def set_column_type(
    table: Table,
    column_indices: Sequence[int],
    column_type: ColumnType | None,
    progress: ProgressCallback = ignore_progress,
) -> Table:
    """Fix the type, or return to type inference if it is None. Raw values are unchanged.

    An explicit "category" is unordered. A column of a version 1 project gets the current grammar.
    """
    replacements: dict[int, Column] = {}
    for index in column_indices:
        progress(len(replacements) / len(column_indices))
        column = table.columns[index]
        if column_type is not None and column.is_ordinal:
            column = column.replace(levels=None)
        if column.parse_options.grammar_version == 1:
            options = structs.replace(column.parse_options, grammar_version=GRAMMAR_VERSION)
            column = column.replace(parse_options=options)
        if column_type is None:
            column = reinfer_column_type(column, index, len(table.columns))
        elif column_type != column.column_type:
            column = convert_column_type(column, column_type)
            if column.is_ordered:
                column = infer_parse_options(column, column_type, column.parse_options).column
        replacements[index] = column.replace(is_type_fixed=column_type is not None)
    return table.replace_columns(replacements)


def set_included(table: Table, column_indices: Sequence[int], is_included: bool) -> Table:
    """Include or exclude columns as features. Either way they cease to be the row weights."""
    replacements = {
        index: table.columns[index].replace(is_included=is_included, is_weight=False)
        for index in column_indices
        if table.columns[index].is_included != is_included or table.columns[index].is_weight
    }
    return table.replace_columns(replacements)


def count_category_rows(column: Column) -> IntArray:
    """Return the row count of each of `column.categories.labels`."""
    labels, label_indices = column.categories
    return np.bincount(label_indices + 1, column.value_counts, len(labels) + 1)[1:].astype(int)


def rename_categories(table: Table, column_index: int, new_labels: Mapping[str, str]) -> Table:
    """Rename categories, by old label, in all their spellings. Equal new labels are merged."""
    column = table.columns[column_index]
    labels, label_indices = column.categories
    renamed_indices = [index for index, label in enumerate(labels) if label in new_labels]
    value_indices = np.flatnonzero(np.isin(label_indices, renamed_indices))
    texts = [new_labels[labels[index]] for index in label_indices[value_indices].tolist()]
    renamed = replace_raw_values(column, value_indices, texts)
    if column.levels and len(value_indices):
        renamed = renamed.replace(levels=_rename_levels(column.levels, new_labels))
    return replace_and_infer_types(table, {column_index: renamed})


def _rename_levels(levels: Sequence[str], new_labels: Mapping[str, str]) -> tuple[str, ...]:
    """A level that is merged into an unchanged one takes the position of the latter."""
    unchanged = {level for level in levels if new_labels.get(level, level) == level}
    new_levels = (
        new_labels.get(level, level)
        for level in levels
        if level in unchanged or new_labels[level] not in unchanged
    )
    return tuple(filter(None, dict.fromkeys(new_levels)))


def compute_fill_value(column: Column) -> str | None:
    """Return the median of an ordered column, else the mode, as text; None without any value."""
    if not column.is_ordered:
        labels = column.categories.labels
        return labels[count_category_rows(column).argmax()] if labels else None
    numbers = column.get_valid_numbers()
    if not len(numbers):
        return None
    if column.column_type == "date":
        # The lower median, because interpolation would add a time of day to plain dates.
        return format_date(np.quantile(numbers, 0.5, method="lower"))
    median = float(f"{np.median(numbers):.15g}")
    if column.parse_options.duration_format:
        return column.format_number(median)
    return format_localized_number(median, column.parse_options.decimal) + column.parse_options.unit


def fill_missing_values(
    table: Table, column_indices: Sequence[int], progress: ProgressCallback = ignore_progress
) -> Table:
    """Write `compute_fill_value` to missing cells. Raise InputError if no cell changes."""
    replacements = {}
    for completed_count, index in enumerate(column_indices):
        progress(completed_count / len(column_indices))
        column = table.columns[index]
        value_indices = np.flatnonzero(column.is_missing & (column.value_counts > 0))
        if len(value_indices) and (text := compute_fill_value(column)) is not None:
            replacements[index] = replace_raw_values(
                column, value_indices, [text] * len(value_indices)
            )
    if not replacements:
        raise InputError(
            "Nothing to fill: these columns have no blanks, or no values to fill them from."
        )
    return table.replace_columns(replacements)
