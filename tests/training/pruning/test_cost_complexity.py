import numpy as np
import pytest

import id3desk
from id3desk.training.pruning.cost_complexity import compute_pruning_indices
from id3desk.tree.nodes import StopReason
from tests.support.reference_implementations import generate_random_frame


@pytest.mark.parametrize("seed", range(30))
def test_pruning_minimizes_risk_plus_alpha_times_leaves(seed):
    model = id3desk.train(generate_random_frame(seed, 80), "Class", "id3")
    tree, alphas = model.tree, np.array([0, 0.3, 1, 2.5])
    risks = model.target.compute_risk(tree.statistics)
    pruning_indices = compute_pruning_indices(tree, risks, alphas, np.zeros(len(tree), bool))

    def compute_min_cost(node_index, alpha):
        split_cost = sum(compute_min_cost(child, alpha) for child in tree.get_children(node_index))
        return min(risks[node_index] + alpha, split_cost if tree.is_split[node_index] else np.inf)

    for index, alpha in enumerate(alphas):
        pruned = tree.prune_nodes(pruning_indices > index, StopReason.PRUNED)
        costs = model.target.compute_risk(pruned.statistics) + alpha
        assert costs[pruned.is_leaf].sum() == pytest.approx(compute_min_cost(0, alpha))
