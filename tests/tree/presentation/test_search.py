import pytest

import id3desk
from id3desk.tree.presentation.search import find_nodes


@pytest.mark.parametrize(
    ("query", "expected_nodes"),
    [("humid", [3]), ("RAIN", [2]), ("no", [6, 4, 7]), (" ", []), ("zz", [])],
)
def test_find_nodes_matches_features_categories_and_classes(query, expected_nodes, get_sample_path):
    model = id3desk.train(id3desk.read_table(get_sample_path("Play tennis")))
    assert find_nodes(model, query).tolist() == expected_nodes
