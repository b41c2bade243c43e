"""Detects totals arithmetically: subtotals within a table, and an unlabeled last row."""

import re

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray
from id3desk.table.core.column import Column
from id3desk.table.core.type_inference import infer_parse_options

_SUBTOTAL_LABEL = re.compile(
    r"(.* )?(sub[- ]?)?(total|result|ergebnis|(zwischen)?summe)\b.*", re.IGNORECASE
)
NUMERIC_CELL = re.compile(r"\W*\d[\d\W]*")
_LABEL_COLUMN_COUNT = 3
_MAX_LABEL_COUNT = 5_000
_MAX_SUBTOTAL_COUNT = 2_000


def find_subtotal_rows(columns: list[Column], row_mask: BoolArray) -> list[int]:
    """Return the indices of rows labeled as a total that sum the rows since the previous one.

    Only the rows in `row_mask` are considered.
    """
    has_label = np.zeros(len(row_mask), bool)
    for column in columns[:_LABEL_COLUMN_COUNT]:
        if len(column.raw_values) <= _MAX_LABEL_COUNT:
            is_label = np.array(
                [bool(_SUBTOTAL_LABEL.fullmatch(text[:80])) for text in column.raw_values.tolist()]
            )
            if is_label.any():
                has_label |= is_label[column.codes] & row_mask
    row_indices = np.flatnonzero(has_label).tolist()
    if not 0 < len(row_indices) <= _MAX_SUBTOTAL_COUNT:
        return []
    checker = _TotalChecker(columns, row_mask)
    start_indices = [0, *(index + 1 for index in row_indices[:-1])]
    return [
        row_index
        for start_index, row_index in zip(start_indices, row_indices, strict=True)
        if checker.is_total_row(start_index, row_index, max_label_count=1)
    ]


def is_unlabeled_total(columns: list[Column], row_mask: BoolArray, row_index: int) -> bool:
    """Whether row `row_index` holds only the sums of the preceding rows in `row_mask`."""
    if row_mask[:row_index].sum() < 3:
        return False
    return _TotalChecker(columns, row_mask).is_total_row(0, row_index, max_label_count=0)


class _TotalChecker:
    """Compares rows with column sums, parsing each column at most once."""

    def __init__(self, columns: list[Column], row_mask: BoolArray) -> None:
        self._columns, self._row_mask = columns, row_mask
        self._parsed_numbers: dict[Column, FloatArray] = {}

    def is_total_row(self, start_index: int, row_index: int, max_label_count: int) -> bool:
        """Whether a row has empty cells and, apart from labels, the sums from `start_index`."""
        filled = {column for column in self._columns if column.get_cell_text(row_index).strip()}
        numeric = [
            column for column in filled if NUMERIC_CELL.fullmatch(column.get_cell_text(row_index))
        ]
        has_empty_cell = any(
            column not in filled and column.get_cell_text(start_index).strip()
            for column in self._columns
        )
        if not has_empty_cell or not numeric or len(filled) - len(numeric) > max_label_count:
            return False
        return all(self._is_column_sum(column, start_index, row_index) for column in numeric)

    def _is_column_sum(self, column: Column, start_index: int, row_index: int) -> bool:
        if column not in self._parsed_numbers:
            inference = infer_parse_options(column, "number", column.parse_options)
            self._parsed_numbers[column] = inference.column.numbers
        numbers, rows = self._parsed_numbers[column], slice(start_index, row_index)
        stated_total = numbers[column.codes[row_index]]
        with np.errstate(over="ignore", invalid="ignore"):
            total = np.nansum(numbers[column.codes[rows][self._row_mask[rows]]])
            return bool(stated_total and np.isclose(stated_total, total, rtol=1e-4, atol=0))
