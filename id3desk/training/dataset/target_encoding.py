"""Encodes the target column and the weight column."""

from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from id3desk.common.arrays import Array, BoolArray, FloatArray, IntArray
from id3desk.common.errors import InputError
from id3desk.common.limits import MAX_CLASSES
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import (
    ColumnLike,
    as_column,
    encode_labels,
    get_column_type,
    get_row_numbers,
)
from id3desk.table.core.number_format import NumberFormat, infer_number_format
from id3desk.table.parsing.parse_options import ParseOptions
from id3desk.training.dataset.feature_encoding import ALL_ROWS, encode_feature
from id3desk.tree.feature import Feature
from id3desk.tree.settings import Task

MAX_NUMERIC_CLASSES = 10  # more distinct numbers than this mean regression
MAX_FORMAT_SAMPLE_SIZE = 1_000
MAX_TARGET_MAGNITUDE = 1e100  # keeps sums of squares finite


class EncodedTarget(NamedTuple):
    labels: IntArray  # per row, the class index or the rank of the number; -1 if missing
    values: Array  # per row, the class index or the number
    classes: tuple[str, ...] = ()
    numeric_feature: Feature | None = None


def encode_target(name: str, column: ColumnLike, task: Task | None) -> EncodedTarget:
    """Raises `InputError` if the column is empty or does not suit `task`."""
    is_number = get_column_type(column) == "number"
    if task == "regression" and not is_number:
        raise InputError(
            f"“{name}” is not a column of numbers, so it cannot be predicted by regression. "
            "Set its type to number, or predict its values as classes."
        )
    if is_number and task != "classification":
        encoded = encode_feature(name, column, ALL_ROWS)
        if len(encoded.values) - 1 > (0 if task else MAX_NUMERIC_CLASSES):
            if np.abs(encoded.values[1:]).max() > MAX_TARGET_MAGNITUDE:
                raise InputError(
                    f"“{name}” has a number beyond {MAX_TARGET_MAGNITUDE:g}, which is too large "
                    "to predict. Correct that cell, or use a larger unit."
                )
            ranks = encoded.codes.astype(np.int32) - 1
            feature = msgspec.structs.replace(
                encoded.feature, number_format=_infer_format(column, encoded.values)
            )
            return EncodedTarget(ranks, encoded.values[encoded.codes], (), feature)
    return _encode_classes(name, column)


def _infer_format(column: ColumnLike, values: FloatArray) -> NumberFormat | None:
    if not isinstance(column, Column):  # formatting every number of a Series would be slow
        column = pd.Series(values[1 :: len(values) // MAX_FORMAT_SAMPLE_SIZE + 1])
    return infer_number_format(as_column(column))


def _encode_classes(name: str, column: ColumnLike) -> EncodedTarget:
    column = as_column(column)
    labels, label_indices, codes = encode_labels(column)
    if not labels:
        raise InputError(f"“{name}” is blank in every row. Fill it in, or predict another column.")
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"“{name}” has {len(labels):,} different values, and a tree can tell at most "
            f"{MAX_CLASSES} classes apart. Group its values into ranges, or predict another column."
        )
    classes = labels if column.is_ordinal else sorted(labels)
    class_indices = np.array([*map(classes.index, labels), -1], np.int16)[label_indices][codes]
    return EncodedTarget(class_indices, class_indices, tuple(classes))


def encode_weights(name: str, column: ColumnLike, is_used: BoolArray) -> FloatArray:
    """Return each row's weight. Raises `InputError`, naming the row, for an unusable one."""
    options = column.parse_options if isinstance(column, Column) else ParseOptions()
    weights = get_row_numbers(column, "number", options)
    if len(invalid_rows := np.flatnonzero(is_used & ~(weights >= 0))):
        row = int(invalid_rows[0])
        cell = (
            column.get_cell_text(row)
            if isinstance(column, Column)
            else column.iloc[[row]].astype("string").fillna("").item()
        )
        value = f"“{cell}”" if cell.strip() else "blank"
        raise InputError(
            f"The weight in row {row + 1:,} of “{name}” is {value}. "
            "Every row needs a weight that is a number, 0 or more."
        )
    if not (weights[is_used] > 0).any():
        raise InputError(f"Every weight in “{name}” is 0. Give some rows a positive weight.")
    return weights
