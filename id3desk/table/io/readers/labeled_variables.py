"""Converts a variable of a statistics package, with its value labels, to a column."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import as_column
from id3desk.table.core.type_inference import infer_levels
from id3desk.table.parsing.categories import is_missing_marker
from id3desk.table.parsing.numbers import format_exact_number
from id3desk.table.parsing.parse_options import STRING_DTYPE, ParseOptions

type _Value = Any  # a float in a numeric variable, and a str in a string variable


class Variable(NamedTuple):
    label: str
    value_labels: Mapping[_Value, str]
    missing_ranges: list[tuple[_Value, _Value]]  # user-missing values, with inclusive bounds
    measure: str  # "nominal", "ordinal", "scale" or "unknown"

    def is_user_missing(self, value: _Value) -> bool:
        return any(lower <= value <= upper for lower, upper in self.missing_ranges)


def convert_variable(series: pd.Series, variable: Variable) -> Column:
    """Return a category of labels if most values have one; otherwise the values themselves."""
    is_numeric = series.dtype.kind in "iuf"
    column = as_column(series).replace(label=" ".join(variable.label.split()))
    has_metadata = variable.value_labels or variable.missing_ranges
    if not has_metadata or not (is_numeric or pd.api.types.is_string_dtype(series.dropna())):
        return column.replace(column_type="category")  # inferred later, as in any other file
    labels = {
        value: label.strip()
        for value, label in variable.value_labels.items()
        if label.strip() and isinstance(value, str) != is_numeric and value == value
    }
    observed_values = set(series.dropna().unique().tolist()) - {""}
    declared_values = {lower for lower, upper in variable.missing_ranges if lower == upper}
    values = sorted({*observed_values, *labels, *declared_values})
    missing_values = set(filter(variable.is_user_missing, values))
    valid_values = observed_values - missing_values or {*labels} - missing_values
    nonresponse_codes = {value for value, label in labels.items() if _is_nonresponse_label(label)}
    response_codes = valid_values - nonresponse_codes
    is_mostly_labeled = 2 * len(response_codes.intersection(labels)) > len(response_codes)
    if is_numeric and not is_mostly_labeled and (response_codes or not labels):
        codes = tuple(map(float, sorted(missing_values | nonresponse_codes)))
        options = ParseOptions(missing_codes=codes)
        return column.replace(parse_options=options, is_type_fixed=True)
    texts = _format_values(values, labels)
    texts_by_raw_value = {_format_value(value): text for value, text in texts.items()}
    raw_values = [texts_by_raw_value.get(text, text) for text in column.raw_values.tolist()]
    # Labels for only some points, such as the ends, imply a scale.
    is_partial_scale = (
        is_numeric and variable.measure != "nominal" and response_codes - labels.keys()
    )
    is_ordinal = variable.measure == "ordinal" or is_partial_scale
    if is_ordinal:
        missing_values |= nonresponse_codes
    column = column.replace(
        raw_values=np.array(raw_values, STRING_DTYPE),
        column_type="category",
        is_type_fixed=True,
        parse_options=ParseOptions(
            missing_labels=tuple(texts[value] for value in sorted(missing_values))
        ),
    )
    if is_ordinal:
        return column.replace(
            levels=tuple(texts[value] for value in values if value not in missing_values)
        )
    return column if variable.measure == "nominal" else infer_levels(column)


def _is_nonresponse_label(label: str) -> bool:
    """Whether `label` is such as "Refused". "None" usually labels a true 0."""
    return is_missing_marker(label) and label.casefold() not in ("none", "nil")


def _format_values(values: Iterable[_Value], labels: Mapping[_Value, str]) -> dict[_Value, str]:
    """Return a distinct text for each value: its label, with the code if two share a label."""
    texts = {value: labels.get(value) or _format_value(value) for value in values}
    text_counts = Counter(texts.values())
    return {
        value: text if text_counts[text] == 1 else f"{text} ({_format_value(value)})"
        for value, text in texts.items()
    }


def _format_value(value: _Value) -> str:
    return value if isinstance(value, str) else format_exact_number(value)
