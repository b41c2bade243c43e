"""Formats the cells of columns and yields them as batches of rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.progress import ProgressCallback
from id3desk.table.core.column import Column
from id3desk.table.parsing.string_arrays import iterate_slices

CELLS_PER_BATCH = 100_000

# Returns the output cells for the given indices into `Column.raw_values`.
type _ValueFormatter = Callable[[Column, IntArray], Sequence[Any]]


def iterate_row_batches(
    columns: Sequence[Column],
    row_indices: IntArray | None,
    format_values: _ValueFormatter,
    progress: ProgressCallback,
) -> Iterator[Iterator[tuple[Any, ...]]]:
    if not columns:
        return
    row_count = len(columns[0]) if row_indices is None else len(row_indices)
    batch_size = max(CELLS_PER_BATCH // len(columns), 200)
    # A low-cardinality column is formatted once; any other, one batch at a time.
    preformatted = {
        column: np.array(format_values(column, np.arange(len(column.raw_values))), object)
        for column in columns
        if len(column.raw_values) <= min(row_count, batch_size)
    }
    for batch in iterate_slices(row_count, batch_size):
        progress(batch.start / row_count)
        column_cells = []
        for column in columns:
            codes = column.codes[batch if row_indices is None else row_indices[batch]]
            if column in preformatted:
                column_cells.append(preformatted[column][codes].tolist())
            else:
                column_cells.append(format_values(column, codes))
        yield zip(*column_cells, strict=True)
