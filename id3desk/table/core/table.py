"""An immutable table. An edit returns a new table that shares its unchanged columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import pandas as pd

from id3desk.common.arrays import Array, BoolArray
from id3desk.common.errors import InputError
from id3desk.common.formatting import format_list
from id3desk.common.limits import validate_table_size
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.derivation import Formula
from id3desk.table.core.derived_columns import recompute_derived_columns, update_derived_columns
from id3desk.table.core.derived_formulas import (
    bind_formula,
    create_formula_column,
    evaluate_formula,
    require_condition,
)
from id3desk.table.parsing.categories import normalize_column_name
from id3desk.table.parsing.dates import seconds_to_datetimes
from id3desk.table.parsing.parse_options import ColumnType


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with unique names. `len(table)` is the row count."""

    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()  # what the reader inferred, merged or skipped
    # The separator and decimal mark of the source file, which CSV output reuses.
    delimiter: str = ","
    decimal: Literal[".", ","] = "."

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def kinds(self) -> dict[str, ColumnType]:
        """The column types by column name."""
        return {column.name: column.column_type for column in self.columns}

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The parsed values as float, datetime or categorical columns; missing values are NA."""
        arrays = {column.name: _build_frame_array(column) for column in self.columns}
        return pd.DataFrame(arrays, copy=False)

    def replace_columns(self, replacements: Mapping[int, Column]) -> Table:
        """Replace columns by index and update derived columns. Return `self` if none differs."""
        columns = tuple(
            replacements.get(index, column) for index, column in enumerate(self.columns)
        )
        if columns == self.columns:
            return self
        return replace(self, columns=update_derived_columns(self.columns, columns))

    def recompute_columns(self) -> Table:
        """Compute the derived columns again, after rows were added or replaced."""
        columns = recompute_derived_columns(self.columns)
        return self if columns == self.columns else replace(self, columns=columns)

    def add_computed_column(self, name: str, formula: str) -> Table:
        """Append a column that follows `formula`. Raise InputError if either is invalid."""
        if not (isinstance(name, str) and isinstance(formula, str) and name.strip()):
            raise InputError(
                f"A computed column needs a name and a formula; got {name!r} and {formula!r}."
            )
        name = " ".join(name.split())
        if name in self.names:
            raise InputError(
                f"Another column is already called {quote_text(name)}. Choose another name."
            )
        validate_table_size(len(self), len(self.columns) + 1)
        column = create_formula_column(name, *self.bind_formula(formula, name))
        return replace(self, columns=(*self.columns, column))

    def bind_formula(self, text: str, column_name: str = "") -> tuple[Formula, list[Column]]:
        """Return the definition of `column_name`, and its source columns, or raise FormulaError."""
        return bind_formula(
            text, self.columns, lambda name: find_name_index(self.names, name), column_name
        )

    def evaluate_condition(self, text: str) -> BoolArray:
        """Return the mask of the rows for which the formula is TRUE, or raise FormulaError."""
        formula, sources = self.bind_formula(text)
        require_condition(formula, text)
        return evaluate_formula(formula, sources) == 1

    def column(self, name: str) -> Column:
        """Return the column that `find_name_index` matches, or raise InputError."""
        index = find_name_index(self.names, name)
        if index is None:
            names = format_list(self.names, max_items=12)
            raise InputError(f"There is no column called “{name}”. The columns are {names}.")
        return self.columns[index]


def find_name_index(names: list[str], requested_name: str) -> int | None:
    """Return the index of the exact match, else of the only match ignoring case and spacing."""
    if requested_name in names:
        return names.index(requested_name)
    key = normalize_column_name(requested_name)
    indices = [index for index, name in enumerate(names) if normalize_column_name(name) == key]
    return indices[0] if len(indices) == 1 else None


def _build_frame_array(column: Column) -> Array | pd.Categorical[str]:
    if column.is_ordered:
        numbers = column.numbers[column.codes]
        return seconds_to_datetimes(numbers) if column.column_type == "date" else numbers
    labels, label_indices = column.categories
    categories: pd.Index = pd.Index(labels, dtype="str")
    return pd.Categorical.from_codes(label_indices[column.codes], categories, column.is_ordinal)
