"""Data checks for numbers that parse, but are probably not comparable measurements."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from id3desk.common.formatting import format_count, format_list
from id3desk.common.quoting import quote_text
from id3desk.table.analysis.data_issue import DataIssue
from id3desk.table.analysis.issue_messages import FixCode, IssueCode
from id3desk.table.core.column import Column
from id3desk.table.core.number_format import find_mixed_currencies
from id3desk.table.core.outliers import find_suspect_values
from id3desk.table.editing.declarations import declare_missing_codes


def check_suspect_values(column: Column, column_index: int) -> Iterator[DataIssue]:
    """Yield one issue for probable missing codes and one for outliers."""
    missing_codes, outliers = find_suspect_values(column)
    if not (missing_codes or outliers):
        return
    is_regular = (column.value_counts > 0) & ~np.isin(column.numbers, missing_codes + outliers)
    regular = column.numbers[is_regular]
    for code, values in ((IssueCode.MISSING_CODES, missing_codes), (IssueCode.OUTLIERS, outliers)):
        if not values:
            continue
        row_indices = column.find_rows(np.isin(column.numbers, values))
        parameters = {
            "column": quote_text(column.name),
            "values": format_list(list(map(column.format_number, values)), max_items=3),
            "rows": format_count(len(row_indices), "row"),
            "lower": column.format_number(np.nanmin(regular)),
            "upper": column.format_number(np.nanmax(regular)),
        }
        fix = partial(declare_missing_codes, column_index=column_index, codes=values)
        yield DataIssue(code, column_index, parameters, FixCode.DECLARE_MISSING, fix, row_indices)


def check_mixed_currencies(column: Column, column_index: int) -> Iterator[DataIssue]:
    if currencies := find_mixed_currencies(column):
        parameters = {"column": quote_text(column.name), "currencies": format_list(currencies)}
        yield DataIssue(IssueCode.MIXED_CURRENCIES, column_index, parameters)
