import dataclasses

import numpy as np
import pytest

from id3desk.table.core.column import Column, ColumnChanges
from id3desk.table.editing.columns import set_included
from id3desk.table.editing.structure import delete_rows, insert_rows, rename_column, sort_rows
from id3desk.table.io.reading import read_text
from id3desk.table.parsing import dates, numbers
from id3desk.table.parsing.parse_options import STRING_DTYPE, ParseOptions
from id3desk.table.parsing.text_shapes import group_by_shape
from tests.support.table_cells import set_cell

ROW_COUNT = 6_000  # too many raw values for an edit to trigger type inference


@pytest.fixture(scope="module", params=["number", "date"])
def large_table(request):
    if request.param == "number":
        texts = np.arange(ROW_COUNT) + 0.5
    else:
        texts = np.arange(ROW_COUNT).astype("datetime64[D]")
    table = read_text("X,Y\n" + "".join(f"{text},a\n" for text in texts))
    assert table.kinds["X"] == request.param
    return table


@pytest.fixture
def parsed_texts(monkeypatch):
    """Records every text that reaches the number parser or the date parser."""
    recorded_texts = []

    def record_texts(texts):
        recorded_texts.extend(texts.tolist())
        return group_by_shape(texts)

    for module in (numbers, dates):
        monkeypatch.setattr(module, "group_by_shape", record_texts)
    return recorded_texts


def get_parsed_state(column):
    labels, label_indices = column.categories
    return (
        column.value_counts.tolist(),
        np.nan_to_num(column.numbers, nan=np.inf).tolist(),
        column.is_missing.tolist(),
        labels,
        label_indices.tolist(),
    )


@pytest.mark.parametrize(
    ("edit", "expected_texts"),
    [
        pytest.param(lambda table: set_cell(table, 3, 0, "-7"), ["-7"], id="set cell"),
        pytest.param(lambda table: insert_rows(table, 3, 2), [], id="insert rows"),
        pytest.param(lambda table: delete_rows(table, np.array([3])), [], id="delete rows"),
        pytest.param(lambda table: sort_rows(table, 0, descending=True), [], id="sort"),
        pytest.param(lambda table: rename_column(table, 0, "Z"), [], id="rename"),
        pytest.param(lambda table: set_included(table, [0], False), [], id="exclude"),
    ],
)
def test_edit_parses_only_new_texts(large_table, parsed_texts, edit, expected_texts):
    column = edit(large_table).columns[0]
    cached_state = get_parsed_state(column)
    assert parsed_texts == expected_texts
    assert cached_state == get_parsed_state(dataclasses.replace(column))
    assert len(parsed_texts) > ROW_COUNT  # the uncached copy was parsed in full


@pytest.mark.parametrize(
    "changes",
    [
        {"name": "Y"},
        {"codes": np.array([0, 0, 2])},
        {"raw_values": np.array(["?", "7", "x", "7.0"], STRING_DTYPE)},
        {"column_type": "date"},
        {"column_type": "category"},
        {"parse_options": ParseOptions(decimal=",")},
    ],
    ids=str,
)
def test_replace_retains_no_stale_cache_entry(changes):
    column = Column.from_cells("X", ["1,200", "N/A", "2024-03-04", "1200"], "number")
    original_state = get_parsed_state(column)
    expected = get_parsed_state(dataclasses.replace(column, **changes))
    assert get_parsed_state(column.replace(**changes)) == expected
    assert get_parsed_state(column) == original_state


def test_with_cached_leaves_original_unchanged():
    column = Column.from_cells("X", ["1"], "number")
    assert column.with_cached(numbers=np.array([2.0])).numbers.tolist() == [2]
    assert column.numbers.tolist() == [1]


def test_column_changes_lists_every_field():
    field_names = {field.name for field in dataclasses.fields(Column) if field.init}
    assert ColumnChanges.__optional_keys__ == field_names
