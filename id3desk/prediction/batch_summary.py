"""Summary sentences for a batch prediction: totals, known target values and input warnings."""

from collections.abc import Iterator

import numpy as np

from id3desk.common.arrays import Array, FloatArray, IntArray
from id3desk.common.formatting import format_count, format_list, format_percent
from id3desk.common.quoting import quote_text
from id3desk.prediction.input_warnings import InputWarning
from id3desk.prediction.inputs import find_input
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import as_column
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import infer_parse_options
from id3desk.table.parsing.categories import is_missing_marker
from id3desk.table.parsing.string_arrays import map_strings
from id3desk.tree.feature import UNSEEN_CODE, Feature
from id3desk.tree.model import TreeModel

MAX_LISTED_CLASSES = 6

# In display order. `rows` is a count such as "3 rows".
_WARNING_COUNT_TEMPLATES = {
    InputWarning.UNPARSABLE: "{rows} could not be read, and counted as blank",
    InputWarning.UNSEEN: "{rows} had a value that the tree has never seen",
    InputWarning.NO_BRANCH: "{rows} had a value that no similar training row had",
    InputWarning.OUT_OF_RANGE: "{rows} lay outside what the tree learned from",
    InputWarning.MISSING: "{rows} had a blank where the tree asked",
    InputWarning.FRACTION: (
        "{rows} had fractions such as 0.45, which were read as percentages such as 45%"
    ),
    InputWarning.NO_PERCENT_SIGN: "{rows} had no percent sign, so that 0.45 was read as 0.45%",
}


def describe_predictions(model: TreeModel, table: Table, predictions: Array) -> Iterator[str]:
    """Yield the totals, and a comparison with the target column if `table` has one.

    `predictions` holds a class index or a number per row.
    """
    describe_totals, describe_comparison = (
        (_describe_range, _describe_errors)
        if model.is_regression
        else (_describe_class_totals, _describe_agreement)
    )
    yield describe_totals(model, predictions)
    if (source := find_input(model.target_feature, table)) is not None:
        yield from describe_comparison(model, as_column(source), predictions)


def _describe_range(model: TreeModel, predictions: FloatArray) -> str:
    subject = (
        f"Predicted {quote_text(model.target_name)} for {format_count(len(predictions), 'row')}"
    )
    if not len(predictions):
        return f"{subject}."
    lowest, highest, mean = map(
        model.format_target_value, (predictions.min(), predictions.max(), predictions.mean())
    )
    if lowest == highest:
        return f"{subject}: {mean}."
    return f"{subject}: {lowest} to {highest}, {mean} on average."


def _describe_errors(model: TreeModel, column: Column, predictions: FloatArray) -> Iterator[str]:
    parsed = model.target_feature.parse_scaled_column(column)
    errors = np.abs(parsed.numbers.take(parsed.codes) - predictions)
    if len(errors := errors[~np.isnan(errors)]):
        yield (
            f"The prediction is off from {quote_text(column.name)} by "
            f"{model.format_target_value(errors.mean())} on average, in the "
            f"{format_count(len(errors), 'row')} with a number there."
        )


def _describe_class_totals(model: TreeModel, predictions: IntArray) -> str:
    counts = np.bincount(predictions, minlength=len(model.classes))
    totals = [
        f"{counts[class_index]:,} {quote_text(model.classes[class_index])}"
        for class_index in np.argsort(-counts, kind="stable").tolist()
        if counts[class_index]
    ]
    totals_text = format_list(totals, max_items=MAX_LISTED_CLASSES) or "none"
    return f"Classified {format_count(len(predictions), 'row')}: {totals_text}."


def _describe_agreement(model: TreeModel, column: Column, predictions: IntArray) -> Iterator[str]:
    true_labels = model.target_feature.encode_column(column)
    is_marker = map_strings(is_missing_marker, column.raw_values, bool).take(column.codes)
    true_labels[is_marker & (true_labels == UNSEEN_CODE)] = np.nan  # "?" is missing, not an error
    labeled_count = int(np.count_nonzero(~np.isnan(true_labels)))
    if (true_labels >= 0).any():
        correct_count = int(np.count_nonzero(true_labels == predictions))
        yield (
            f"The prediction agrees with {quote_text(column.name)} in {correct_count:,} of the "
            f"{format_count(labeled_count, 'row')} that have it "
            f"({format_percent(correct_count / labeled_count)})."
        )
    elif labeled_count:
        classes_text = format_list(
            list(map(quote_text, model.classes)), max_items=MAX_LISTED_CLASSES
        )
        yield (
            f"{quote_text(column.name)} was not compared with the prediction: none of its values "
            f"is among the tree’s answers, {classes_text}."
        )


def describe_warning_counts(column: Column, warnings: IntArray) -> Iterator[str]:
    """Yield a sentence for each `InputWarning` in `warnings`, shape (rows,), with its first row."""
    counts = np.bincount(warnings, minlength=len(InputWarning)).tolist()
    for warning, template in _WARNING_COUNT_TEMPLATES.items():
        if not counts[warning]:
            continue
        row_index = int(np.argmax(warnings == warning))
        example = f"row {row_index + 1:,}"
        if warning != InputWarning.MISSING:
            example = f"{quote_text(column.get_cell_text(row_index))} in {example}"
        if counts[warning] > 1:
            example = f"first: {example}"
        count_text = template.format(rows=format_count(counts[warning], "row"))
        yield f"{quote_text(column.name)}: {count_text} ({example})."


def describe_ambiguous_parsing(feature: Feature, column: Column) -> Iterator[str]:
    """Yield a sentence if the training parse options decided an ambiguous number or date."""
    if feature.column_type == "category" or column.has_fixed_parse_options(feature.column_type):
        return
    if (parsed := feature.parse_scaled_column(column)) is column:
        return
    inference = infer_parse_options(column, feature.column_type, parsed.parse_options)
    if inference.evidence is None and (text := inference.ambiguous_text):
        value = parsed.numbers[np.argmax(np.strings.strip(parsed.raw_values) == text)]
        yield (
            f"{quote_text(column.name)}: for classifying, {quote_text(text)} was read as "
            f"{feature.format_value(value)}, the way the tree’s own table was written."
        )
