"""Discretizes numbers or dates into bins. A bin edge belongs to the bin above it."""

import re
from collections.abc import Sequence

import numpy as np

from id3desk.common.arrays import FloatArray
from id3desk.common.errors import InputError
from id3desk.common.limits import MAX_CLASSES
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.derivation import (
    BINNED_NAME_SUFFIX,
    Binning,
    OrderedColumnType,
    format_bin_labels,
)
from id3desk.table.core.derived_columns import compute_binned_column
from id3desk.table.core.table import Table
from id3desk.table.editing.columns import set_included
from id3desk.table.editing.structure import insert_column
from id3desk.table.parsing.dates import SECONDS_PER_DAY


def get_sorted_values(column: Column) -> FloatArray:
    """Return the rows' numbers, ascending. Raise InputError if fewer than two are distinct."""
    values = np.sort(column.get_valid_numbers())
    if not len(values) or values[0] == values[-1]:
        raise InputError(f"{quote_text(column.name)} needs two different numbers to make ranges.")
    return values


def compute_equal_width_edges(
    column: Column, sorted_values: FloatArray, bin_count: int
) -> list[float]:
    """Return ascending inner edges, each rounded by at most 1% of the bin width."""
    width = sorted_values[-1] / bin_count - sorted_values[0] / bin_count  # avoids overflow
    exact_edges = sorted_values[0] + width * np.arange(1, bin_count)
    tolerance = width / 100
    return sorted(
        {_find_shortest_edge(column, edge - tolerance, edge + tolerance) for edge in exact_edges}
    )


def compute_equal_frequency_edges(
    column: Column, sorted_values: FloatArray, bin_count: int
) -> list[float]:
    """Return ascending inner edges. Ties share a bin, so there may be fewer than `bin_count`."""
    edges = set()
    for rank in np.arange(1, bin_count) * len(sorted_values) / bin_count:
        quantile = sorted_values[int(rank)]
        tie_bounds = (
            np.searchsorted(sorted_values, quantile, "left"),
            np.searchsorted(sorted_values, quantile, "right"),
        )
        split_index = min(
            (index for index in tie_bounds if 0 < index < len(sorted_values)),
            key=lambda index: abs(index - rank),
        )
        edges.add(
            _find_shortest_edge(column, sorted_values[split_index - 1], sorted_values[split_index])
        )
    return sorted(edges)


def parse_bin_edges(column: Column, text: str) -> list[float]:
    """Parse edges separated by semicolons, by commas or, for numbers, by spaces.

    Raise InputError if an edge is unparsable, or if there are none or MAX_CLASSES or more.
    """
    if ";" in text:
        tokens = text.split(";")
    elif column.column_type == "date":
        tokens = re.split(r"(?<=\d{4}),|,(?!\s*\d{4}\s*(?:,|$))", text)
    else:
        tokens = re.split(r",?\s+|,$", text)
        if column.parse_options.decimal == ".":  # then 10,20 is two edges, and 10,000 is one
            tokens = [edge for token in tokens for edge in re.split(r",(?!\d{3}\b)", token)]
    tokens = list(dict.fromkeys(filter(None, map(str.strip, tokens))))
    edges = column.parse_texts(tokens)
    if np.isnan(edges).any():
        invalid_token = quote_text(tokens[np.isnan(edges).argmax()])
        if column.column_type == "date":
            raise InputError(f"{invalid_token} is not a date.")
        raise InputError(f"{invalid_token} is not a number.")
    if not 0 < len(edges) < MAX_CLASSES:
        raise InputError(f"Type 1 to {MAX_CLASSES - 1} cuts, with semicolons between them.")
    return sorted(set(edges.tolist()))


def get_bin_labels(column: Column, edges: Sequence[float]) -> list[str]:
    return list(format_bin_labels(edges, column.column_type, column.parse_options.unit))


def count_bin_rows(sorted_values: FloatArray, edges: Sequence[float]) -> list[int]:
    return list(map(int, np.diff([0, *np.searchsorted(sorted_values, edges), len(sorted_values)])))


def bin_column(table: Table, column_index: int, edges: Sequence[float]) -> Table:
    """Insert a derived column of bin labels after the source, and exclude the source."""
    source = table.columns[column_index]
    source_type: OrderedColumnType = "date" if source.column_type == "date" else "number"
    labels = tuple(get_bin_labels(source, edges))
    binning = Binning(source.name, source_type, tuple(map(float, edges)), labels)
    binned_column = compute_binned_column(source.name + BINNED_NAME_SUFFIX, binning, source)
    return insert_column(
        set_included(table, [column_index], False), column_index + 1, binned_column
    )


def _find_shortest_edge(column: Column, lower: float, upper: float) -> float:
    """Return a value in (lower, upper] with few significant digits, or a round time."""
    if column.column_type == "date":
        candidates = [float(upper // step * step) for step in (SECONDS_PER_DAY, 3600, 60, 1)]
    else:
        midpoint = float(lower / 2 + upper / 2)
        candidates = [0.0] + [
            float(f"{value:.{precision}e}")
            for precision in range(17)
            for value in (midpoint, upper)
        ]
    return next((edge for edge in candidates if lower < edge <= upper), float(upper))
