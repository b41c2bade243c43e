"""Converts one table column into an `EncodedFeature`."""

import re

import numpy as np
import pandas as pd

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.ragged import compute_run_lengths, find_run_starts
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import (
    ColumnLike,
    as_column,
    encode_labels,
    get_column_type,
    get_row_numbers,
)
from id3desk.table.core.derivation import Derivation
from id3desk.table.parsing.parse_options import ParseOptions
from id3desk.table.parsing.string_arrays import iterate_slices
from id3desk.training.dataset.feature import MISSING_CODE, EncodedFeature
from id3desk.tree.feature import Feature

MAX_SORTED_CATEGORIES = 20_000  # sorting more would stall the window, and nobody reads them
MIN_ROWS_PER_RAW_VALUE = 4  # from here, ranking the distinct texts beats ranking the rows
MIN_COUNTING_SORT_ROWS, DECIMAL_SAMPLE_SIZE, MAX_COUNTERS_PER_ROW = 10_000, 500, 4
DECIMAL_SCALES = 10.0 ** np.arange(6)
ALL_ROWS = slice(None)

type RowSelection = IntArray | slice


def encode_feature(name: str, column: ColumnLike, rows: RowSelection) -> EncodedFeature:
    column_type = get_column_type(column)
    if column_type not in ("number", "date"):
        return _encode_categories(name, column, rows)
    parse_options = column.parse_options if isinstance(column, Column) else ParseOptions()
    if isinstance(column, Column) and len(column.raw_values) * MIN_ROWS_PER_RAW_VALUE < len(column):
        codes = column.codes[rows]
        # A column may still hold the texts of a totals row, or of cells that were edited.
        counts = (
            column.value_counts
            if rows is ALL_ROWS
            else np.bincount(codes, minlength=len(column.raw_values))
        )
        ranks, values = rank_values(np.where(counts > 0, column.numbers, np.nan))
        codes = ranks[codes]
    else:
        codes, values = rank_values(get_row_numbers(column, column_type, parse_options)[rows])
    feature = Feature(
        name, column_type, parse_options=parse_options, derivation=get_derivation(column)
    )
    return EncodedFeature(feature, codes, values)


def get_derivation(column: ColumnLike) -> Derivation | None:
    return column.derivation if isinstance(column, Column) else None


def rank_values(numbers: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return dense ranks, with `MISSING_CODE` for NaN, and the value of each rank."""
    return _rank_decimals(numbers) or _rank_by_sorting(numbers)


def _rank_decimals(numbers: FloatArray) -> tuple[IntArray, FloatArray] | None:
    """Counting sort, or None unless the numbers have few decimal places and a small range."""
    sample = numbers[:: len(numbers) // DECIMAL_SAMPLE_SIZE + 1]
    sample = sample[~np.isnan(sample)]
    if len(numbers) < MIN_COUNTING_SORT_ROWS or not len(sample) or np.abs(sample).max() > 1e12:
        return None
    scale = next((x for x in DECIMAL_SCALES if (np.rint(sample * x) / x == sample).all()), None)
    minimum, maximum = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    if scale is None or (maximum - minimum) * scale > MAX_COUNTERS_PER_ROW * len(numbers):
        return None
    offset = round(minimum * scale) - 1  # key 0 is for missing values
    keys, is_used = (
        np.empty(len(numbers), np.intp),
        np.zeros(round(maximum * scale) - offset + 1, bool),
    )
    for chunk in iterate_slices(len(numbers)):  # keeps the intermediate arrays in the CPU cache
        scaled = np.rint(numbers[chunk] * scale)
        if (np.abs(scaled / scale - numbers[chunk]) > 0).any():
            return None
        keys[chunk] = np.fmax(scaled - offset, MISSING_CODE)
    is_used[keys] = is_used[MISSING_CODE] = True
    values = (np.flatnonzero(is_used) + offset) / scale
    values[MISSING_CODE] = np.nan
    ranks = np.cumsum(is_used) - 1
    return ranks.astype(np.min_scalar_type(len(values))).take(keys), values


def _rank_by_sorting(numbers: FloatArray) -> tuple[IntArray, FloatArray]:
    # NaN would disable NumPy's fast sort, so missing values sort as the lowest value.
    numbers = np.append(np.where(np.isnan(numbers), -np.inf, numbers), -np.inf)
    order = np.argsort(numbers)
    starts = find_run_starts(numbers[order])
    ranks = np.empty(len(numbers), np.min_scalar_type(len(starts)))
    run_lengths = compute_run_lengths(starts, len(numbers))
    ranks[order] = np.repeat(np.arange(len(starts), dtype=ranks.dtype), run_lengths)
    values = numbers[order[starts]] + 0.0  # turns -0.0 into 0.0
    values[MISSING_CODE] = np.nan
    return ranks[:-1], values


def _encode_categories(name: str, column: ColumnLike, rows: RowSelection) -> EncodedFeature:
    column = as_column(column)
    labels, label_indices, codes = encode_labels(column)
    codes = codes[rows]
    used_indices = (
        range(len(labels))
        if rows is ALL_ROWS
        else np.setdiff1d(label_indices[codes], [-1]).tolist()
    )
    if column.is_ordinal:
        order = list(used_indices)  # the labels are in level order
    elif len(used_indices) <= MAX_SORTED_CATEGORIES:
        order = sorted(used_indices, key=lambda index: _get_natural_sort_key(labels[index]))
    else:
        order = np.asarray(used_indices)[np.argsort(_hash_labels(labels)[used_indices])].tolist()
    ranks = np.zeros(len(labels) + 1, np.min_scalar_type(len(labels)))
    ranks[order] = np.arange(1, len(order) + 1)
    categories = tuple(labels[index] for index in order)
    feature = Feature(
        name,
        "category",
        categories,
        parse_options=ParseOptions(missing_labels=column.parse_options.missing_labels),
        derivation=get_derivation(column),
        is_ordinal=column.is_ordinal,
    )
    values = np.append(np.nan, np.arange(len(order)))
    return EncodedFeature(feature, ranks[label_indices].take(codes), values)


def _hash_labels(labels: list[str]) -> IntArray:
    """Return sort keys that, unlike `hash`, are the same in every process."""
    hashes = np.empty(len(labels), np.uint64)
    for span in iterate_slices(len(labels)):
        hashes[span] = pd.util.hash_array(np.array(labels[span], object), categorize=False)
    return hashes


def _get_natural_sort_key(label: str) -> str:
    """Sort '5-9' before '10-14'."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label) + "\0" + label
