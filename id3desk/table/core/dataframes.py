"""Uniform access to Table and DataFrame columns. Typed Series are not converted to text."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.errors import InputError
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column, mask_missing_codes
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import infer_parse_options
from id3desk.table.parsing.dates import datetimes_to_seconds, format_date
from id3desk.table.parsing.numbers import format_exact_number
from id3desk.table.parsing.parse_options import STRING_DTYPE, ColumnType, ParseOptions
from id3desk.table.parsing.string_arrays import factorize_keys, get_code_dtype, iterate_slices

TableLike = Table | pd.DataFrame
ColumnLike = Column | pd.Series

_COLUMN_TYPE_BY_DTYPE_KIND: dict[str, ColumnType] = {
    "i": "number",
    "u": "number",
    "f": "number",
    "M": "date",
}


class EncodedLabels(NamedTuple):
    """The label of row `i` is `labels[label_indices[codes[i]]]`."""

    labels: list[str]
    label_indices: IntArray  # -1 for a missing value
    codes: IntArray


def get_columns_by_name(table: TableLike) -> dict[str, ColumnLike]:
    """Raise InputError if `table` has an unsupported type or duplicate column names."""
    if isinstance(table, Table):
        return {column.name: column for column in table.columns}
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"Expected a table from read_table() or a pandas DataFrame; got {type(table).__name__}."
        )
    columns: dict[str, ColumnLike] = {str(name): series for name, series in table.items()}
    if len(columns) < table.shape[1]:
        names = pd.Index(map(str, table.columns))
        raise InputError(
            f"Two columns have the same name, {quote_text(names[names.duplicated()][0])}. "
            "Give each column a unique name."
        )
    return columns


def get_column_type(source: ColumnLike) -> ColumnType:
    if isinstance(source, Column):
        return source.column_type
    return _COLUMN_TYPE_BY_DTYPE_KIND.get(source.dtype.kind, "category")


def as_column(source: ColumnLike) -> Column:
    """Return a Column unchanged, or convert a Series; its NA values become empty strings."""
    if isinstance(source, Column):
        return source
    levels = None
    if isinstance(source.dtype, pd.CategoricalDtype):
        codes, unique_values = source.cat.codes.to_numpy(), source.cat.categories
        if source.cat.ordered:
            levels = tuple(label.strip() for label in _format_cells(unique_values.tolist()))
    else:
        codes, unique_values = _factorize_series(source)
    # Raw value 0 stays empty, for the code -1 that pandas gives to NA.
    raw_values = np.empty(len(unique_values) + 1, STRING_DTYPE)
    for chunk in iterate_slices(len(unique_values)):
        raw_values[1:][chunk] = _format_cells(unique_values[chunk].tolist())
    return Column(
        str(source.name),
        raw_values,
        np.add(codes, 1, dtype=get_code_dtype(len(raw_values)), casting="unsafe"),
        get_column_type(source),
        is_decimal_fixed=_has_typed_fraction(source),
        levels=levels,
    )


def encode_labels(source: ColumnLike) -> EncodedLabels:
    column = as_column(source)
    return EncodedLabels(*column.categories, column.codes)


def get_row_numbers(
    source: ColumnLike, column_type: ColumnType, parse_options: ParseOptions
) -> FloatArray:
    """Return each row as a number or Unix seconds; NaN if missing or unparsable.

    `parse_options` applies as in `parse_column_as`.
    """
    if isinstance(source, pd.Series) and get_column_type(source) == column_type:
        if column_type == "date":
            return datetimes_to_seconds(source.dt.tz_localize(None).to_numpy())
        numbers = source.to_numpy(float, na_value=np.nan)
        return mask_missing_codes(np.where(np.isfinite(numbers), numbers, np.nan), parse_options)
    column = as_column(source)
    return parse_column_as(column, column_type, parse_options).numbers[column.codes]


def parse_column_as(column: Column, column_type: ColumnType, parse_options: ParseOptions) -> Column:
    """Return `column` as numbers or dates. `parse_options` resolves only what is ambiguous."""
    is_fixed = column.has_fixed_parse_options(column_type)
    own_options = column.parse_options
    if is_fixed:
        parse_options = structs.replace(
            parse_options, decimal=own_options.decimal, day_first=own_options.day_first
        )
    if extra_codes := set(own_options.missing_codes) - set(parse_options.missing_codes):
        missing_codes = (*parse_options.missing_codes, *sorted(extra_codes))
        parse_options = structs.replace(parse_options, missing_codes=missing_codes)
    if column.column_type == column_type and column.parse_options == parse_options:
        return column
    return infer_parse_options(
        column, column_type, parse_options, is_forced=is_fixed, keep_conventions=True
    ).column


def _has_typed_fraction(series: pd.Series) -> bool:
    """Return whether a cell is a non-integer number object, whose text has a decimal point."""
    if series.dtype.kind == "f":
        return True
    cells = series.cat.categories if isinstance(series.dtype, pd.CategoricalDtype) else series
    if pd.api.types.infer_dtype(cells) in ("string", "integer", "boolean", "datetime64"):
        return False
    return any(isinstance(cell, float | Decimal) and float(cell) % 1 > 0 for cell in cells)


def _factorize_series(series: pd.Series) -> tuple[IntArray, Any]:
    """Like `pd.factorize`, but faster on Python strings, and True is distinct from 1."""
    if series.dtype != object and getattr(series.dtype, "storage", None) != "python":
        return pd.factorize(series)
    cells = np.ascontiguousarray(np.asarray(series.array, object))
    # Equal strings are nearly always one object, and addresses are much faster to compare.
    addresses = np.frombuffer(cells.tobytes(), np.intp)
    object_codes, first_indices = factorize_keys(addresses)
    objects = cells[first_indices]
    objects[pd.isna(objects)] = ""
    for chunk in iterate_slices(len(objects)):
        objects[chunk] = _format_cells(objects[chunk])
    text_codes, unique_texts = pd.factorize(objects)
    return text_codes.astype(get_code_dtype(len(unique_texts)))[object_codes], unique_texts


def _format_cells(cells: Iterable[object]) -> list[str]:
    return [cell if type(cell) is str else _format_cell(cell) for cell in cells]


def _format_cell(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return format_exact_number(float(cell))
    if isinstance(cell, pd.Timestamp):
        return format_date(cell.tz_localize(None).timestamp())
    return str(cell)
