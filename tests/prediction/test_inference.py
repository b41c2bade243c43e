import pandas as pd

from id3desk.prediction.inference import find_terminal_nodes
from id3desk.prediction.row_prediction import RowPredictor
from id3desk.tree import routing


def follow_conditions(model, values):
    """Return the terminal node by testing each branch's `Condition`, as a reference."""
    node_index = 0
    while feature := model.get_split_feature(node_index):
        matching_children = [
            child_index
            for child_index in model.tree.get_children(node_index)
            if model.get_condition(child_index).matches_value(values[feature.name])
        ]
        if not matching_children:
            break
        (node_index,) = matching_children
    return node_index


def test_routing_matches_conditions_for_single_rows_and_batches(export_case, monkeypatch):
    monkeypatch.setattr(routing, "CELLS_PER_BATCH", 1)
    model, rows = export_case.model, export_case.rows[-300:]
    predictions = list(map(RowPredictor(model).predict_row, rows))
    expected_nodes = [follow_conditions(model, row.decoded_values) for row in predictions]
    assert [row.node_index for row in predictions] == expected_nodes
    assert find_terminal_nodes(model, pd.DataFrame(rows * 9)).tolist() == expected_nodes * 9
