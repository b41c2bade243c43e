from dataclasses import replace

import pytest

import id3desk
from id3desk.layout.expansion import ExpansionState
from id3desk.layout.tree_layout import compute_layout
from id3desk.tree.node_matching import find_matching_node
from tests.support.datasets import generate_dataset


@pytest.fixture(scope="module")
def large_model():
    return id3desk.train(generate_dataset(5_000, 6, 0), method="id3")


def get_visible_paths(model, state):
    return {
        tuple(condition.format_label() for condition in model.get_path_conditions(node_index))
        for node_index in state.visible_nodes
    }


def test_fit_to_size_expands_largest_branch_within_bounds(large_model):
    tree = large_model.tree
    state = ExpansionState.fit_to_size(tree, max_width=12, max_height=4)
    layout = compute_layout(tree, state.visible_nodes)
    assert layout.width <= 12
    assert 2 < layout.height <= 4
    largest_child = max(tree.get_children(0), key=tree.row_counts.__getitem__)
    assert state.count_hidden_children(largest_child) == 0


def test_reveal_node_shows_path_outside_displayed_subtree(large_model):
    tree = large_model.tree
    path = tree.get_path(len(tree) - 1)
    other_child = next(index for index in tree.get_children(0) if index not in path)
    state = replace(ExpansionState.expand_to_depth(tree, 1), root_index=other_child)
    assert set(path) <= set(state.reveal_node(path[-1]).visible_nodes)


def test_expand_node_shows_children_incrementally_for_wide_split():
    towns = [f"town {index % 300}" for index in range(3_000)]
    frame = generate_dataset(3_000, 1, 1)[["Outcome"]].assign(Town=towns)
    state = ExpansionState.fit_to_size(id3desk.train(frame, "Outcome", "id3", 1).tree, 7, 4)
    assert state.count_hidden_children(0) == 293
    assert state.expand_node(0).count_hidden_children(0) == 281


def test_expansion_and_selection_transfer_to_retrained_model(large_model):
    new_model = id3desk.train(generate_dataset(5_000, 6, 0)[50:], method="id3")
    old_state = ExpansionState.expand_to_depth(large_model.tree, 1).expand_node(2)
    default_state = ExpansionState.fit_to_size(new_model.tree, 40, 9)
    new_state = old_state.transfer_to_model(large_model, new_model, default_state)
    assert get_visible_paths(new_model, new_state) == get_visible_paths(large_model, old_state)
    old_index = int(old_state.visible_nodes[-1])
    new_index = find_matching_node(large_model, old_index, new_model)
    expected_categories = large_model.get_condition(old_index).categories
    assert new_model.get_condition(new_index).categories == expected_categories
