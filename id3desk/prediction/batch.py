"""Prediction for a whole table, with a probability or interval, a rule and a note per row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from id3desk.common.arrays import Array, BoolArray, IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.prediction.batch_summary import (
    describe_ambiguous_parsing,
    describe_predictions,
    describe_warning_counts,
)
from id3desk.prediction.inference import route_inputs
from id3desk.prediction.input_warnings import (
    NODE_NOTES,
    InputWarning,
    apply_path_rules,
    encode_with_warnings,
    filter_warnings_by_path,
    format_warning,
    get_node_note_indices,
)
from id3desk.prediction.inputs import (
    find_input,
    find_missing_inputs,
    get_input_features,
    match_inputs,
)
from id3desk.prediction.result_format import (
    format_probability,
    format_result_number,
    get_result_column_names,
)
from id3desk.prediction.row_prediction import MAX_RULE_CATEGORIES, format_rule_reference
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import as_column
from id3desk.table.core.table import Table
from id3desk.table.io.raw.header import make_unique_names
from id3desk.table.parsing.parse_options import STRING_DTYPE
from id3desk.table.parsing.string_arrays import iterate_slices
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.rules import iterate_rules, join_conditions

MAX_CACHED_SENTENCES = 10_000


@dataclass(frozen=True, eq=False)
class BatchPrediction:
    table: Table  # the input columns, followed by `get_result_column_names`
    total_lines: tuple[str, ...]  # totals, and a comparison with known target values
    warning_lines: tuple[str, ...]  # one per column and warning type
    flagged_row_indices: IntArray  # the rows with at least one input warning

    @property
    def summary_lines(self) -> tuple[str, ...]:
        return self.total_lines + self.warning_lines


class _EncodedTexts(NamedTuple):
    """A dictionary-encoded column: the text of row `i` is `texts[codes[i]]`."""

    texts: Array
    codes: IntArray


class _CheckedInput(NamedTuple):
    feature: Feature
    column: Column
    warnings: IntArray  # an `InputWarning` for each row


def find_missing_columns(model: TreeModel, table: Table) -> list[str]:
    """Return the names of the used features that match no column of `table`."""
    return find_missing_inputs(model.used_features, table.names)


def predict_table(
    model: TreeModel,
    table: Table,
    progress: ProgressCallback = ignore_progress,
    substitutes: Mapping[str, str | None] | None = None,
) -> BatchPrediction:
    """Predict every row of `table`. Raises InputError if a used feature has no column.

    `substitutes` maps a feature name to a column name, or to None for an all-missing input.
    """
    matched_columns = map(as_column, match_inputs(model.used_features, table, substitutes))
    columns = dict(zip(model.used_feature_indices, matched_columns, strict=True))
    inputs, warnings = {}, {}
    for encoded_count, (index, column) in enumerate(columns.items()):
        progress(0.4 * encoded_count / len(columns))
        inputs[index], warnings[index] = encode_with_warnings(model.features[index], column)
    terminal_nodes = route_inputs(model, inputs, len(table), scale_progress(progress, 0.4, 0.6))

    checked_inputs = list(_check_sources(model, table, substitutes))
    for index, column in columns.items():
        progress(0.6)
        row_warnings = filter_warnings_by_path(model, index, warnings[index], terminal_nodes)
        checked_inputs.append(_CheckedInput(model.features[index], column, row_warnings))
    is_flagged = np.zeros(len(table), bool)
    warning_lines: list[str] = []
    for feature, column, row_warnings in checked_inputs:
        progress(0.6)
        is_flagged |= row_warnings != InputWarning.NONE
        warning_lines += describe_warning_counts(column, row_warnings)
        warning_lines += describe_ambiguous_parsing(feature, column)

    encode_predictions = _encode_numbers if model.is_regression else _encode_classes
    result_columns = (
        *encode_predictions(model, terminal_nodes, scale_progress(progress, 0.6, 0.7)),
        Column("", *_encode_rules(model, terminal_nodes, scale_progress(progress, 0.7, 0.85))),
        Column(
            "",
            *_encode_notes(
                model, checked_inputs, terminal_nodes, scale_progress(progress, 0.85, 1)
            ),
        ),
    )
    return BatchPrediction(
        table=_append_columns(table, result_columns, get_result_column_names(model)),
        total_lines=tuple(describe_predictions(model, table, model.predictions[terminal_nodes])),
        warning_lines=tuple(warning_lines),
        flagged_row_indices=np.flatnonzero(is_flagged),
    )


def _check_sources(
    model: TreeModel, table: Table, substitutes: Mapping[str, str | None] | None
) -> Iterator[_CheckedInput]:
    """Yield the columns that only formulas read. A formula can hide their invalid values."""
    used_names = {feature.name for feature in model.used_features}
    is_tested = np.zeros(len(table), bool)
    for feature in get_input_features(model.used_features):
        source = None if feature.name in used_names else find_input(feature, table, substitutes)
        if source is not None:
            _, warnings = encode_with_warnings(feature, column := as_column(source))
            yield _CheckedInput(feature, column, apply_path_rules(warnings, is_tested, is_tested))


def _append_columns(table: Table, columns: tuple[Column, ...], names: tuple[str, ...]) -> Table:
    unique_names = make_unique_names([*table.names, *names])[-len(names) :]
    # A workbook stores a column of fixed type as values, which would turn 1.10 into 1.1.
    input_columns = (column.replace(is_type_fixed=False) for column in table.columns)
    named_columns = (
        column.replace(name=name) for column, name in zip(columns, unique_names, strict=True)
    )
    return replace(table, columns=(*input_columns, *named_columns), notes=())


def _create_number_column(texts: Array, codes: IntArray) -> Column:
    return Column("", texts, codes).replace(column_type="number", is_type_fixed=True)


def _encode_classes(
    model: TreeModel, terminal_nodes: IntArray, progress: ProgressCallback
) -> Iterator[Column]:
    """Yield the predicted class, whose codes are the class indices, and its probability."""
    class_indices = model.predictions.astype(np.int32).take(terminal_nodes)
    yield Column("", np.array(model.classes, STRING_DTYPE), class_indices)
    progress(0.5)
    is_reached, node_codes = _index_reached_nodes(model, terminal_nodes)
    texts = [format_probability(x) for x in model.probabilities[is_reached].tolist()]
    yield _create_number_column(*_factorize_texts(texts, node_codes.take(terminal_nodes)))


def _encode_numbers(
    model: TreeModel, terminal_nodes: IntArray, progress: ProgressCallback
) -> Iterator[Column]:
    """Yield the predicted number and the two bounds of its interval."""
    is_reached, node_codes = _index_reached_nodes(model, terminal_nodes)
    codes = node_codes.take(terminal_nodes)
    output_arrays = model.predictions, *model.intervals.T
    for finished_count, node_values in enumerate(output_arrays):
        progress(finished_count / len(output_arrays))
        texts = [
            format_result_number(model.target_feature, x) for x in node_values[is_reached].tolist()
        ]
        yield _create_number_column(*_factorize_texts(texts, codes))


def _factorize_texts(texts: list[str], codes: IntArray) -> _EncodedTexts:
    text_codes, distinct_texts = pd.factorize(np.array(texts, object))
    return _EncodedTexts(distinct_texts.astype(STRING_DTYPE), text_codes.astype(np.int32)[codes])


def _index_reached_nodes(model: TreeModel, terminal_nodes: IntArray) -> tuple[BoolArray, IntArray]:
    """Return a mask of the nodes in `terminal_nodes`, and each one's index among them."""
    is_reached = np.bincount(terminal_nodes, minlength=len(model.tree)) > 0
    return is_reached, np.cumsum(is_reached, dtype=np.int32) - 1


def _encode_rules(
    model: TreeModel, terminal_nodes: IntArray, progress: ProgressCallback
) -> _EncodedTexts:
    is_reached, node_codes = _index_reached_nodes(model, terminal_nodes)
    texts = np.empty(node_codes[-1] + 1, STRING_DTYPE)
    format_condition = lru_cache(MAX_CACHED_SENTENCES)(  # consecutive rules share conditions
        lambda condition, wording: condition.format_sentence(MAX_RULE_CATEGORIES)
    )
    for finished_count, rule in enumerate(iterate_rules(model, is_reached)):
        progress(finished_count / len(texts))
        conditions_text = join_conditions(format_condition(x, x.wording) for x in rule.conditions)
        rule_text = format_rule_reference(model, rule.node_index, conditions_text)
        texts[node_codes[rule.node_index]] = rule_text
    return _EncodedTexts(texts, node_codes.take(terminal_nodes))


def _encode_notes(
    model: TreeModel,
    checked_inputs: list[_CheckedInput],
    terminal_nodes: IntArray,
    progress: ProgressCallback,
) -> _EncodedTexts:
    """Prepend each feature's warning to the node notes, formatting each combination once."""
    notes, codes = list(NODE_NOTES), get_node_note_indices(model, terminal_nodes)
    for finished_count, (feature, _, row_warnings) in enumerate(reversed(checked_inputs)):
        row_indices = np.flatnonzero(row_warnings)
        pair_keys = codes[row_indices] * len(InputWarning) + row_warnings[row_indices]
        pair_indices, distinct_keys = pd.factorize(pair_keys)
        codes[row_indices] = len(notes) + pair_indices
        sentences = [
            format_warning(feature, warning) if warning else "" for warning in InputWarning
        ]
        for chunk in iterate_slices(len(distinct_keys)):
            progress(finished_count / len(checked_inputs))
            pairs = (divmod(key, len(InputWarning)) for key in distinct_keys[chunk].tolist())
            notes += [f"{sentences[warning]} {notes[code]}".rstrip() for code, warning in pairs]
    codes, used_codes = pd.factorize(codes)
    texts = np.empty(len(used_codes), STRING_DTYPE)
    for chunk in iterate_slices(len(used_codes)):
        texts[chunk] = [notes[code] for code in used_codes[chunk].tolist()]
    return _EncodedTexts(texts, codes.astype(np.int32))
