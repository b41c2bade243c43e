"""Prevents CSV injection: a spreadsheet must not evaluate exported text as a formula."""

import re

import numpy as np

from id3desk.table.core.column import Column
from id3desk.table.parsing.string_arrays import map_strings, take_strings

_FORMULA_PREFIX = re.compile(r"'*\s*[-=+@]")
_STRING_FORMULA = re.compile(r'="(\d[^"]*)"')  # how exports protect leading zeros from Excel
_DASHES_OR_NEGATIVE_NUMBER = re.compile(r"-+|-[\d.,]+([eE][-+]?\d+)?")


def escape_formula(text: str) -> str:
    """Prefix `text` with an apostrophe if a spreadsheet would evaluate it."""
    is_formula = _FORMULA_PREFIX.match(text) and not _DASHES_OR_NEGATIVE_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def unescape_formula(text: str) -> str:
    """Invert `escape_formula`, and unwrap a string formula such as ="01020"."""
    if match := _STRING_FORMULA.fullmatch(text):
        return match[1]
    return text[1:] if text.startswith("'") and _FORMULA_PREFIX.match(text) else text


def unescape_column_formulas(column: Column) -> Column:
    first_bytes = column.raw_values.astype("V1").view(np.uint8)
    candidate_indices = np.flatnonzero(np.isin(first_bytes, list(b"'=")))
    if not len(candidate_indices):
        return column
    values = column.raw_values.copy()
    values[candidate_indices] = map_strings(
        unescape_formula, take_strings(values, candidate_indices)
    )
    return column.replace(raw_values=values)
