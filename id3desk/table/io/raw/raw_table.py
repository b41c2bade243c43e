"""A file's cells before naming and type inference, built from batches of rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pandas as pd

from id3desk.common.arrays import Array, BoolArray, IntArray
from id3desk.common.limits import validate_table_size
from id3desk.table.core.column import Column
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.parsing.parse_options import STRING_DTYPE
from id3desk.table.parsing.string_arrays import (
    concatenate_with_capacity,
    factorize_bytes,
    factorize_strings,
    get_code_dtype,
    take_strings,
)

_CELLS_PER_BATCH = 200_000


@dataclass
class RawTable:
    """The output of a reader."""

    header_names: list[str] | None  # as written in the file; None without a header
    columns: list[Column]  # the unnamed cells below the header; at least one column
    options: ReadOptions  # with the detected values filled in
    first_row_number: int = 1  # the 1-based position in the file of the columns' first row
    notes: list[str] = field(default_factory=list)
    sheet_names: list[str] = field(default_factory=list)
    # The texts of a workbook's numeric cells that resemble grouped thousands, such as 1.125.
    typed_number_texts: set[str] = field(default_factory=set)
    row_mask: BoolArray = field(init=False)  # the rows that hold data; initially all

    def __post_init__(self) -> None:
        self.row_mask = np.ones(len(self.columns[0]), bool)


class ColumnBuilder:
    """Dictionary-encodes one column from batches of cells."""

    def __init__(self) -> None:
        self._value_batches: list[Array] = [np.empty(0, STRING_DTYPE)]
        self._code_batches: list[IntArray] = [np.empty(0, np.int32)]
        self._value_count = 0
        self._has_repeats = True

    def append_cells(self, cells: Array) -> None:
        """`cells` holds fixed-width UTF-8 bytes or Python strings."""
        if cells.dtype == object:
            codes, values = pd.factorize(cells)
        elif self._has_repeats:
            codes, first_indices = factorize_bytes(cells)
            values = cells[first_indices]
            self._has_repeats = len(cells) < 10_000 or 2 * len(first_indices) < len(cells)
        else:
            codes, values = np.arange(len(cells)), cells
        self._value_batches.append(values.astype(STRING_DTYPE))
        self._code_batches.append(np.add(codes, self._value_count, dtype=np.int32))
        self._value_count += len(values)

    def build_column(self) -> Column:
        """Return the unnamed column and release the batches. Call it once."""
        # With an empty value present, adding a row never has to copy the values.
        values = concatenate_with_capacity([*self._value_batches, np.array([""], STRING_DTYPE)])
        codes = np.concatenate(self._code_batches)
        if len(self._value_batches) > 2 and len(values) < max(len(codes) // 10, 10_000):
            unique_codes, first_indices = factorize_strings(values)
            values = take_strings(values, first_indices)
            codes = unique_codes.astype(get_code_dtype(len(first_indices)))[codes]
        self._value_batches, self._code_batches = [], []
        return Column("", values, codes.astype(get_code_dtype(len(values)), copy=False))


def build_columns(rows: Iterable[Sequence[str]], min_column_count: int = 0) -> list[Column]:
    """Transpose `rows` into unnamed columns, padding short rows with empty cells."""
    row_iterator = iter(rows)
    builders = [ColumnBuilder() for _ in range(min_column_count)]
    row_count = 0
    while batch := list(islice(row_iterator, max(_CELLS_PER_BATCH // max(len(builders), 20), 200))):
        column_count = max(len(builders), *map(len, batch))
        validate_table_size(row_count + len(batch), column_count)
        while len(builders) < column_count:
            builders.append(ColumnBuilder())
            builders[-1].append_cells(np.full(row_count, "", object))
        column_cells = zip_longest(*batch, fillvalue="")
        for builder in builders:
            builder.append_cells(np.array(next(column_cells, ("",) * len(batch)), object))
        row_count += len(batch)
    return [builder.build_column() for builder in builders]
