import numpy as np
import pytest

from id3desk import InputError
from id3desk.table.core.column import Column
from id3desk.table.editing.binning import (
    bin_column,
    compute_equal_frequency_edges,
    compute_equal_width_edges,
    count_bin_rows,
    get_sorted_values,
    parse_bin_edges,
)
from tests.support.table_cells import create_single_column_table, get_column_texts

COLUMN = Column.from_cells("X", map(str, [*range(1, 10), 100]), "number")


def test_equal_width_edges_divide_value_range():
    assert compute_equal_width_edges(COLUMN, get_sorted_values(COLUMN), 3) == [34, 67]


def test_equal_frequency_edges_balance_row_counts():
    values = get_sorted_values(COLUMN)
    assert count_bin_rows(values, compute_equal_frequency_edges(COLUMN, values, 2)) == [5, 5]


def test_equal_frequency_edges_keep_ties_together():
    assert compute_equal_frequency_edges(COLUMN, np.array([0.0] * 9 + [1]), 4) == [0.5]


@pytest.mark.parametrize("text", ["5; 1,000", "5, 1000", "1000 5", "5,1000"])
def test_parse_bin_edges_accepts_each_separator(text):
    assert parse_bin_edges(COLUMN, text) == [5, 1000]


def test_parse_bin_edges_names_unparsable_edge():
    with pytest.raises(InputError, match="“ten” is not a number"):
        parse_bin_edges(COLUMN, "5; ten")


def test_bin_column_preserves_missing_values_and_excludes_source():
    table = bin_column(
        create_single_column_table("1", "5", "", "9", column_type="number"), 0, [5, 9]
    )
    assert table.names == ["X", "X (ranges)"]
    assert get_column_texts(table, 1) == ["under 5", "5 to under 9", "", "9 or more"]
    assert not table.columns[0].is_included
