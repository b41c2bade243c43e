"""Size limits for input tables."""

from id3desk.common.errors import InputError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 500


def validate_table_size(row_count: int, column_count: int) -> None:
    """Raise InputError if the row, column or cell count exceeds its limit."""
    for count, limit, noun in (
        (row_count, MAX_ROWS, "rows"),
        (column_count, MAX_COLUMNS, "columns"),
        (row_count * column_count, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"This table has more than {limit:,} {noun}, which is the limit of ID3 Desk. "
                "Use a part of it."
            )
