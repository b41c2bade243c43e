"""Classifies the first rows of a file as preamble, header or data."""

from collections.abc import Sequence

import numpy as np

from id3desk.common.arrays import BoolArray
from id3desk.table.parsing.categories import is_missing_marker
from id3desk.table.parsing.dates import parse_dates_both_orders
from id3desk.table.parsing.numbers import parse_numbers
from id3desk.table.parsing.parse_options import STRING_DTYPE

_MAX_COLUMN_COUNT = 200


class RowClassifier:
    """Classifies the first non-empty rows of a file. Each `index` counts non-empty rows only.

    A value cell holds a number or a date; a text cell holds neither, nor a missing-value marker.
    """

    def __init__(self, first_rows: Sequence[Sequence[str]], row_indices: list[int]) -> None:
        self.row_indices = row_indices
        rows = [first_rows[index][:_MAX_COLUMN_COUNT] for index in row_indices]
        column_count = max(map(len, rows))
        padded_rows = [[*row, *[""] * (column_count - len(row))] for row in rows]
        self.cells = np.strings.strip(np.array(padded_rows, STRING_DTYPE))
        flat_cells, shape = self.cells.ravel(), self.cells.shape
        self._numbers = parse_numbers(flat_cells, ".").reshape(shape)
        is_date = np.isfinite(parse_dates_both_orders(flat_cells)).any(axis=0).reshape(shape)
        self.is_value = np.isfinite(self._numbers) | is_date
        is_missing = np.reshape(list(map(is_missing_marker, flat_cells.tolist())), shape)
        self.is_text = ~self.is_value & ~is_missing
        self._filled_counts = (self.cells != "").sum(axis=1)

    def is_preamble(self, index: int) -> bool:
        """Whether the row is a title, a comment or metadata above the header."""
        cells, filled_counts, row_indices = self.cells, self._filled_counts, self.row_indices
        counts_below = filled_counts[index + 1 :]
        if not len(counts_below):
            return False
        filled_count = filled_counts[index]
        typical_count = np.sort(counts_below)[len(counts_below) * 3 // 4]
        if cells[index, 0].startswith("# ") and not self.names_value_columns(index):
            return True
        if 2 * filled_count <= typical_count:
            # Unless it is a header that leaves its first column, the row numbers, unnamed.
            is_adjacent = row_indices[index + 1] == row_indices[index] + 1
            is_first_unnamed = not cells[index, 0] and cells[index + 1, 0]
            return not (is_adjacent and is_first_unnamed and self.is_value[index + 1].any())
        is_metadata = self.is_value[index].any() or cells[index, 0].endswith(":")
        is_sparse = filled_count < typical_count
        for candidate in range(index + 1, min(index + 12, len(row_indices) - 1)):
            if filled_counts[candidate] < filled_count or (cells[candidate] == cells[index]).all():
                continue
            is_separated = row_indices[candidate] - row_indices[index] > candidate - index
            has_more_cells = filled_counts[candidate] > filled_count
            if self.names_value_columns(candidate):
                is_full_header = (
                    candidate > index + 1 and not is_sparse and self.names_value_columns(index)
                )
                if (is_separated or has_more_cells or is_metadata) and not is_full_header:
                    return bool(is_metadata or is_sparse or candidate == index + 1)
            elif has_more_cells and is_sparse and not self.is_value[candidate].any():
                is_after_gap = row_indices[candidate] > row_indices[candidate - 1] + 1
                if is_metadata or (is_after_gap and candidate <= index + 4 and cells[index, 0]):
                    return True
        return False

    def is_data(self, index: int) -> bool:
        """Whether the row resembles the rows below it, so that the table has no header."""
        row, rows_below = self.cells[index], self.cells[index + 1 :]
        is_value_column = self.find_value_columns(index)
        if not len(rows_below):
            return False
        if text_count := self.is_text[index][is_value_column].sum():
            # One word among measurements that recur below them is an irregular cell of a case.
            is_recurring = (rows_below == row).mean(axis=0) > 0.2
            recurring_count = (is_recurring & self.is_value[index]).sum()
            return bool(
                text_count == 1 and recurring_count > 1 and self.is_value[index].mean() > 0.5
            )
        other_rows = rows_below[(rows_below != row).any(axis=1)]
        is_repeated = (other_rows == row).any(axis=0)[~is_value_column & (row != "")]
        numbers = self._numbers[index][is_value_column & self.is_value[index]]
        if not len(numbers):
            return bool(len(is_repeated) >= 2 and is_repeated.mean() >= 0.8)
        if len(numbers) > 1 and (np.diff(numbers) == 1).all() and not is_repeated.any():
            return False  # years or question numbers
        return bool(not len(is_repeated) or is_repeated.any() or (numbers % 1 > 0).any())

    def find_value_columns(self, index: int) -> BoolArray:
        """Mark the columns whose cells below the row are mostly values."""
        value_counts = self.is_value[index + 1 :].sum(axis=0)
        return np.asarray(value_counts > 2 * self.is_text[index + 1 :].sum(axis=0))

    def names_value_columns(self, index: int) -> bool:
        """Whether the row has no values, and text above most value columns."""
        is_text = self.is_text[index][self.find_value_columns(index)]
        return bool(2 * is_text.sum() > len(is_text) and not self.is_value[index].any())
