"""Infers a column's type and parse options from its name and raw values."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.table.core.column import Column, mask_missing_codes
from id3desk.table.core.identifiers import SAMPLE_SIZE, is_numeric_identifier, is_text_identifier
from id3desk.table.core.number_evidence import (
    MAX_DISCRETE_VALUES,
    get_name_words,
    has_code_lists,
    has_nonresponse_words,
    has_numeric_codes,
    has_quantity_forms,
)
from id3desk.table.parsing.categories import is_missing_marker
from id3desk.table.parsing.centuries import infer_two_digit_year_max
from id3desk.table.parsing.dates import (
    MAX_SERIAL,
    MIN_SERIAL,
    SERIAL_PATTERN,
    parse_date_column,
)
from id3desk.table.parsing.durations import infer_duration_format
from id3desk.table.parsing.numbers import NumberForm, NumberStyle, parse_numbers_with_styles
from id3desk.table.parsing.parse_options import ColumnType, DurationFormat, ParseOptions
from id3desk.table.parsing.scales import sort_scale_labels
from id3desk.table.parsing.string_arrays import take_strings

_MAX_LEVEL_COUNT = 60
_DURATION_SAMPLE_SIZE = 200
_DATE_NAME_PATTERN = re.compile(r"date|datum|fecha|\b(dob|day|time|timestamp)\b")


class TypeInference(NamedTuple):
    """A typed column, and the evidence that its raw values give about the parse options."""

    column: Column
    evidence: str | bool | None = None  # the implied `decimal` (numbers) or `day_first` (dates)
    ambiguous_text: str | None = None  # an example whose value depends on that option
    styles: IntArray | None = None  # of a number column, as in ParsedNumbers
    forms: IntArray | None = None


def infer_parse_options(
    column: Column,
    column_type: ColumnType,
    parse_options: ParseOptions,
    is_forced: bool = False,
    keep_conventions: bool = False,
) -> TypeInference:
    """Parse `column` as dates if `column_type` is "date", else as numbers.

    Evidence in the raw values overrides `parse_options`, unless `is_forced`.
    `keep_conventions` retains the century and the duration format, which are otherwise inferred.
    """
    if column_type != "date":
        inference = _infer_number_options(column, parse_options, is_forced)
        if is_forced or keep_conventions or parse_options.grammar_version == 1:
            return inference
        duration_format = _infer_duration_format(inference)
        if duration_format == parse_options.duration_format:
            return inference
        parse_options = structs.replace(parse_options, duration_format=duration_format)
        return _infer_number_options(column, parse_options, is_forced)
    inference = _infer_date_options(column, parse_options, is_forced)
    if is_forced or keep_conventions:
        return inference
    year_max = infer_two_digit_year_max(
        get_name_words(column), inference.column.numbers[column.value_counts > 0]
    )
    if year_max == parse_options.two_digit_year_max:
        return inference
    parse_options = structs.replace(parse_options, two_digit_year_max=year_max)
    return _infer_date_options(column, parse_options, is_forced)


def infer_column_type(column: Column, is_first_column: bool = False) -> TypeInference:
    """Try number, then date; otherwise the column is an identifier or a category."""
    sample = _sample_column(column)
    for column_type in ("number", "date"):
        if sample is not column and not _is_plausible_type(
            sample, column_type, column.parse_options
        ):
            continue
        inference = infer_parse_options(column, column_type, column.parse_options)
        if _has_acceptable_parse_rate(inference.column):
            if column_type == "date" and _is_mostly_serials(inference.column):
                break
            if column_type == "number" and not _has_quantities(inference):
                break
            if column_type == "number" and _has_dates_among_serials(inference.column):
                continue
            if column_type == "number" and is_numeric_identifier(inference.column, is_first_column):
                return TypeInference(convert_column_type(column, "identifier"))
            return inference._replace(column=convert_column_type(inference.column, column_type))
    category_column = infer_levels(convert_column_type(column, "category"))
    if not category_column.is_ordinal and is_text_identifier(column, sample):
        return TypeInference(convert_column_type(column, "identifier"))
    return TypeInference(category_column)


def infer_levels(column: Column) -> Column:
    """Make a category column ordinal if its labels form a known scale.

    Nonresponse labels, such as "Don't know", are declared missing. If no scale is
    recognized, existing levels are retained while they cover most labels.
    """
    options = column.parse_options
    if options.grammar_version == 1 or np.count_nonzero(column.value_counts) > 4 * _MAX_LEVEL_COUNT:
        return column.replace(levels=None) if column.levels else column
    labels = frozenset(column.categories.labels)
    nonresponse_labels = frozenset(filter(is_missing_marker, labels))
    # "None" is a missing marker, but also the lowest level of several scales.
    candidates = (
        labels,
        labels - {label for label in nonresponse_labels if label.casefold() != "none"},
        labels - nonresponse_labels,
    )
    for scale_labels in dict.fromkeys(candidates):
        if len(scale_labels) <= _MAX_LEVEL_COUNT and (levels := sort_scale_labels(scale_labels)):
            missing_labels = (*options.missing_labels, *sorted(labels - scale_labels))
            options = structs.replace(options, missing_labels=missing_labels)
            return column.replace(levels=levels, parse_options=options)
    if column.levels and 2 * len(labels.intersection(column.levels)) <= len(labels):
        return column.replace(levels=None)
    return column


def apply_last_column_rule(column: Column) -> Column:
    """Convert integer class labels, or a few unique names, to a category.

    The last column is usually the target, so these are more likely classes than features.
    """
    is_short_name_list = (
        column.column_type == "identifier"
        and len(column) <= 20
        and not any(map(str.isdigit, column.get_cell_text(0)))
    )
    if _has_integer_class_labels(column) or is_short_name_list:
        return convert_column_type(column, "category")
    return column


def count_distinct_numbers(column: Column, limit: int) -> int:
    """Return the number of distinct numbers or dates, capped at `limit + 1`."""
    numbers = column.numbers[(column.value_counts > 0) & ~np.isnan(column.numbers)]
    if len(pd.unique(numbers[: 4 * limit + SAMPLE_SIZE])) > limit:
        return limit + 1
    return min(len(pd.unique(numbers)), limit + 1)


def convert_column_type(column: Column, column_type: ColumnType) -> Column:
    """Set the type. A new identifier is excluded from training, and a former one is included."""
    was_identifier, is_identifier = column.column_type == "identifier", column_type == "identifier"
    is_included = column.is_included if was_identifier == is_identifier else was_identifier
    options = column.parse_options
    if (column.column_type, column_type) == ("number", "category") and options.missing_codes:
        is_code = column.is_missing & (column.value_counts > 0) & (column.raw_values != "")
        options = structs.replace(
            options, missing_labels=tuple(sorted(set(column.raw_values[is_code])))
        )
    return column.replace(
        parse_options=options,
        column_type=column_type,
        is_included=is_included and not column.is_weight,
        levels=column.levels if column_type == "category" else None,
    )


def _infer_number_options(column: Column, options: ParseOptions, is_forced: bool) -> TypeInference:
    numbers, styles, forms = parse_numbers_with_styles(column.raw_values, options)
    is_percent = forms == NumberForm.PERCENTAGE
    is_unused = column.value_counts == 0
    options = structs.replace(options, unit="%" if column.value_counts[is_percent].any() else "")
    styles[is_unused], forms[is_unused] = NumberStyle.PLAIN, NumberForm.PLAIN
    style_counts = np.bincount(styles, column.value_counts, len(NumberStyle))
    point_count, comma_count = style_counts[NumberStyle.POINT], style_counts[NumberStyle.COMMA]
    decimal: Literal[".", ","] | None = None
    if point_count != comma_count:
        decimal = "." if point_count > comma_count else ","
    is_ambiguous = (styles == NumberStyle.AMBIGUOUS_POINT) | (styles == NumberStyle.AMBIGUOUS_COMMA)
    if decimal and decimal != options.decimal and not (is_forced or column.is_decimal_fixed):
        options = structs.replace(options, decimal=decimal)
        stale_indices = np.flatnonzero(np.isfinite(numbers) & (is_ambiguous | is_unused))
        stale_texts = take_strings(column.raw_values, stale_indices)
        numbers[stale_indices] = parse_numbers_with_styles(stale_texts, options).values
    parsed = column.replace(column_type="number", parse_options=options).with_cached(
        numbers=mask_missing_codes(numbers, options)
    )
    return TypeInference(parsed, decimal, _find_first_text(column, is_ambiguous), styles, forms)


def _infer_duration_format(inference: TypeInference) -> DurationFormat:
    column = inference.column
    is_candidate = np.isnan(column.numbers) | (inference.forms == NumberForm.DURATION)
    indices = np.flatnonzero(is_candidate & (column.value_counts > 0))
    sample = column.raw_values[indices[:: len(indices) // _DURATION_SAMPLE_SIZE + 1]].tolist()
    if not infer_duration_format(sample):
        return ""
    plain_count = column.value_counts @ ~is_candidate
    if column.value_counts @ (is_candidate & ~column.is_missing) <= plain_count:
        return ""
    # The longest text shows whether any duration has a field for hours.
    lengths = np.strings.str_len(column.raw_values)[indices]
    has_colon = np.strings.find(column.raw_values, ":")[indices] >= 0
    return infer_duration_format(
        [*sample, column.raw_values[indices[(lengths * has_colon).argmax()]]]
    )


def _has_quantities(inference: TypeInference) -> bool:
    column, styles, forms = inference.column, inference.styles, inference.forms
    assert styles is not None and forms is not None
    may_have_lists = inference.evidence == "," and column.parse_options.grammar_version > 1
    return (
        not has_numeric_codes(column, styles)
        and not (may_have_lists and has_code_lists(column))
        and has_quantity_forms(column, forms)
    )


def _has_dates_among_serials(column: Column) -> bool:
    """Return whether a number column is a date column whose other cells lost their format."""
    if column.parse_options.grammar_version == 1 or not column.is_unparsable.any():
        return False
    numbers = column.numbers[column.value_counts > 0]
    if ((numbers < MIN_SERIAL) | (numbers >= MAX_SERIAL)).any():
        return False
    dates = _infer_date_options(column, column.parse_options, is_forced=False).column
    return _has_acceptable_parse_rate(dates) and not _is_mostly_serials(dates)


def _is_mostly_serials(column: Column) -> bool:
    """Return whether too few cells are written as dates to take five-digit numbers for dates."""
    indices = np.flatnonzero(np.isfinite(column.numbers) & (column.value_counts > 0))[:SAMPLE_SIZE]
    is_serial = np.array(
        [bool(SERIAL_PATTERN.fullmatch(text.strip())) for text in column.raw_values[indices]], bool
    )
    counts = column.value_counts[indices]
    min_fraction = 0 if _DATE_NAME_PATTERN.search(get_name_words(column)) else 0.1
    return bool(counts[~is_serial].sum() <= min_fraction * counts.sum())


def _infer_date_options(column: Column, options: ParseOptions, is_forced: bool) -> TypeInference:
    dates = parse_date_column(column.raw_values, options)
    day_first_count, month_first_count = (
        int(column.value_counts @ np.isfinite(seconds)) for seconds in dates
    )
    day_first = (
        None if day_first_count == month_first_count else day_first_count > month_first_count
    )
    if day_first is not None and not is_forced:
        options = structs.replace(options, day_first=day_first)
    seconds = dates.get_seconds(options.day_first)
    parsed = column.replace(column_type="date", parse_options=options).with_cached(numbers=seconds)
    is_ambiguous = (np.abs(dates.day_first - dates.month_first) > 0) & (column.value_counts > 0)
    return TypeInference(parsed, day_first, _find_first_text(column, is_ambiguous))


def _find_first_text(column: Column, value_mask: BoolArray) -> str | None:
    return str(column.raw_values[value_mask.argmax()]).strip() if value_mask.any() else None


def _sample_column(column: Column) -> Column:
    """Return up to SAMPLE_SIZE evenly spaced non-empty cells, or `column` itself if it is small."""
    if len(column.raw_values) <= SAMPLE_SIZE:
        return column
    row_indices = column.find_rows(column.raw_values != "")
    texts = column.raw_values[column.codes[row_indices[:: len(row_indices) // SAMPLE_SIZE + 1]]]
    return Column(column.name, texts, np.arange(len(texts)))


def _is_plausible_type(sample: Column, column_type: ColumnType, options: ParseOptions) -> bool:
    """Return whether at least a third of the non-missing cells parse as `column_type`."""
    parsed = infer_parse_options(sample, column_type, options).column
    return bool(2 * np.isfinite(parsed.numbers).sum() >= parsed.is_unparsable.sum())


def _has_acceptable_parse_rate(column: Column) -> bool:
    """Return whether unparsable cells are more likely typos than categories such as "5 or more"."""
    parsed_count = int(column.value_counts @ np.isfinite(column.numbers))
    if not parsed_count:
        return False
    unparsable_count = int(column.value_counts @ column.is_unparsable)
    if 100 * unparsable_count <= parsed_count:
        return True
    if (
        column.column_type == "number"
        and unparsable_count <= parsed_count
        and has_nonresponse_words(column)
    ):
        return True
    distinct_count = count_distinct_numbers(column, 2 * MAX_DISCRETE_VALUES)
    if distinct_count > 2 * MAX_DISCRETE_VALUES:
        return 2 * unparsable_count <= parsed_count
    has_repeated_text = column.value_counts[column.is_unparsable].max() > 1
    return 4 * unparsable_count <= parsed_count and (
        distinct_count > MAX_DISCRETE_VALUES or (distinct_count > 2 and not has_repeated_text)
    )


def _has_integer_class_labels(column: Column) -> bool:
    """Return whether a number column is a few repeated integers, each with a single spelling."""
    is_used = (column.value_counts > 0) & (column.raw_values != "")
    if column.column_type != "number" or not 0 < np.count_nonzero(is_used) <= MAX_DISCRETE_VALUES:
        return False
    if column.is_weight or column.parse_options.duration_format:
        return False
    numbers = column.numbers[is_used]
    has_repeats = 2 * len(numbers) <= column.value_counts[is_used].sum()
    return bool(has_repeats and (numbers % 1 == 0).all() and len(set(numbers)) == len(numbers))
