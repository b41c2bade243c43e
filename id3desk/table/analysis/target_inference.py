"""Infers the default target column from column names and values."""

import re
from collections.abc import Iterable
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from id3desk.common.limits import MAX_CLASSES
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import (
    ColumnLike,
    TableLike,
    as_column,
    get_column_type,
    get_columns_by_name,
)
from id3desk.table.core.derivation import Formula
from id3desk.table.core.number_evidence import MAX_DISCRETE_VALUES
from id3desk.table.core.type_inference import count_distinct_numbers
from id3desk.table.parsing.categories import tokenize_column_name

_PROBE_ROW_COUNT = 5_000
_TWO_CLASS_PROBE_ROW_COUNT = 100
_TWO_CLASS_MAX_SPELLINGS = 8  # two classes and missing values, each in several spellings
_class_count_cache: WeakKeyDictionary[Column, int] = WeakKeyDictionary()

# These match a whole name, since “Target audience” and “Age at diagnosis” are features.
_TARGET_NAME_PATTERN = re.compile(
    r"((is|has|was|did|final|true|class|target) )?"
    r"(target|outcome|label|diagnosis|surviv(ed|al)|died|death|churn(ed)?|attrition|defaulted)"
    r"( (class|label|variable|flag|value))?"
)
_TWO_CLASS_TARGET_NAME_PATTERN = re.compile(
    r"class|y"
)  # with more values: a school class, a coordinate
_LIKELY_TARGET_NAME_PATTERN = re.compile(
    r"((is|has|was|did|final) )?"
    r"(class|classification|result|decision|verdict|response|species|grade|passed|failed|approved|"
    r"accepted|admitted|readmitted|bought|purchased|converted|renewed|repaid|fraud|spam|"
    r"sold|left|cancell?ed|clicked|subscribed)"
)
_NUMERIC_TARGET_NAME_PATTERN = re.compile(r"(target|outcome|response)( (variable|value))?")
_AMOUNT_NAME_PATTERN = re.compile(
    r"(.* )?(price|preis|prix|precio|costs?|salary|wages?|revenue|sales|profit|charges|rent|yield"
    r"|strength|mpg)( (in )?(usd|eur|gbp|dollars|euros|k|per \w+))?|(.* )?(score|value)|y"
)
_DEMOGRAPHIC_NAME_PATTERN = re.compile(r"sex|gender|region|country|city|site|branch")
_ANNOTATION_NAME_PATTERN = re.compile(
    r"(.* )?(notes?|comments?|remarks?)|(column|unnamed) \d+|(entered|checked|recorded) by"
)
_BOOLEAN_LABELS = ({"yes", "no"}, {"y", "n"}, {"true", "false"}, {"t", "f"}, {"1", "0"})


def infer_target(table: TableLike) -> str | None:
    """Return the name of the most likely target, by the rules in docs/columns.md.

    The rules are ordered so that most tables are decided without scanning their other columns.
    """
    columns = dict(reversed(get_columns_by_name(table).items()))  # the later column wins every tie
    normalized_names = {name: _normalize_name(name) for name in columns}

    def count_classes(name: str) -> int:
        return _count_classes_cached(columns[name])

    def is_filled_candidate(name: str) -> bool:
        return count_classes(name) > 1 and _is_filled(columns[name])

    def filter_names(pattern: re.Pattern[str]) -> list[str]:
        return [name for name in columns if pattern.fullmatch(normalized_names[name])]

    def find_candidate(names: Iterable[str]) -> str | None:
        return next((name for name in names if count_classes(name) > 1), None)

    annotation_names = set(filter_names(_ANNOTATION_NAME_PATTERN))
    data_names = [
        name for name in columns if name not in annotation_names and not _is_formula(columns[name])
    ]
    last_candidate = (
        next(filter(is_filled_candidate, data_names), None)
        or next(filter(is_filled_candidate, columns), None)
        or find_candidate(columns)
    )

    def find_numeric_candidate(names: Iterable[str]) -> str | None:
        return next((name for name in names if _is_numeric_candidate(columns[name])), None)

    amount_names = filter_names(_AMOUNT_NAME_PATTERN)
    numeric_names = filter_names(_NUMERIC_TARGET_NAME_PATTERN)
    if last_candidate is None:
        return find_numeric_candidate([*numeric_names, *amount_names, *data_names]) or next(
            (name for name in columns if count_classes(name) == 1), None
        )
    likely_names, demographic_names = map(
        filter_names, (_LIKELY_TARGET_NAME_PATTERN, _DEMOGRAPHIC_NAME_PATTERN)
    )
    is_last_two_class = count_classes(last_candidate) == 2
    if is_last_two_class and last_candidate in likely_names:
        return last_candidate
    if named_target := find_candidate(filter_names(_TARGET_NAME_PATTERN)) or find_candidate(
        name for name in filter_names(_TWO_CLASS_TARGET_NAME_PATTERN) if count_classes(name) == 2
    ):
        return named_target
    # A table that ends in classes is a classification table, whatever its numbers are called.
    ends_in_classes = last_candidate in data_names[:1]
    if not ends_in_classes and (numeric_target := find_numeric_candidate(numeric_names)):
        return numeric_target
    if (
        not ends_in_classes
        and not find_candidate(likely_names)
        and (numeric_target := find_numeric_candidate(data_names[:1]))
    ):
        # Small integers in the middle of a table, such as a month, are usually features.
        is_count = get_column_type(columns[last_candidate]) == "number" and not is_last_two_class
        if numeric_target in amount_names or (is_count and last_candidate != data_names[-1]):
            return numeric_target
    if is_last_two_class and last_candidate not in demographic_names:
        return last_candidate
    if named_target := find_candidate(likely_names):
        return named_target
    if is_last_two_class:
        return last_candidate
    # Several two-class columns are usually features, and so is one such as Small/Large.
    other_names = (name for name in data_names if name not in demographic_names)
    match list(islice((name for name in other_names if _is_two_class(columns[name])), 2)):
        case [name] if last_candidate in demographic_names or _is_boolean(columns[name]):
            return name
    return last_candidate


def needs_binning(column: Column) -> bool:
    """Return whether `column` has too many distinct numbers or dates to serve as classes."""
    return (
        column.is_ordered
        and count_distinct_numbers(column, MAX_DISCRETE_VALUES) > MAX_DISCRETE_VALUES
    )


def is_regression_target(column: Column) -> bool:
    """Return whether `column`, as the target, is predicted as a number by default."""
    return column.column_type == "number" and needs_binning(column)


def _is_numeric_candidate(source: ColumnLike) -> bool:
    if get_column_type(source) != "number":
        return False
    if isinstance(source, pd.Series):
        return source.nunique() > MAX_DISCRETE_VALUES
    return source.is_included and is_regression_target(source)


def _normalize_name(name: str) -> str:
    """Return the lowercase words of `name`: “IsChurned?” and “is_churned” give “is churned”."""
    return " ".join(token for token in tokenize_column_name(name) if token != "#")


def _is_formula(source: ColumnLike) -> bool:
    return isinstance(source, Column) and isinstance(source.derivation, Formula)


def _is_filled(source: ColumnLike) -> bool:
    """Return whether at least half of the rows have a value."""
    column = as_column(source)
    return 2 * _count_filled_rows(column) >= len(column)


def _is_two_class(source: ColumnLike) -> bool:
    return (
        _count_spellings(source, _TWO_CLASS_PROBE_ROW_COUNT, _TWO_CLASS_MAX_SPELLINGS)
        <= _TWO_CLASS_MAX_SPELLINGS
        and _count_classes_cached(source) == 2
        and _is_filled(source)
    )


def _is_boolean(source: ColumnLike) -> bool:
    return {label.casefold() for label in as_column(source).categories.labels} in _BOOLEAN_LABELS


def _count_filled_rows(column: Column) -> int:
    _, label_indices = column.categories
    return int(column.value_counts[label_indices >= 0].sum())


def _count_spellings(source: ColumnLike, row_count: int, limit: int) -> int:
    """Count the distinct raw values in the first `row_count` rows; may stop above `limit`."""
    if isinstance(source, pd.Series):
        return source.iloc[:row_count].astype(str).nunique()
    codes = pd.unique(source.codes[:row_count])[: 2 * limit]
    return len(set(source.raw_values[codes].tolist()))


def _count_classes_cached(source: ColumnLike) -> int:
    """Memoize per column: the target is inferred after each edit, which shares most columns."""
    if not isinstance(source, Column):
        return _count_classes(source)
    if source not in _class_count_cache:
        _class_count_cache[source] = _count_classes(source)
    return _class_count_cache[source]


def _count_classes(source: ColumnLike) -> int:
    """Return the number of classes, or 0 for a column that cannot be a target."""
    column_type = get_column_type(source)
    if column_type in ("identifier", "date") or (
        isinstance(source, Column) and not source.is_included
    ):
        return 0
    max_class_count = MAX_DISCRETE_VALUES if column_type == "number" else MAX_CLASSES
    # The first rows exclude most columns without a full scan.
    if _count_spellings(source, _PROBE_ROW_COUNT, 4 * max_class_count) > 4 * max_class_count:
        return 0
    column = as_column(source)
    labels, label_indices = column.categories
    filled_count = _count_filled_rows(column)
    if len(labels) > max_class_count or (filled_count > 20 and 2 * len(labels) > filled_count):
        return 0
    if column_type == "number":
        values = column.numbers[label_indices >= 0]
        is_continuous = len(labels) > 2 and (len(labels) == filled_count or np.any(values % 1 > 0))
        return 0 if is_continuous else len(labels)
    return len(labels)
