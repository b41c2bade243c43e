"""Converts a table into a `Dataset`."""

from collections.abc import Collection

import numpy as np

from id3desk.common.concurrency import map_parallel
from id3desk.common.errors import InputError
from id3desk.common.formatting import format_list
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.analysis.target_inference import infer_target
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import (
    TableLike,
    get_column_type,
    get_columns_by_name,
)
from id3desk.table.core.derived_columns import find_leaking_names
from id3desk.table.core.table import find_name_index
from id3desk.training.dataset.dataset import MIN_ROWS_FOR_THREADS, Dataset
from id3desk.training.dataset.feature_encoding import ALL_ROWS, encode_feature, get_derivation
from id3desk.training.dataset.grouping import group_rows
from id3desk.training.dataset.target_encoding import encode_target, encode_weights
from id3desk.training.dataset.units import MAX_DISTINCT_FRACTION
from id3desk.tree.settings import GroupSetting, Task

MAX_LISTED_NAMES = 12


def encode_dataset(
    table: TableLike,
    target_name: str | None,
    progress: ProgressCallback = ignore_progress,
    group: GroupSetting = None,
    required_names: Collection[str] = (),
    *,
    task: Task | None = None,
    weights: str | None = None,
) -> Dataset:
    """Encode the rows that have a target value. None infers `target_name` or `task`.

    `weights` names a column of row weights; rows of weight 0 are excluded.
    `required_names` stay inputs even if they are identifiers, because a stored tree uses them.
    Raises `InputError` if the table is empty or too large, or a named column is unusable.
    """
    columns = get_columns_by_name(table)
    validate_table_size(len(table), len(columns))
    if not len(table) or not columns:
        raise InputError("The table has no rows yet. Add some cases to learn from.")
    names = list(columns)
    target_name = _resolve_target_name(table, names, target_name)
    derivations = {name: get_derivation(column) for name, column in columns.items()}
    leaking_names = find_leaking_names(derivations, target_name) - set(required_names)
    target_column = columns.pop(target_name)
    target = encode_target(target_name, target_column, task)
    labels, is_used, row_weights = target.labels, target.labels >= 0, None
    if weights is None:
        weights = next(
            (name for name, x in columns.items() if isinstance(x, Column) and x.is_weight), None
        )
    if weights is not None:
        weights = _resolve_role_name(names, weights, target_name, "to weight the rows by")
        row_weights = encode_weights(weights, columns.pop(weights), is_used)
        is_used &= row_weights > 0
    row_indices = np.flatnonzero(is_used)
    selection = ALL_ROWS if len(row_indices) == len(labels) else row_indices
    if group:
        group = _resolve_role_name(names, group, target_name, "to group the rows by")
    excluded = {
        name: column
        for name, column in columns.items()
        if isinstance(column, Column) and (not column.is_included or name in leaking_names)
    }
    inputs = [
        (name, column)
        for name, column in columns.items()
        if name not in excluded
        or name == group
        or (group is None and name not in leaking_names and _can_group(excluded[name]))
    ]
    features = []
    use_threads = len(table) > MIN_ROWS_FOR_THREADS
    for feature in map_parallel(lambda pair: encode_feature(*pair, selection), inputs, use_threads):
        features.append(feature)
        progress(len(features) / len(inputs))
    grouping = group_rows(
        features,
        labels[selection],
        group,
        excluded_names=set(excluded),
        declared_names={name for name, column in inputs if get_column_type(column) == "identifier"},
        required_names=required_names,
        is_regression=target.numeric_feature is not None,
    )
    return Dataset(
        target_name=target_name,
        classes=target.classes,
        target_values=target.values[selection],
        numeric_target=target.numeric_feature,
        weights=None if row_weights is None else row_weights[selection],
        features=grouping.inputs,
        table_row_indices=row_indices,
        unit_keys=grouping.unit_keys,
        excluded_row_count=len(labels) - len(row_indices),
        group_name=grouping.group_name,
        copied_row_count=grouping.copied_row_count,
        identifier_names=grouping.identifier_names,
        target_derivation=get_derivation(target_column),
    )


def _can_group(column: Column) -> bool:
    """Whether an excluded column repeats its values, so that encoding it is worth the time."""
    return bool(np.count_nonzero(column.value_counts) <= MAX_DISTINCT_FRACTION * len(column))


def _resolve_column_name(names: list[str], requested_name: str, purpose: str) -> str:
    index = find_name_index(names, requested_name)
    if index is None:
        raise InputError(
            f"There is no column called “{requested_name}” {purpose}. "
            f"The columns are {format_list(names, max_items=MAX_LISTED_NAMES)}."
        )
    return names[index]


def _resolve_role_name(
    names: list[str], requested_name: str, target_name: str, purpose: str
) -> str:
    name = _resolve_column_name(names, requested_name, purpose)
    if name == target_name:
        raise InputError(
            f"“{name}” is the column to predict, so it cannot also be the column {purpose}. "
            "Choose another column."
        )
    return name


def _resolve_target_name(table: TableLike, names: list[str], requested_name: str | None) -> str:
    name = infer_target(table) if requested_name is None else str(requested_name)
    if name is None:
        raise InputError(
            "No column looks like one to predict: that needs a few repeating answers, such as "
            "Yes and No. Choose the column yourself, or group a number column into ranges."
        )
    return _resolve_column_name(names, name, "to predict")
