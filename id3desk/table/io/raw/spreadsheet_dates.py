"""Repairs date columns that a spreadsheet converted only in part."""

import re

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.io.raw.raw_table import RawTable
from id3desk.table.parsing.dates import SECONDS_PER_DAY, format_date, parse_dates_both_orders
from id3desk.table.parsing.string_arrays import map_strings, take_strings

_OFFSET_1904_SECONDS = 1_462 * SECONDS_PER_DAY  # between the two date systems of Excel
_DATE_FRAGMENT = re.compile(r"\d[-/. ]\w+[-/., ]+\d\d|[a-z]{3} \d\d?, \d{4}")
_SAMPLE_SIZE = 40
# A date has a day of 12 or less with probability 0.4, so few of them prove no swap. In a text file,
# nothing shows that a spreadsheet converted them.
_MIN_SWAPPED_CELL_COUNT, _MIN_SWAPPED_TEXT_COUNT = 3, 8


def repair_spreadsheet_dates(raw_table: RawTable, is_1904: bool) -> None:
    """Rewrite the damaged cells of each date column in ISO 8601, and append a note.

    `is_1904` is true for a workbook whose serial numbers count from 1904.
    """
    names = raw_table.header_names or []
    for index, column in enumerate(raw_table.columns):
        sample = column.raw_values[:: len(column.raw_values) // _SAMPLE_SIZE + 1].tolist()
        if not any(_DATE_FRAGMENT.search(text[:40]) for text in sample):
            continue
        name = names[index] if index < len(names) and names[index] else f"Column {index + 1}"
        value_counts = np.bincount(column.codes[raw_table.row_mask], None, len(column.raw_values))
        repair = _DateRepair(column, quote_text(name), value_counts > 0)
        if is_1904:
            repair.convert_1904_serials()
        is_workbook = bool(raw_table.sheet_names)
        repair.restore_day_order(
            _MIN_SWAPPED_CELL_COUNT if is_workbook else _MIN_SWAPPED_TEXT_COUNT
        )
        raw_table.columns[index] = repair.column
        raw_table.notes += repair.notes


class _DateRepair:
    def __init__(self, column: Column, quoted_name: str, is_used: BoolArray) -> None:
        self.column, self.notes = column, list[str]()
        self._quoted_name, self._is_used = quoted_name, is_used
        self._day_first, self._month_first = parse_dates_both_orders(column.raw_values)

    def convert_1904_serials(self) -> None:
        """The date parser would count the serial numbers among dates from 1900."""
        seconds, _ = parse_dates_both_orders(self.column.raw_values, accept_serials=True)
        indices = np.flatnonzero(np.isfinite(seconds) & np.isnan(self._day_first))
        if np.isfinite(self._day_first[self._is_used]).any():
            seconds = seconds[indices] + _OFFSET_1904_SECONDS
            self._replace_values(indices, list(map(format_date, seconds.tolist())))

    def restore_day_order(self, min_swapped_count: int) -> None:
        """Undo a spreadsheet's conversion of 05/03/2024 to 3 May if 14/03/2024 stayed text."""
        is_unconverted = (np.isnan(self._day_first) != np.isnan(self._month_first)) & self._is_used
        is_ambiguous = (np.abs(self._day_first - self._month_first) > 0) & self._is_used
        if is_ambiguous.any() or not is_unconverted.any():
            return
        indices = np.flatnonzero((self._day_first == self._month_first) & self._is_used)
        texts = take_strings(self.column.raw_values, indices)
        swapped_texts = map_strings(_swap_day_and_month, texts)
        is_changed = swapped_texts != texts
        if not is_changed.any() or np.isnan(parse_dates_both_orders(swapped_texts)[0]).any():
            return
        example = f"{texts[is_changed][0]} %s {swapped_texts[is_changed][0]}"
        text_example = quote_text(self.column.raw_values[is_unconverted.argmax()])
        if len(set(texts[is_changed].tolist())) < min_swapped_count:
            self.notes.append(
                f"In {self._quoted_name}, dates such as {text_example} are text, and a spreadsheet "
                f"may have swapped day and month in the others: {example % 'may mean'}. Check them."
            )
            return
        self.notes.append(
            f"In {self._quoted_name}, a spreadsheet left dates such as {text_example} as text and "
            f"seems to have swapped day and month in the others, so {example % 'was read as'}. "
            "Check them."
        )
        self._replace_values(indices, swapped_texts.tolist())

    def _replace_values(self, indices: IntArray, texts: list[str]) -> None:
        raw_values = self.column.raw_values.copy()
        raw_values[indices] = texts
        self.column = self.column.replace(raw_values=raw_values)


def _swap_day_and_month(text: str) -> str:
    return re.sub(r"^(\d{4})-(\d\d)-(\d\d)", r"\1-\3-\2", text)
