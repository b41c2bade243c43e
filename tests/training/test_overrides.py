import numpy as np
import pytest

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.prediction.inference import predict_labels
from id3desk.training.overrides import pin_override_paths, replace_override
from id3desk.tree.nodes import StopReason
from id3desk.tree.settings import METHOD_TITLES, NodeOverride
from tests.support.datasets import generate_dataset


def train_with_override(rows, result, node_index, action, *split):
    model = result.model
    override = NodeOverride(model.get_path_conditions(node_index), action, *split)
    overrides = replace_override(model, node_index, override, result.override_nodes)
    settings = model.settings
    return train_from_options(
        rows, None, method=settings.method, by_hand=settings.is_manual, choices=overrides
    )


@pytest.fixture
def tennis_table(get_sample_path):
    return id3desk.read_table(get_sample_path("Play tennis"))


def test_forced_root_split_grows_subtrees(tennis_table):
    model = train_with_override(
        tennis_table, train_from_options(tennis_table, None), 0, "ask", "Temperature"
    ).model
    assert model.get_split_feature(0).name == "Temperature"
    assert model.tree.is_overridden.nonzero()[0].tolist() == [0]
    assert predict_labels(model, tennis_table).tolist() == tennis_table.frame["Play"].tolist()


def test_override_replaces_overrides_in_its_subtree(tennis_table):
    stopped = train_with_override(tennis_table, train_from_options(tennis_table, None), 2, "stop")
    assert stopped.model.tree.stop_reasons[2] == StopReason.OVERRIDE
    assert (
        len(train_with_override(tennis_table, stopped, 0, "ask", "Wind").model.settings.overrides)
        == 1
    )


def test_manual_mode_splits_only_overridden_nodes(tennis_table):
    result = train_from_options(tennis_table, None, by_hand=True)
    assert result.model.tree.stop_reasons.tolist() == [StopReason.UNDECIDED]
    result = train_with_override(tennis_table, result, 0, "ask", "Outlook")
    assert result.model.tree.stop_reasons[1:].tolist() == [
        StopReason.PURE,
        StopReason.UNDECIDED,
        StopReason.UNDECIDED,
    ]
    assert train_with_override(tennis_table, result, 3, "grow").model.leaf_count == 4


def test_inapplicable_override_has_no_node(tennis_table):
    overrides = train_with_override(
        tennis_table, train_from_options(tennis_table, None), 2, "stop"
    ).model.settings.overrides
    assert train_from_options(
        tennis_table.frame.drop(columns="Outlook"), None, choices=overrides
    ).override_nodes == [-1]


@pytest.mark.parametrize("method", METHOD_TITLES)
def test_override_survives_pruning_and_other_rows(method):
    frame = generate_dataset(600, 4, 4)
    result = train_from_options(frame, None, method=method)
    result = train_with_override(frame, result, 1, "ask", "Number 4", 51.5)
    assert (result.model.get_split_feature(1).name, result.model.tree.thresholds[1]) == (
        "Number 4",
        51.5,
    )
    overrides = pin_override_paths(result.model, result.override_nodes)
    other = train_from_options(
        generate_dataset(600, 4, 4)[100:], None, method=method, choices=overrides, max_leaves=1
    )
    assert other.model.get_split_feature(0).name == result.model.get_split_feature(0).name
    assert 51.5 in other.model.tree.thresholds


@pytest.mark.parametrize("action", [("stop",), ("ask", "Category 4")])
def test_override_leaves_the_rest_of_a_refined_tree_unchanged(action):
    frame = generate_dataset(500, 4, 4)
    original = train_from_options(frame, None)
    node_index = 1 + int(original.model.tree.is_split[2])
    result = train_with_override(frame, original, node_index, *action)
    assert result.override_nodes == [node_index]
    assert result.model.tree.is_overridden[node_index]
    is_outside = ~np.isin(np.arange(len(frame)), original.get_row_indices(node_index))
    before, after = (
        [x.model.get_path_conditions(leaf) for leaf in x.terminal_nodes[is_outside]]
        for x in (original, result)
    )
    assert before == after
    tree = result.model.tree
    assert np.array_equal(tree.sum_children(tree.row_counts), tree.row_counts * tree.is_split)
