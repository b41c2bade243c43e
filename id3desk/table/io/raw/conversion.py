"""Converts a raw table to a typed one: column names, column types and parse options."""

from collections import Counter
from typing import Any, NamedTuple

import msgspec
import numpy as np

from id3desk.common.concurrency import map_parallel
from id3desk.common.progress import ProgressCallback
from id3desk.table.core.column import Column
from id3desk.table.core.number_evidence import has_grouped_amounts
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import (
    TypeInference,
    apply_last_column_rule,
    infer_column_type,
    infer_levels,
    infer_parse_options,
)
from id3desk.table.io.raw.column_notes import (
    describe_ambiguous_value,
    describe_generated_names,
    iterate_column_notes,
)
from id3desk.table.io.raw.header import make_unique_names
from id3desk.table.io.raw.raw_table import RawTable
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.parsing.numbers import NumberStyle
from id3desk.table.parsing.parse_options import ColumnType
from id3desk.table.parsing.string_arrays import get_blank_mask, iterate_slices

_PARALLEL_ROW_THRESHOLD = 50_000


class _FileLocale(NamedTuple):
    """What the read options or the unambiguous cells of any column determine; else None."""

    decimal: str | None
    day_first: bool | None


def convert_raw_table(raw_table: RawTable, progress: ProgressCallback) -> Table:
    """Return the rows in `raw_table.row_mask` as a table, with a note on each inference."""
    notes = list(raw_table.notes)
    named_columns = _name_columns(raw_table, notes)

    def infer_type(column: Column) -> TypeInference:
        is_first_column = column is named_columns[0]
        merge_spellings = raw_table.options.merge_spellings and not column.is_type_fixed
        options = msgspec.structs.replace(column.parse_options, merge_spellings=merge_spellings)
        column = column.replace(parse_options=options)
        if not column.is_type_fixed:
            return infer_column_type(column, is_first_column)
        is_nominal = column.column_type == "category" and not column.is_ordinal
        return TypeInference(infer_levels(column) if is_nominal else column)

    inferences = []
    use_threads = len(raw_table.row_mask) > _PARALLEL_ROW_THRESHOLD
    for inference in map_parallel(infer_type, named_columns, use_threads=use_threads):
        inferences.append(inference)
        progress(len(inferences) / len(named_columns))
    locale = _infer_file_locale(inferences, raw_table)
    columns = [
        _resolve_parse_options(inference, locale, raw_table, notes) for inference in inferences
    ]
    if len(columns) > 1 and not columns[-1].is_type_fixed:
        columns[-1] = apply_last_column_rule(columns[-1])
    notes += iterate_column_notes(columns)
    return Table(tuple(columns), tuple(dict.fromkeys(notes)))


def _name_columns(raw_table: RawTable, notes: list[str]) -> list[Column]:
    """Apply the row mask and unique names, and drop the columns that are unnamed and empty."""
    header_names, row_mask = raw_table.header_names or [], raw_table.row_mask
    has_all_rows = row_mask.all()
    original_names, columns = [], []
    for index, column in enumerate(raw_table.columns):
        name = header_names[index] if index < len(header_names) else ""
        column = column if has_all_rows else column.replace(codes=column.codes[row_mask])
        if name.strip() or column.value_counts[~get_blank_mask(column.raw_values)].any():
            original_names.append(name)
            columns.append(column)
    names = make_unique_names(original_names)
    generated_names = [
        name
        for name, original_name in zip(names, original_names, strict=True)
        if name.split() != original_name.split()
    ]
    if generated_names and header_names:
        notes.append(describe_generated_names(generated_names))
    return [column.replace(name=name) for name, column in zip(names, columns, strict=True)]


def _resolve_parse_options(
    inference: TypeInference, locale: _FileLocale, raw_table: RawTable, notes: list[str]
) -> Column:
    """Resolve an ambiguous decimal mark or day order by the read options, or else by `locale`."""
    column, options = inference.column, raw_table.options
    if column.is_type_fixed:
        return column
    if not column.is_ordered:
        if not options.decimal and _has_typed_numbers(column, raw_table):
            locale = locale._replace(decimal=".")
        return _apply_file_locale(column, locale)
    is_date, ambiguous_text = column.column_type == "date", inference.ambiguous_text
    value: Any = options.day_first if is_date else options.decimal
    if value is None and not is_date and ambiguous_text and _has_typed_numbers(column, raw_table):
        value = "."
    is_inferred, is_fixed = value is None, True
    if is_inferred:
        if inference.evidence is not None or ambiguous_text is None:
            return column
        value = locale.day_first if is_date else locale.decimal
        is_fixed = value is not None
        if not is_date and has_grouped_amounts(column, ambiguous_text):
            grouped_decimal = "." if "," in ambiguous_text else ","
            value = value or grouped_decimal
            is_inferred = value != grouped_decimal  # the expected reading needs no note
    if value is None:
        value = _select_conventional_option(inference, options)
    if is_date:
        column = column.replace(is_day_order_fixed=is_fixed)
        parse_options = msgspec.structs.replace(column.parse_options, day_first=value)
    else:
        column = column.replace(is_decimal_fixed=is_fixed)
        parse_options = msgspec.structs.replace(column.parse_options, decimal=value)
    if parse_options != column.parse_options:
        column = infer_parse_options(
            column, column.column_type, parse_options, is_forced=True
        ).column
    example = ambiguous_text or ""
    if is_inferred and (is_date or "," in example or value == "," or options.delimiter == ";"):
        notes.append(describe_ambiguous_value(column, example, parse_options))
    return column


def _infer_file_locale(inferences: list[TypeInference], raw_table: RawTable) -> _FileLocale:
    decimal = _find_majority_evidence(inferences, "number")
    day_first = _find_majority_evidence(inferences, "date")
    if raw_table.sheet_names and decimal == ".":
        decimal = None  # numeric cells have a point, whatever the notation of the text cells
    options = raw_table.options
    return _FileLocale(
        options.decimal or decimal, day_first if options.day_first is None else options.day_first
    )


def _apply_file_locale(column: Column, locale: _FileLocale) -> Column:
    """Record `locale` on a categorical column, which a model may parse as numbers or dates."""
    known_options = {name: value for name, value in locale._asdict().items() if value is not None}
    return column.replace(
        parse_options=msgspec.structs.replace(column.parse_options, **known_options),
        is_decimal_fixed=locale.decimal is not None,
        is_day_order_fixed=locale.day_first is not None,
    )


def _has_typed_numbers(column: Column, raw_table: RawTable) -> bool:
    typed_texts, values = raw_table.typed_number_texts, column.raw_values
    return bool(typed_texts) and not all(
        typed_texts.isdisjoint(values[chunk].tolist()) for chunk in iterate_slices(len(values))
    )


def _find_majority_evidence(inferences: list[TypeInference], column_type: ColumnType) -> Any:
    counts = Counter(
        inference.evidence
        for inference in inferences
        if inference.column.column_type == column_type
    )
    del counts[None]
    return counts.most_common(1)[0][0] if counts else None


def _select_conventional_option(inference: TypeInference, options: ReadOptions) -> str | bool:
    """Return the decimal mark or the `day_first` value that is usual in similar files."""
    example = inference.ambiguous_text or ""
    if inference.column.column_type == "number":
        mark, other_mark = (",", ".") if "," in example else (".", ",")
        if _has_thousands_beside_hundreds(inference, options.delimiter == ";" and mark == "."):
            return other_mark
        return mark if options.delimiter == ";" else "."
    if "/" not in example or options.delimiter == ";":
        return True
    texts = inference.column.raw_values[:1000].tolist()
    is_unpadded = any(len(field) == 1 for text in texts for field in text.strip().split("/")[:2])
    return not (is_unpadded or example.upper().endswith("M"))  # 3/4/2024 and PM are US notation


def _has_thousands_beside_hundreds(inference: TypeInference, is_usual_separator: bool) -> bool:
    """Return whether texts such as 1.613 fit the integers of their column better as thousands."""
    column, styles = inference.column, inference.styles
    assert styles is not None
    is_number = np.isfinite(column.numbers) & (column.value_counts > 0)
    integers = np.abs(column.numbers[is_number & (styles == NumberStyle.PLAIN)])
    integers = integers[integers > 0]
    if not len(integers) or integers.max() >= 1000:
        return False
    if is_usual_separator:
        return bool(integers.max() >= 100)
    is_comma = styles == NumberStyle.AMBIGUOUS_COMMA
    is_ambiguous = is_number & (is_comma | (styles == NumberStyle.AMBIGUOUS_POINT))
    is_thousands = is_comma != (column.parse_options.decimal == ",")
    decimals = np.abs(column.numbers / np.where(is_thousands, 1000, 1))[is_ambiguous]
    # On a logarithmic scale, halfway between the two readings is a factor of sqrt(1000).
    return bool(np.median(integers) > np.sqrt(1000) * np.median(decimals))
