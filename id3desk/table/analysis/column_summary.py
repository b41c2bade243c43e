"""The histogram and description of a column, and its autocompletion values."""

from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.formatting import format_list, format_percent
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.editing.columns import count_category_rows

MAX_BAR_COUNT = 12
_MAX_SAMPLED_ROWS = 1_000
_MAX_COMPLETION_VALUES = 5_000
_MAX_LISTED_CATEGORIES = 5


class ColumnSummary(NamedTuple):
    bar_counts: list[int]  # rows per equal-width bin, or per category in display order
    description: str


def summarize_column(column: Column) -> ColumnSummary:
    """Summarize a seeded random sample, so that the time is independent of the row count."""
    sample = column
    if max(len(column), len(column.raw_values)) > _MAX_SAMPLED_ROWS:
        sample_size = min(len(column), _MAX_SAMPLED_ROWS)
        row_indices = np.random.default_rng(0).choice(len(column), sample_size, replace=False)
        sample = column.take_rows(row_indices)
    is_sampled = len(sample) < len(column)
    summary = _summarize_numbers(sample) if sample.is_ordered else _summarize_categories(sample)
    if not summary.bar_counts:
        description = "No values." if is_sampled else "No values yet."
    elif missing_count := int(sample.value_counts @ sample.is_missing):
        description = f"{summary.description}. {format_percent(missing_count / len(sample))} blank."
    else:
        description = f"{summary.description}."
    if is_sampled:
        description = f"In a sample of {len(sample):,} rows: {description}"
    return ColumnSummary(summary.bar_counts, description)


def get_completion_values(column: Column) -> list[str]:
    """Return the labels of a category column in display order, unless there are too many."""
    if column.column_type != "category" or len(column.raw_values) > _MAX_COMPLETION_VALUES:
        return []
    labels = column.categories.labels
    return [labels[index] for index in _get_display_order(column)]


def _get_display_order(column: Column) -> IntArray:
    """Return label indices in level order if `column` is ordinal, else by descending frequency."""
    row_counts = count_category_rows(column)
    return (
        np.arange(len(row_counts)) if column.is_ordinal else np.argsort(-row_counts, kind="stable")
    )


def _summarize_numbers(column: Column) -> ColumnSummary:
    numbers = column.get_valid_numbers()
    if not len(numbers):
        return ColumnSummary([], "")
    minimum, maximum = numbers.min(), numbers.max()
    bin_count = min(MAX_BAR_COUNT, len(np.unique(numbers)))
    # Halving avoids overflow in the differences.
    fractions = (numbers / 2 - minimum / 2) / ((maximum / 2 - minimum / 2) or 1)
    bin_indices = np.minimum(fractions * bin_count, bin_count - 1).astype(int)
    lower, upper = map(column.format_number, (minimum, maximum))
    return ColumnSummary(
        np.bincount(bin_indices, minlength=bin_count).tolist(), f"{lower} to {upper}"
    )


def _summarize_categories(column: Column) -> ColumnSummary:
    labels, row_counts = column.categories.labels, count_category_rows(column)
    order = _get_display_order(column)
    # `format_list` shows at most one item beyond `max_items`, and only counts the others.
    items = [
        f"{quote_text(labels[index])} {format_percent(row_counts[index] / len(column))}"
        for index in order[: _MAX_LISTED_CATEGORIES + 1]
    ]
    items += [""] * (len(labels) - len(items))
    description = format_list(items, max_items=_MAX_LISTED_CATEGORIES)
    return ColumnSummary(row_counts[order[:MAX_BAR_COUNT]].tolist(), description)
