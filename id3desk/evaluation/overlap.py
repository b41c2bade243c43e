"""Finds the rows of a separate test table that overlap the training data."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from id3desk.common.arrays import Array, BoolArray, FloatArray, IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.prediction.inputs import find_input
from id3desk.table.core.dataframes import (
    ColumnLike,
    TableLike,
    as_column,
    encode_labels,
    get_column_type,
    get_columns_by_name,
)
from id3desk.table.core.table import find_name_index
from id3desk.table.parsing.string_arrays import map_strings
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.hashing import scramble_hashes
from id3desk.training.trainer import TrainingResult
from id3desk.tree.feature import Feature

MAX_CHANCE_MATCH_PROBABILITY = 1e-3
MIN_NATURAL_REPEAT_FRACTION = 0.01
SIGNIFICANT_Z_SCORE = 3
MIN_PATTERNS_FOR_SIMILARITY = 10


class Overlap(NamedTuple):
    """Disjoint masks over the test rows."""

    is_training_row: BoolArray
    is_training_group: BoolArray
    unit_codes: IntArray | None  # the test rows' groups, if the test has the group column


def find_overlap(
    training_result: TrainingResult,
    training_table: TableLike,
    test_table: TableLike,
    test_values: FloatArray,
    progress: ProgressCallback = ignore_progress,
) -> Overlap:
    """Mark the rows of `test_table` that occur in `training_table`, or whose group does.

    `training_table` is the table behind `training_result`. `test_values` holds the class index or
    the target number of each test row, or NaN if it is missing.
    """
    dataset, test_count = training_result.source_dataset, len(test_table)
    training_columns = get_columns_by_name(training_table)
    test_columns = get_columns_by_name(test_table)

    def find_test_column(name: str) -> ColumnLike | None:
        index = find_name_index(list(test_columns), name)
        return None if index is None else list(test_columns.values())[index]

    # Training rows come first in every array of hashes.
    input_hashes, feature_indices = np.zeros(len(dataset) + test_count, np.uint64), []
    for index, encoded in enumerate(dataset.features):
        progress(index / len(dataset.features))
        if (test_column := find_input(encoded.feature, test_table)) is not None:
            values = np.append(
                encoded.values.take(encoded.codes), encoded.feature.encode_column(test_column)
            )
            input_hashes = _extend_hashes(input_hashes, values)
            feature_indices.append(index)
    row_hashes = _extend_hashes(input_hashes, np.append(dataset.target_values, test_values))
    input_codes = [dataset.features[index].codes for index in feature_indices]
    is_training_row = _match_improbable_rows(dataset, input_hashes, input_codes)
    if dataset.is_regression:  # unlike an equal class, an equal number is strong evidence
        target_codes = np.unique(dataset.target_values, return_inverse=True)[1]
        is_training_row |= _match_improbable_rows(dataset, row_hashes, [*input_codes, target_codes])
    is_training_row |= _match_excess_rows(row_hashes, len(dataset))
    for name, column in training_columns.items():
        is_identifier = get_column_type(column) == "identifier" or name in dataset.identifier_names
        if is_identifier and (test_column := find_test_column(name)) is not None:
            identifiers = np.append(
                _hash_cells(column)[dataset.table_row_indices], _hash_cells(test_column)
            )
            is_training_row |= _match_identified_rows(row_hashes, identifiers, len(dataset))

    group_name = dataset.group_name
    if not group_name or (test_groups := find_test_column(group_name)) is None:
        return Overlap(is_training_row, np.zeros(test_count, bool), None)
    labels, label_indices, codes = encode_labels(training_columns[group_name])
    seen_indices = np.setdiff1d(label_indices[codes[dataset.table_row_indices]], [-1]).tolist()
    seen_groups = Feature(group_name, "category", tuple(labels[index] for index in seen_indices))
    is_training_group = seen_groups.encode_column(test_groups) >= 0
    return Overlap(
        is_training_row & ~is_training_group, is_training_group, _encode_units(test_groups)
    )


def _encode_units(group_column: ColumnLike) -> IntArray:
    """Return each row's group code. A row with a missing group is a unit of its own."""
    labels, label_indices, codes = encode_labels(group_column)
    group_codes = label_indices[codes]
    return np.where(group_codes < 0, len(labels) + np.arange(len(codes)), group_codes)


def _extend_hashes(hashes: Array, values: Array) -> Array:
    canonical = np.where(np.isnan(values), np.inf, values + 0.0)  # one bit pattern per value
    return scramble_hashes(scramble_hashes(hashes) ^ canonical.view(np.uint64))


def _hash_cells(column_like: ColumnLike) -> Array:
    column = as_column(column_like)
    return map_strings(hash, column.raw_values, np.int64).view(np.uint64).take(column.codes)


def _match_improbable_rows(
    dataset: Dataset, hashes: IntArray, column_codes: list[IntArray]
) -> BoolArray:
    """Mark test rows that equal a training row in a way that chance does not explain.

    `column_codes` holds the training rows' codes for each column behind `hashes`.
    """
    patterns, first_rows = np.unique(hashes[: len(dataset)], return_index=True)
    pattern_indices = pd.Index(patterns).get_indexer(hashes[len(dataset) :])
    has_natural_repeats = len(patterns) < (1 - MIN_NATURAL_REPEAT_FRACTION) * len(dataset)
    if has_natural_repeats and not dataset.has_shared_units:
        return np.zeros(len(pattern_indices), bool)
    probabilities = np.full(len(patterns), float(len(patterns)))
    for all_codes in column_codes:
        codes = all_codes[first_rows]
        probabilities *= np.bincount(codes)[codes] / len(codes)
    is_improbable = probabilities < MAX_CHANCE_MATCH_PROBABILITY
    if dataset.copied_row_count and len(column_codes) >= len(dataset.features):
        # In a class whose identical rows are copies, so is an identical test row.
        is_copy = np.bincount(dataset.unit_codes)[dataset.unit_codes] > 1
        is_improbable |= np.isin(dataset.target_values[first_rows], dataset.target_values[is_copy])
    return np.asarray(np.append(is_improbable, False)[pattern_indices])


def _match_excess_rows(hashes: IntArray, training_count: int) -> BoolArray:
    """If the tables share more rows than two samples would, pair each with one training row."""
    codes, patterns = pd.factorize(hashes)
    test_codes = codes[training_count:]
    training_counts = np.bincount(codes[:training_count], minlength=len(patterns))
    test_counts = np.bincount(test_codes, minlength=len(patterns))
    if not (
        _has_excess_singleton_matches(training_counts, test_counts)
        or _has_near_equal_counts(training_counts, test_counts)
    ):
        return np.zeros(len(test_codes), bool)
    occurrences = pd.Series(test_codes).groupby(test_codes).cumcount().to_numpy()
    return np.asarray(occurrences < training_counts[test_codes])


def _has_excess_singleton_matches(training_counts: IntArray, test_counts: IntArray) -> bool:
    """Compare the recurrence of rows seen once in training with its Good-Turing estimate."""
    is_singleton = training_counts == 1
    singleton_count = np.count_nonzero(is_singleton)
    if not singleton_count:
        return False
    doubleton_count = np.count_nonzero(training_counts == 2)
    doubleton_bound = doubleton_count + 2 * np.sqrt(doubleton_count + 1) + 1
    rate = 2 * doubleton_bound / singleton_count * test_counts.sum() / training_counts.sum()
    match_count = np.count_nonzero(test_counts[is_singleton])
    return _exceeds_chance(match_count, singleton_count, -np.expm1(-rate))


def _has_near_equal_counts(training_counts: IntArray, test_counts: IntArray) -> bool:
    """Two samples have a chi-squared statistic of at least about 1 per distinct row."""
    statistic = np.mean((training_counts - test_counts) ** 2 / (training_counts + test_counts))
    return bool(statistic <= (0.1 if len(test_counts) >= MIN_PATTERNS_FOR_SIMILARITY else 0))


def _match_identified_rows(
    hashes: IntArray, identifiers: IntArray, training_count: int
) -> BoolArray:
    """Mark equal rows with equal identifiers, unless both tables merely number their rows."""

    def match_keys(keys: IntArray) -> BoolArray:
        return pd.Index(keys[training_count:]).isin(keys[:training_count])

    is_match = match_keys(scramble_hashes(identifiers) ^ hashes)
    counts = np.unique(hashes[:training_count], return_counts=True)[1]
    collision_probability = counts @ (counts - 1) / training_count**2
    candidate_count = np.count_nonzero(match_keys(identifiers))
    is_excess = _exceeds_chance(np.count_nonzero(is_match), candidate_count, collision_probability)
    return is_match & is_excess


def _exceeds_chance(success_count: int, trial_count: int, probability: float) -> bool:
    expected = trial_count * probability
    return bool(
        success_count > expected + SIGNIFICANT_Z_SCORE * np.sqrt(expected * (1 - probability))
    )
