from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

import id3desk
from id3desk.layout.expansion import ExpansionState
from id3desk.layout.tree_layout import build_graph, compute_layout
from tests.support.reference_implementations import generate_random_frame


@pytest.mark.parametrize("seed", range(150))
def test_layout_centers_parents_without_overlaps_or_crossings(seed):
    rng = np.random.default_rng(seed)
    tree = id3desk.train(generate_random_frame(seed, 400, 4), "Class", "id3").tree
    root_index = int(rng.integers(len(tree))) if seed % 4 == 0 else 0
    is_shown = rng.random(len(tree)) < rng.choice([0.7, 0.9, 1])
    visible_nodes = ExpansionState(tree, is_shown, root_index).visible_nodes
    layout = compute_layout(tree, visible_nodes)
    assert nx.is_arborescence(build_graph(tree, visible_nodes))
    assert np.array_equal(layout.node_indices, visible_nodes)
    assert np.array_equal(layout.depths, tree.depths[visible_nodes] - tree.depths[root_index])
    for start, stop in pairwise(layout.level_offsets):
        assert np.all(np.diff(layout.x_positions[start:stop]) >= 1 - 1e-9)
        assert np.all(np.diff(layout.x_positions[layout.parent_indices[start:stop]]) >= 0)
    for parent_index in np.unique(layout.parent_indices[1:]):
        child_positions = layout.x_positions[layout.parent_indices == parent_index]
        center = (child_positions.min() + child_positions.max()) / 2
        assert layout.x_positions[parent_index] == pytest.approx(center)
