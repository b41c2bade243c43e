"""Applies a model to rows: encoding, routing and predictions."""

import numpy as np
import pandas as pd

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.prediction.inputs import match_inputs
from id3desk.table.core.dataframes import TableLike
from id3desk.tree.model import TreeModel
from id3desk.tree.routing import route_rows

MAX_SERIAL_ROW_COUNT = 50_000  # larger inputs are encoded in worker threads

type EncodedInputs = dict[int, FloatArray]  # results of `Feature.encode_column`, by feature index


def encode_inputs(model: TreeModel, rows: TableLike) -> EncodedInputs:
    """Encode the column of each used feature. Raises InputError if a column is missing."""
    features = model.used_features
    columns = match_inputs(features, rows)
    encoded_columns = map_parallel(
        lambda index: features[index].encode_column(columns[index]),
        range(len(features)),
        use_threads=len(rows) > MAX_SERIAL_ROW_COUNT,
    )
    return dict(zip(model.used_feature_indices, encoded_columns, strict=True))


def route_inputs(
    model: TreeModel,
    inputs: EncodedInputs,
    row_count: int,
    progress: ProgressCallback = ignore_progress,
) -> IntArray:
    """Return the terminal node of each encoded row, shape (row_count,)."""
    return route_rows(
        model.tree,
        lambda feature_index, batch: inputs[feature_index][batch],
        np.zeros(row_count, np.int64),
        progress,
    )


def find_terminal_nodes(
    model: TreeModel, rows: TableLike, progress: ProgressCallback = ignore_progress
) -> IntArray:
    """Return the terminal node of each row. Raises InputError if a column is missing."""
    return route_inputs(model, encode_inputs(model, rows), len(rows), progress)


def predict_labels(model: TreeModel, rows: TableLike) -> pd.Series:
    """Return the predicted class label, or number, of each row."""
    predictions = model.predictions[find_terminal_nodes(model, rows)]
    values = (
        predictions
        if model.is_regression
        else pd.array(model.classes, dtype="str").take(predictions)
    )
    return pd.Series(values, index=_get_index(rows), name="Prediction", copy=False)


def predict_probabilities(model: TreeModel, rows: TableLike) -> pd.DataFrame:
    """Return one column per class. Raises InputError for a regression tree."""
    if model.is_regression:
        raise InputError(
            f"This tree predicts “{model.target_name}” as a number, so it has no class "
            'probabilities. Use predict_interval, or train with task="classification".'
        )
    probabilities = model.compute_probabilities(find_terminal_nodes(model, rows))
    return pd.DataFrame(probabilities, _get_index(rows), list(model.classes), copy=False)


def predict_intervals(model: TreeModel, rows: TableLike) -> pd.DataFrame:
    """Return the columns "low" and "high". Raises InputError for a classification tree."""
    if not model.is_regression:
        raise InputError(
            f"This tree predicts “{model.target_name}” as classes, so it has no prediction "
            'interval. Use predict_proba, or train with task="regression".'
        )
    intervals = model.intervals[find_terminal_nodes(model, rows)]
    return pd.DataFrame(intervals, _get_index(rows), ["low", "high"], copy=False)


def _get_index(rows: TableLike) -> pd.Index | None:
    return rows.index if isinstance(rows, pd.DataFrame) else None
