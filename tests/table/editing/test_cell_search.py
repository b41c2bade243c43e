import pytest

from id3desk.table.editing.search import (
    SearchQuery,
    filter_rows,
    find_cells,
    find_next_match,
    replace_matches,
)
from id3desk.table.io.reading import read_text
from tests.support.table_cells import get_row_texts

QUERY = SearchQuery("x.y")


@pytest.fixture
def table():
    return read_text("A,B\nx.y,q\nxzy,X.Y!\n")


@pytest.mark.parametrize(
    ("query", "expected_rows"),
    [
        ("SAN", [1]),
        ("> 12", [1]),
        ("<=12", [0, 2]),
        ("<18", [0, 2, 3]),
        ("(blank)", [3]),
        ("= AA", [2]),
    ],
)
def test_filter_rows_matches_substring_comparison_or_missing(query, expected_rows):
    table = read_text("Soil,Height\nAa,12\nsand,30\nAA,9\n<18,\n")
    assert filter_rows(table, query, None).tolist() == expected_rows


@pytest.mark.parametrize("backward", [False, True])
def test_find_next_match_wraps_around(table, backward):
    matches = find_cells(table, QUERY)
    assert find_next_match(matches, 0, 0, backward) == (1, 1)
    assert find_next_match(matches, 1, 1, backward) == (0, 0)


def test_replace_matches_treats_query_and_replacement_as_literal(table):
    table = replace_matches(table, find_cells(table, QUERY), QUERY, r"\1")
    assert get_row_texts(table) == [[r"\1", "q"], ["xzy", r"\1!"]]


def test_find_cells_skips_substrings_when_matching_whole_cell(table):
    assert list(find_cells(table, SearchQuery("x.y", match_whole_cell=True))) == [0]
