import pytest

from id3desk import InputError
from id3desk.table.editing.structure import delete_columns, insert_column, rename_column, sort_rows
from id3desk.table.io.reading import read_text
from tests.support.table_cells import create_single_column_table, get_column_texts, get_row_texts


def test_sort_rows_orders_numbers_then_text_then_missing():
    table = create_single_column_table("D10", "", "d2", "10", "-9", "Äpfel")
    ascending = ["-9", "10", "Äpfel", "d2", "D10"]
    assert get_column_texts(sort_rows(table, 0, descending=False), 0) == [*ascending, ""]
    assert get_column_texts(sort_rows(table, 0, descending=True), 0) == [*ascending[::-1], ""]


@pytest.mark.parametrize("descending", [False, True])
def test_sort_rows_is_stable(descending):
    rows = [[str(index * 7 % 5), f"r{index}"] for index in range(300)]
    table = read_text("".join(",".join(row) + "\n" for row in [["X", "Y"], *rows]))
    expected = sorted(rows, key=lambda row: row[0], reverse=descending)
    assert get_row_texts(sort_rows(table, 0, descending)) == expected


def test_column_edits_keep_names_unique():
    table = insert_column(insert_column(create_single_column_table("a"), 0), 0)
    assert table.names == ["Column 3", "Column 2", "X"]
    with pytest.raises(InputError, match="already called “X”"):
        rename_column(table, 0, " X ")
    assert delete_columns(table, [0, 1, 2]).names == ["Column 1"]
