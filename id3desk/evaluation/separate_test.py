"""Predicts the rows of a separate test table that are new to the model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray
from id3desk.common.errors import InputError
from id3desk.common.formatting import format_count, format_list
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.evaluation.overlap import find_overlap
from id3desk.evaluation.predictions import ValidationPredictions, build_predictions
from id3desk.evaluation.units import derive_unit_noun
from id3desk.prediction.inference import find_terminal_nodes
from id3desk.prediction.inputs import find_input
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import TableLike, as_column, encode_labels, get_columns_by_name
from id3desk.table.core.table import Table, find_name_index
from id3desk.training.dataset.feature_encoding import get_derivation
from id3desk.training.dataset.target_encoding import MAX_TARGET_MAGNITUDE, encode_weights
from id3desk.training.trainer import TrainingResult
from id3desk.tree.feature import Feature, match_categories
from id3desk.tree.model import TreeModel

_MAX_EXTRA_CLASS_COUNT = 100


class SeparateTest(NamedTuple):
    predictions: ValidationPredictions
    overlap_count: int
    group_name: str | None  # None unless the test table has the model's group column
    notes: list[str]


def predict_new_rows(
    training_result: TrainingResult,
    training_table: TableLike,
    test_table: TableLike,
    progress: ProgressCallback,
    row_filter: str,
) -> SeparateTest:
    """Raises InputError if no row of `test_table` is usable, or if it lacks a required column."""
    model, group_name = training_result.model, training_result.source_dataset.group_name
    values, unseen_classes = _encode_target(model, test_table)
    is_used, notes = ~np.isnan(values), []
    if unusable_count := np.count_nonzero(~is_used):
        notes.append(
            f"Left out of the test for a blank or unreadable {model.target_name}: "
            f"{format_count(int(unusable_count), 'row')}."
        )
    if row_filter:
        assert isinstance(training_table, Table) and isinstance(test_table, Table)
        is_match = _match_row_filter(row_filter, training_table, test_table)
        if not (is_used & is_match).any():
            raise InputError(f"No row of the test table matches the row filter {row_filter}.")
        if filtered_count := int(np.count_nonzero(is_used & ~is_match)):
            notes.append(
                f"Left out of the test by the row filter: {format_count(filtered_count, 'row')}."
            )
        is_used &= is_match
    weights = _encode_test_weights(model, training_table, test_table, is_used, notes)
    if weights is not None:
        is_used &= weights > 0
    terminal_nodes = find_terminal_nodes(model, test_table, scale_progress(progress, 0, 0.3))
    overlap = find_overlap(
        training_result, training_table, test_table, values, scale_progress(progress, 0.3, 1)
    )
    copy_count = int(np.count_nonzero(overlap.is_training_row & is_used))
    group_row_count = int(np.count_nonzero(overlap.is_training_group & is_used))
    row_indices = np.flatnonzero(is_used & ~(overlap.is_training_row | overlap.is_training_group))
    if overlap_text := _describe_overlap(copy_count, group_row_count, group_name):
        if not len(row_indices):
            message = (
                f"No row of the test table is new to the tree: it holds only {overlap_text}. "
                "Test on other rows, or leave out the test table to cross-validate."
            )
            if group_row_count:
                message += f" If both tables number their own {group_name}, renumber one of them."
            raise InputError(message)
        notes.insert(0, f"Left out of the test as not new: {overlap_text}.")
    observed = values[row_indices]
    predictions = build_predictions(
        model,
        terminal_nodes[row_indices],
        observed if model.is_regression else observed.astype(int),
        unseen_classes=unseen_classes,
        table_row_indices=row_indices,
        weights=None if weights is None else weights[row_indices],
    )
    if overlap.unit_codes is not None:
        predictions = replace(predictions, unit_codes=overlap.unit_codes[row_indices])
    elif group_name:
        notes.append(
            f"The test table has no column {group_name}, so it may hold "
            f"{derive_unit_noun(group_name)} that the tree learned from."
        )
        group_name = None
    return SeparateTest(predictions, copy_count + group_row_count, group_name, notes)


def _encode_target(model: TreeModel, rows: TableLike) -> tuple[FloatArray, list[str]]:
    """Return each row's number or class index (NaN if missing), and the classes to append."""
    target_column = find_input(model.target_feature, rows)
    if target_column is None:
        raise InputError(
            f"These rows have no column “{model.target_name}”, so the tree's answers cannot be "
            "checked. Choose a table that has the true answers."
        )
    if model.is_regression:
        numbers = model.target_feature.encode_column(target_column)
        is_usable = np.abs(numbers) <= MAX_TARGET_MAGNITUDE
        if not is_usable.any():
            raise InputError(
                f"“{model.target_name}” in these rows holds no numbers, so the tree's answers "
                "cannot be checked. Choose a table that has the true values."
            )
        return np.where(is_usable, numbers, np.nan), []
    class_names, name_indices, codes = encode_labels(target_column)
    class_indices = match_categories(class_names, model.classes)
    unseen_indices = np.flatnonzero(~(class_indices >= 0))
    unseen_count, class_count = len(unseen_indices), len(model.classes)
    if unseen_count == len(class_names) or unseen_count > class_count + _MAX_EXTRA_CLASS_COUNT:
        raise InputError(
            f"“{model.target_name}” in these rows does not hold the classes that the tree knows, "
            f"such as “{model.classes[0]}”. Spell them as in the table that it learned from."
        )
    class_indices[unseen_indices] = class_count + np.arange(unseen_count)
    unseen_classes = [class_names[index] for index in unseen_indices]
    return np.append(class_indices, np.nan)[name_indices][codes], unseen_classes


def _match_row_filter(row_filter: str, training_table: Table, test_table: Table) -> BoolArray:
    """Evaluate `row_filter` on `test_table`, after deriving the computed columns that it lacks."""
    columns = list(test_table.columns)
    for column in training_table.columns:
        derivation = get_derivation(column)
        if derivation and find_name_index(test_table.names, column.name) is None:
            feature = Feature(column.name, column.column_type, derivation=derivation)
            if (derived := find_input(feature, test_table)) is not None:
                columns.append(as_column(derived).replace(name=column.name))
    try:
        return Table(tuple(columns)).evaluate_condition(row_filter)
    except InputError as error:
        raise InputError(f"The row filter {row_filter} cannot be applied. {error}") from error


def _encode_test_weights(
    model: TreeModel,
    training_table: TableLike,
    test_table: TableLike,
    is_used: BoolArray,
    notes: list[str],
) -> FloatArray | None:
    """Read the training table's weight column from `test_table`, or add to `notes` if absent."""
    marked_names = (
        name
        for name, column in get_columns_by_name(training_table).items()
        if isinstance(column, Column) and column.is_weight
    )
    name = model.settings.weights or next(marked_names, None)
    if name is None:
        return None
    columns = get_columns_by_name(test_table)
    index = find_name_index(list(columns), name)
    if index is None:
        notes.append(f"The test table has no column {name}, so each of its rows counts equally.")
        return None
    return encode_weights(name, list(columns.values())[index], is_used)


def _describe_overlap(copy_count: int, group_row_count: int, group_name: str | None) -> str:
    phrases = []
    if group_row_count:
        phrases.append(
            f"{format_count(group_row_count, 'row')} whose {group_name} is in the training table"
        )
    if copy_count:
        phrases.append(f"{format_count(copy_count, 'row')} also found in the training table")
    return format_list(phrases)
