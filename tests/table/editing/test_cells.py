import random

import numpy as np
import pytest

from id3desk.table.core.table import Table
from id3desk.table.editing.cells import expand_table, fill_down, set_cells
from id3desk.table.editing.columns import set_column_type
from id3desk.table.editing.structure import delete_rows, insert_rows
from id3desk.table.io.reading import read_text
from tests.support.table_cells import (
    CELL_TEXTS,
    create_single_column_table,
    get_column_texts,
    get_row_texts,
    set_cell,
)


@pytest.mark.parametrize("seed", range(25))
def test_edits_match_list_reference_and_preserve_earlier_tables(seed):
    rng = random.Random(seed)
    table, expected, history = expand_table(Table(()), 3, 2), [["", ""] for _ in range(3)], []
    for _ in range(25):
        history.append((table, [list(row) for row in expected]))
        column_count = len(table.columns)
        row_index, column_index = rng.randint(0, len(expected)), rng.randint(0, column_count)
        action_draw = rng.random()
        if action_draw < 0.6:
            text = rng.choice(CELL_TEXTS)
            table = set_cell(table, row_index, column_index, text)
            column_count = max(column_count, column_index + 1)
            expected = [[*row, ""][:column_count] for row in expected]
            expected += [[""] * column_count] * (row_index == len(expected))
            expected[row_index][column_index] = text
        elif action_draw < 0.7:
            table = insert_rows(table, row_index, 2)
            expected[row_index:row_index] = [[""] * column_count, [""] * column_count]
        elif action_draw < 0.8 and row_index < len(expected):
            table = delete_rows(table, np.array([row_index]))
            del expected[row_index]
        elif row_index < len(expected) and column_index < column_count:
            table = fill_down(table, np.arange(row_index, len(expected)), [column_index])
            for row in expected[row_index:]:
                row[column_index] = expected[row_index][column_index]
        assert get_row_texts(table) == expected
    assert all(get_row_texts(old_table) == old_rows for old_table, old_rows in history)


def test_set_cells_isolates_branches_that_share_a_buffer():
    table = read_text("X,Y\n" + "".join(f"{index}.5,a\n" for index in range(70_000)))
    parent = set_cell(table, 3, 0, "7")
    first_branch, second_branch = set_cell(parent, 4, 0, "oops"), set_cell(parent, 4, 0, "8")
    versions = (table, parent, first_branch, second_branch)
    assert [version.columns[0].get_cell_text(4) for version in versions] == [
        "4.5",
        "4.5",
        "oops",
        "8",
    ]
    assert second_branch.frame["X"][2:6].tolist() == [2.5, 7, 8, 5.5]
    column = first_branch.columns[0]
    assert column.find_rows(column.is_unparsable).tolist() == [4]
    assert second_branch.columns[1] is table.columns[1]


def test_set_cells_widens_codes_beyond_256_raw_values():
    texts = [f"v{index}" for index in range(260)]
    table = create_single_column_table(*texts[:254])
    for row_index in range(254, 260):
        table = set_cell(table, row_index, 0, texts[row_index])
    assert get_column_texts(table, 0) == texts


def test_set_cells_returns_same_table_for_unchanged_text():
    table = create_single_column_table("a", "b")
    assert set_cell(table, 1, 0, "b") is table


def test_set_cells_infers_type_unless_fixed():
    table = set_cells(create_single_column_table("", ""), np.arange(2), [0], "1,5")
    assert table.frame["X"].tolist() == [1.5, 1.5]
    assert set_cell(set_column_type(table, [0], "category"), 0, 0, "2").kinds == {"X": "category"}


def test_set_cells_preserves_explicit_decimal_mark():
    table = read_text("X;Y\n1,200;a\n2,500;b\n", decimal=".")
    assert set_cell(table, 2, 0, "7").frame["X"].tolist() == [1200, 2500, 7]


@pytest.mark.parametrize("seed", range(10))
def test_incremental_value_counts_equal_full_recount(seed):
    rng, table = np.random.default_rng(seed), read_text("A,B\nx,1\ny,2\nx,3\n")
    for _ in range(15):
        row_indices = np.unique(rng.integers(len(table) + 2, size=3))
        text = str(rng.choice(["x", "z", "", "7"]))
        table = set_cells(table, row_indices, [int(rng.integers(2))], text)
        for column in table.columns:
            expected = np.bincount(column.codes, minlength=len(column.raw_values))
            assert column.value_counts.tolist() == expected.tolist()
