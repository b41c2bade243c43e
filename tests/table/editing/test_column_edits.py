from id3desk.table.editing.columns import fill_missing_values, rename_categories
from id3desk.table.io.reading import read_text
from tests.support.table_cells import create_single_column_table, get_row_texts


def test_rename_categories_replaces_every_spelling():
    table = create_single_column_table("Yes", "yes ", "Yes", "No")
    table = rename_categories(table, 0, {"Yes": "No", "No": "Yes"})
    assert get_row_texts(table) == [["No"], ["No"], ["No"], ["Yes"]]


def test_fill_missing_values_uses_median_or_mode():
    table = read_text("N;C;D\n1,5;a;2024-01-01\n?;;\n2;a;2024-01-04\n")
    assert get_row_texts(fill_missing_values(table, [0, 1, 2]))[1] == ["1,75", "a", "2024-01-01"]


def test_fill_missing_values_preserves_unparsable_cells():
    table = create_single_column_table("1", "4O", "", column_type="number")
    assert get_row_texts(fill_missing_values(table, [0])) == [["1"], ["4O"], ["1"]]
