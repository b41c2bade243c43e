"""Detects the rows under a table that are not cases: summary statistics, notes and sign-offs."""

import re
from enum import Enum
from functools import cached_property

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.io.raw.raw_table import RawTable
from id3desk.table.io.raw.subtotals import NUMERIC_CELL, is_unlabeled_total
from id3desk.table.io.raw.summary_rows import (
    TOTAL,
    Statistic,
    find_statistic,
    verify_summary_values,
)
from id3desk.table.parsing.categories import is_missing_marker
from id3desk.table.parsing.dates import parse_dates_both_orders
from id3desk.table.parsing.numbers import parse_numbers
from id3desk.table.parsing.parse_options import STRING_DTYPE

_MAX_FOOTER_ROW_COUNT = 30
_SAMPLE_ROW_COUNT = 200
_FOOTNOTE_PREFIX = re.compile(
    r"(sources?|notes?|quelle|fuente|n\.?b\.?)\s*:|[*†©#]+ ?\w|\(?\d[\d,]* (rows?|records?)\b"
    r"|(generated|exported|printed|created|downloaded|last updated)( on| by| at| from|:)"
    r"|end of |page \d|```|\x1a",
    re.IGNORECASE,
)
_CASE_NAME = re.compile(r"total|max|min|s[de]", re.IGNORECASE)
_SIGN_OFF_PREFIX = re.compile(
    r"(checked|approved|prepared|reviewed|verified|compiled|entered|recorded|authori[sz]ed|signed"
    r"( off)?)( by\b|:)|signature\b",
    re.IGNORECASE,
)


class _FooterType(Enum):
    TOTAL = "a total"
    STATISTIC = "a summary of the rows above"
    FOOTNOTE = "a footnote"


def exclude_footer_rows(
    raw_table: RawTable, filled_counts: IntArray, subtotal_rows: list[int]
) -> list[str]:
    """Clear `row_mask` from the last row upward until a data row. Returns notes in file order.

    `filled_counts` is the number of non-empty cells of each row.
    """
    row_mask = raw_table.row_mask
    data_indices = np.flatnonzero(row_mask)
    # An empty row separates nothing in a file that has one after every row.
    has_gaps = 2 * len(data_indices) > data_indices[-1] + 2 or len(data_indices) < 8
    tail_start = max(data_indices[-1] - 2 * _MAX_FOOTER_ROW_COUNT, data_indices[0])
    gap_indices = tail_start + np.flatnonzero((filled_counts[tail_start:] == 0) & has_gaps)
    candidates: list[_FooterRow] = []
    for row_index in reversed(data_indices[1:][-_MAX_FOOTER_ROW_COUNT:].tolist()):
        row = _FooterRow(raw_table.columns, row_mask, row_index)
        may_be_separated = (gap_indices < row_index).any() or any(
            other.has_misplaced_text for other in candidates
        )
        if not (row.statistic or row.is_footnote(may_be_separated) or row.is_sum):
            break
        candidates.append(row)
    if not candidates:
        return []
    data_mask = row_mask.copy()
    data_mask[candidates[-1].row_index :] = data_mask[subtotal_rows] = False
    gap_indices = gap_indices[gap_indices > np.flatnonzero(data_mask).max(initial=0)]
    statistics = [row.statistic for row in candidates if row.statistic]
    notes, is_above_misplaced_text = [], False
    for row in candidates:
        if row.row_index in subtotal_rows[1:]:
            break
        is_separated = bool((gap_indices < row.row_index).any())
        row_number, label = row.row_index + raw_table.first_row_number, quote_text(row.label)
        if row.statistic and row.is_summary(row.statistic, data_mask, is_separated, statistics):
            footer_type = _FooterType.TOTAL if row.statistic is TOTAL else _FooterType.STATISTIC
        elif row.is_footnote(is_separated or is_above_misplaced_text):
            is_above_misplaced_text |= row.has_misplaced_text
            footer_type = _FooterType.FOOTNOTE
        elif row.is_sum:
            footer_type = _FooterType.TOTAL
        else:
            if row.statistic is TOTAL and row.has_only_numbers:
                notes.append(
                    f"Kept row {row_number:,} of the file, {label}, as a case: its numbers are "
                    "not the sums of the rows above."
                )
            break
        row_mask[row.row_index] = False
        notes.append(f"Left out row {row_number:,} of the file, {footer_type.value}: {label}.")
    return notes[::-1]


class _FooterRow:
    """Compares one non-empty row with the rows of `row_mask` above it."""

    def __init__(self, columns: list[Column], row_mask: BoolArray, row_index: int) -> None:
        self._columns, self._row_mask, self.row_index = columns, row_mask, row_index
        self._sample_indices = np.flatnonzero(row_mask[:row_index])[:_SAMPLE_ROW_COUNT]
        self._cells = {
            column: text for column in columns if (text := column.get_cell_text(row_index).strip())
        }
        words = (cell for cell in self._cells.items() if not NUMERIC_CELL.fullmatch(cell[1]))
        first_cell, first_word = next(iter(self._cells.items())), next(words, None)
        # The name of a statistic may follow its values.
        is_statistic = first_word is not None and find_statistic(first_word[1])
        self._label_column, self.label = first_word if first_word and is_statistic else first_cell
        self._other_cells = {
            column: text
            for column, text in self._cells.items()
            if column is not self._label_column and not is_missing_marker(text)
        }
        self.statistic = find_statistic(self.label)

    @cached_property
    def has_only_numbers(self) -> bool:
        texts = [text for text in self._other_cells.values() if not NUMERIC_CELL.fullmatch(text)]
        return bool(_mark_numbers(texts).all())

    @cached_property
    def is_sum(self) -> bool:
        return is_unlabeled_total(self._columns, self._row_mask, self.row_index)

    @cached_property
    def has_misplaced_text(self) -> bool:
        """Whether the row is mostly empty and has only words, some in a column of numbers."""
        return (
            2 * len(self._cells) <= len(self._columns)
            and not any(self._is_typical_cell(*cell) for cell in self._cells.items())
            and any(
                self._is_numeric_column(column)
                and not (is_missing_marker(text) or re.search(r"\d", text))
                for column, text in self._cells.items()
            )
        )

    def is_summary(
        self,
        statistic: Statistic,
        data_mask: BoolArray,
        is_separated: bool,
        footer_statistics: list[Statistic],
    ) -> bool:
        """Whether the row is what its label says, rather than a case with that name."""
        matches = verify_summary_values(
            statistic, list(self._other_cells), self.row_index, data_mask
        )
        has_empty_cell = self._has_unexpected_empty_cell()
        is_in_block = len(set(footer_statistics)) > 1
        if not self.has_only_numbers:
            has_evidence = is_in_block or (len(matches) > 1 and not statistic.is_ambiguous)
            return has_evidence and bool(matches) and all(matches)
        if self._is_numeric_column(self._label_column):
            return True
        is_label_unique = not self._is_label_repeated()
        is_label_first = self._label_column is next(iter(self._cells))
        is_unconfirmed = statistic.is_ambiguous and not (any(matches) or is_separated)
        if not is_label_first and (is_unconfirmed or not is_label_unique):
            return False  # a category of the cases, such as "total" or "N"
        has_other_statistic = any(
            other is not statistic and not other.is_ambiguous for other in footer_statistics
        )
        # Above a Total row, Max may still be a person.
        is_in_summary = has_other_statistic and (
            has_empty_cell or any(matches) or not _CASE_NAME.fullmatch(self.label)
        )
        if is_label_unique and (is_separated or is_in_summary):
            return True
        if statistic.is_ambiguous:
            return bool(matches) and all(matches) and (has_empty_cell or is_in_block)
        return any(matches) or (is_label_unique and has_empty_cell)

    def is_footnote(self, is_separated: bool) -> bool:
        """`is_separated` tells whether an empty row lies between this row and the last case."""
        if self._is_label_repeated():
            return False
        is_single_cell = len(self._cells) == 1
        if _FOOTNOTE_PREFIX.match(self.label) and (
            is_single_cell or is_separated or ":" in self.label
        ):
            return True
        if _SIGN_OFF_PREFIX.match(self.label):
            return not any(map(_SIGN_OFF_PREFIX.match, self._get_sample(self._label_column)[:1]))
        if self.has_misplaced_text:
            return True
        if is_single_cell:
            if _mark_numbers([self.label])[0]:
                return False
            word_counts = [len(text.split()) for text in self._get_sample(self._label_column)]
            return is_separated or len(self.label.split()) > max(word_counts) + 1
        if not is_separated or any(self._is_typical_cell(*cell) for cell in self._cells.items()):
            return False
        return self._has_unexpected_empty_cell() or any(
            map(self._is_numeric_column, self._other_cells)
        )

    def _get_sample(self, column: Column) -> list[str]:
        """Return the cells of `column` in the first rows above this one that have several cells."""
        texts = np.strings.strip(column.raw_values[column.codes[self._sample_indices]])
        return list(texts[self._is_sample_row].tolist())

    @cached_property
    def _is_sample_row(self) -> BoolArray:
        filled_counts = np.zeros(len(self._sample_indices), int)
        for column in self._columns[:50]:
            filled_counts += column.raw_values[column.codes[self._sample_indices]] != ""
        return np.asarray(filled_counts >= min(2, filled_counts.max()))

    def _is_label_repeated(self) -> bool:
        column = self._label_column
        return bool(column.value_counts[column.codes[self.row_index]] > 1)

    def _is_numeric_column(self, column: Column) -> bool:
        texts = [text for text in self._get_sample(column) if not is_missing_marker(text)]
        return bool(texts) and bool(_mark_numbers(texts).mean() > 0.7)

    def _is_typical_cell(self, column: Column, text: str) -> bool:
        if is_missing_marker(text):
            return False
        if self._is_numeric_column(column):
            return bool(_mark_numbers([text])[0])
        return text.casefold() in map(str.casefold, self._get_sample(column))

    def _has_unexpected_empty_cell(self) -> bool:
        """Whether the row leaves a column empty that most cases fill."""
        return any(
            np.mean([not is_missing_marker(text) for text in self._get_sample(column)]) > 0.7
            for column in self._columns
            if column is not self._label_column and column not in self._other_cells
        )


def _mark_numbers(texts: list[str]) -> BoolArray:
    """Mark the numbers and the dates."""
    array = np.array(texts, STRING_DTYPE)
    return np.asarray(
        np.isfinite([parse_numbers(array, "."), *parse_dates_both_orders(array)]).any(axis=0)
    )
