"""Notes that tell the user how the columns of a file were named and parsed."""

import re
from collections.abc import Iterator

import numpy as np

from id3desk.common.formatting import format_count, format_list
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column, format_value
from id3desk.table.core.identifiers import SAMPLE_SIZE
from id3desk.table.core.number_format import find_mixed_currencies
from id3desk.table.core.outliers import find_suspect_values
from id3desk.table.parsing.dates import format_date, parse_dates, parse_dates_both_orders
from id3desk.table.parsing.parse_options import (
    DEFAULT_TWO_DIGIT_YEAR_MAX,
    PERCENT_SIGN,
    STRING_DTYPE,
    ParseOptions,
)

_MAX_NOTES_PER_CHECK = 5
_MAX_COMPARED_VALUE_COUNT = 100_000
# For one value and for several.
_MISSING_CODE_NOTES = (
    "In “{column}”, {values} looks like a code for missing. "
    "It counts as a number until you declare it missing in the data check.",
    "In “{column}”, {values} look like codes for missing. "
    "They count as numbers until you declare them missing in the data check.",
)
_OUTLIER_NOTES = (
    "In “{column}”, {values} is an outlier, far from all other values.",
    "In “{column}”, {values} are outliers, far from all other values.",
)


def describe_generated_names(names: list[str]) -> str:
    return f"Columns with a missing or repeated name are called {_format_names(names)}."


def describe_ambiguous_value(column: Column, text: str, parse_options: ParseOptions) -> str:
    """State how `parse_options` resolve `text`, an ambiguous number or date in `column`."""
    example = Column(
        name="",
        raw_values=np.array([text], STRING_DTYPE),
        codes=np.zeros(1, int),
        column_type=column.column_type,
        parse_options=parse_options,
    )
    value = format_value(example.numbers[0], column.column_type)
    if column.column_type == "date":
        value += " (day first)" if parse_options.day_first else " (month first)"
    return (
        f"In “{column.name}”, {quote_text(text)} could be read in two ways; it was read as {value}."
    )


def iterate_column_notes(columns: list[Column]) -> Iterator[str]:
    """Yield the notes on typed `columns`. Beyond a few per check, they are summarized."""
    if names := [
        column.name
        for column in columns
        if column.column_type == "number" and column.parse_options.decimal == ","
    ]:
        yield f"The comma was read as the decimal mark in {_format_names(names)}."
    if names := [column.name for column in columns if column.column_type == "identifier"]:
        yield f"Not offered to the tree, because it only names the rows: {_format_names(names)}."
    for describe_column, summary_template in (
        (_describe_unparsable_cells, "Cells that could not be read are also in {names}."),
        (_describe_suspect_values, "Likely codes for missing, or outliers, are also in {names}."),
        (_describe_bounds, "Limits such as “<5” are also in {names}."),
        (_describe_durations, "Durations are also in {names}."),
        (_describe_mixed_currencies, "Currencies are also mixed in {names}."),
        (_describe_mixed_day_orders, "Dates in both orders are also in {names}."),
        (_describe_century, "Two-digit years are also in {names}."),
        (_describe_mixed_percentages, "Percentages beside plain fractions are also in {names}."),
        (_describe_missing_markers, "Marks that count as blank are also in {names}."),
        (_describe_merged_spellings, "Spellings that count as one value are also in {names}."),
    ):
        notes = [(column.name, note) for column in columns if (note := describe_column(column))]
        yield from (note for _, note in notes[:_MAX_NOTES_PER_CHECK])
        if names := [name for name, _ in notes[_MAX_NOTES_PER_CHECK:]]:
            yield summary_template.format(names=_format_names(names))
    if names := [column.name for column in columns if column.is_ordinal]:
        yield f"Read as ordered categories: {_format_names(names)}."


def _describe_unparsable_cells(column: Column) -> str | None:
    if not column.is_ordered or not len(row_indices := column.find_rows(column.is_unparsable)):
        return None
    note = (
        f"In “{column.name}”, {quote_text(column.get_cell_text(row_indices[0]))} in row "
        f"{row_indices[0] + 1:,} of the table is not a {column.column_type}. "
        "It is kept for you to correct, and counts as blank until then."
    )
    if other_count := len(row_indices) - 1:
        note += f" The same goes for {format_count(other_count, 'more cell')}."
    return note


def _describe_suspect_values(column: Column) -> str | None:
    missing_codes, outliers = find_suspect_values(column)
    if not (values := missing_codes or outliers):
        return None
    listed_values = format_list(list(map(column.format_number, values)), max_items=3)
    template = (_MISSING_CODE_NOTES if missing_codes else _OUTLIER_NOTES)[len(values) > 1]
    return template.format(column=column.name, values=listed_values)


def _describe_bounds(column: Column) -> str | None:
    if column.column_type != "number":
        return None
    # A limit recurs, so it is among the first raw values.
    texts = column.raw_values[:SAMPLE_SIZE]
    first_characters = texts.astype("U1")
    is_bound = np.isin(first_characters, list("<>≤≥")) & np.isfinite(column.numbers[:SAMPLE_SIZE])
    readings = [
        f"{quote_text(texts[index])} was read as {column.format_number(column.numbers[index])}"
        for index in np.flatnonzero(is_bound & (column.value_counts[:SAMPLE_SIZE] > 0))[:2]
    ]
    if not readings:
        return None
    return (
        f"In “{column.name}”, {format_list(readings)}. A value below a limit counts as half of "
        "the limit, and any other bound as the limit itself."
    )


def _describe_durations(column: Column) -> str | None:
    if column.column_type != "number" or not column.parse_options.duration_format:
        return None
    is_number = np.isfinite(column.numbers) & (column.value_counts > 0)
    is_short = is_number & (np.strings.count(column.raw_values, ":") == 1)
    index = (is_short if is_short.any() else is_number).argmax()
    return (
        f"“{column.name}” holds durations: {quote_text(column.raw_values[index])} was read as "
        f"{format_value(column.numbers[index], 'number')} seconds."
    )


def _describe_mixed_currencies(column: Column) -> str | None:
    if not (currencies := find_mixed_currencies(column)):
        return None
    return (
        f"“{column.name}” mixes the currencies {format_list(currencies)}. "
        "The amounts are compared as plain numbers, so convert them to one currency."
    )


def _describe_mixed_day_orders(column: Column) -> str | None:
    if column.is_ordered or not re.match(r"\s*\d\d?[-/.]\d\d?[-/.]\d\d", column.raw_values[0]):
        return None
    texts = column.raw_values[:SAMPLE_SIZE]
    is_day_first, is_month_first = map(np.isfinite, parse_dates_both_orders(texts))
    day_first_texts = texts[is_day_first & ~is_month_first]
    month_first_texts = texts[is_month_first & ~is_day_first]
    if not (len(day_first_texts) and len(month_first_texts)):
        return None
    return (
        f"“{column.name}” was not read as dates: {quote_text(day_first_texts[0])} has the day "
        f"first and {quote_text(month_first_texts[0])} the month. Write them all in one order."
    )


def _describe_century(column: Column) -> str | None:
    options = column.parse_options
    if column.column_type != "date" or options.two_digit_year_max == DEFAULT_TWO_DIGIT_YEAR_MAX:
        return None
    texts, seconds = column.raw_values[:SAMPLE_SIZE], column.numbers[:SAMPLE_SIZE]
    is_shifted = np.abs(parse_dates(texts, options.day_first) - seconds) > 0
    if not is_shifted.any():
        return None
    index = is_shifted.argmax()
    return (
        f"In “{column.name}”, {quote_text(texts[index])} was read as "
        f"{format_date(seconds[index])}. "
        "Write the years with four digits if that is the wrong century."
    )


def _describe_mixed_percentages(column: Column) -> str | None:
    if column.column_type != "number" or column.parse_options.unit != PERCENT_SIGN:
        return None
    texts, magnitudes = column.raw_values, np.abs(column.numbers)
    is_fraction = (magnitudes > 0) & (magnitudes < 1) & (column.value_counts > 0)
    for index in np.flatnonzero(is_fraction)[:SAMPLE_SIZE]:
        if PERCENT_SIGN not in texts[index]:
            return (
                f"In “{column.name}”, {quote_text(texts[index])} has no percent sign, and was "
                f"read as {format_value(column.numbers[index], 'number', PERCENT_SIGN)}."
            )
    return None


def _describe_missing_markers(column: Column) -> str | None:
    if not (column.is_ordered or column.parse_options.missing_labels):
        return None
    is_marker = column.is_missing & (column.value_counts > 0) & (column.raw_values != "")
    texts = column.raw_values[np.flatnonzero(is_marker)[:1000]]
    markers = [text for text in dict.fromkeys(map(str.strip, texts)) if text]
    return f"In “{column.name}”, blank is written as {_format_names(markers)}." if markers else None


def _describe_merged_spellings(column: Column) -> str | None:
    if column.column_type != "category" or len(column.raw_values) > _MAX_COMPARED_VALUE_COUNT:
        return None
    labels, label_indices = column.categories
    value_indices = np.flatnonzero(label_indices >= 0)
    if len(value_indices) == len(labels):
        return None
    texts = column.raw_values[value_indices].tolist()
    replacements = {
        f"{quote_text(text)} as {quote_text(labels[label_index])}": None
        for text, label_index in zip(texts, label_indices[value_indices].tolist(), strict=True)
        if text.strip() != labels[label_index]
    }
    if not replacements:
        return None
    return f"In “{column.name}”, read {format_list(list(replacements), max_items=4)}."


def _format_names(names: list[str]) -> str:
    return format_list([quote_text(name) for name in names], max_items=5)
