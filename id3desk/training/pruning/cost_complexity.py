"""Cost-complexity pruning (Breiman et al., 1984): minimizes risk plus alpha times leaves."""

from statistics import NormalDist

import numpy as np

from id3desk.common.arrays import Array, BoolArray, FloatArray, IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.common.intervals import compute_wilson_interval
from id3desk.tree.nodes import Tree
from id3desk.tree.targets import Target
from id3desk.tree.topology import NO_PARENT, Topology

RISK_TOLERANCE = 1e-9
MAX_COSTS_PER_BATCH = 1 << 20  # nodes times alphas
ALPHAS_PER_DOUBLING = 3
MIN_ALPHA_EXPONENT = -4


def build_alpha_grid(row_count: int) -> FloatArray:
    """Return ascending penalties, in units of risk per leaf.

    The grid is 0 followed by a geometric sequence from `2**MIN_ALPHA_EXPONENT` up to `row_count`.
    """
    doubling_count = np.log2(max(row_count, 2)) - MIN_ALPHA_EXPONENT
    exponents = np.arange(doubling_count * ALPHAS_PER_DOUBLING) / ALPHAS_PER_DOUBLING
    return np.append(0, 2 ** (exponents + MIN_ALPHA_EXPONENT))


def compute_pessimistic_risk(tree: Tree, target: Target, confidence: float) -> FloatArray:
    """Return C4.5's estimate of each node's risk: an upper confidence limit of its error rate."""
    row_counts, max_risks = tree.row_counts, target.compute_max_risk(tree.statistics)
    error_counts = target.compute_risk(tree.statistics) / max_risks * row_counts
    corrected_rates = np.minimum((error_counts + 0.5) / row_counts, 1)
    z_score = NormalDist().inv_cdf(1 - confidence)
    wilson_limits = compute_wilson_interval(corrected_rates, row_counts, z_score)[1]
    zero_error_limits = 1 - confidence ** (1 / row_counts)
    blend = np.minimum(error_counts, 1)
    return max_risks * (blend * wilson_limits + (1 - blend) * zero_error_limits)


def compute_pruning_indices(
    tree: Topology, risks: FloatArray, alphas: FloatArray, is_required: BoolArray
) -> IntArray:
    """Return, per node, the index of the first of the ascending `alphas` that removes its split.

    The result is 0 at a leaf, and `len(alphas)` at the splits in `is_required`.
    """
    batch_size = max(1, MAX_COSTS_PER_BATCH // len(tree))
    batches = [alphas[start : start + batch_size] for start in range(0, len(alphas), batch_size)]
    indices = np.zeros(len(tree), np.int64)
    for counts in map_parallel(
        lambda batch: _count_surviving_alphas(tree, risks, batch, is_required), batches
    ):
        indices += counts
    for level in tree.levels[1:]:
        indices[level] = np.minimum(indices[level], indices[tree.parent_indices[level]])
    return indices


def _count_surviving_alphas(
    tree: Topology, risks: FloatArray, alphas: FloatArray, is_required: BoolArray
) -> IntArray:
    counts = np.zeros(len(tree), np.int64)
    child_costs = np.empty((0, len(alphas)))
    for level in reversed(tree.levels):
        costs = risks[level, None] + alphas
        if len(splits := np.flatnonzero(tree.is_split[level])):
            nodes = splits + level.start
            split_costs = np.add.reduceat(child_costs, tree.child_offsets[nodes] - level.stop)
            is_kept = (split_costs < costs[splits] - RISK_TOLERANCE) | is_required[nodes, None]
            counts[nodes] = is_kept.sum(axis=1)
            costs[splits] = np.where(is_kept, split_costs, costs[splits])
        child_costs = costs
    return counts


def compute_loss_reductions(
    tree: Tree,
    target: Target,
    terminal_nodes: IntArray,
    observed: Array,
    weights: FloatArray | None = None,
) -> tuple[float, FloatArray]:
    """Return the total loss of held-out rows at the roots, and its reduction by each split.

    `terminal_nodes`, `observed` and `weights` have one entry per held-out row.
    """
    predictions = target.compute_predictions(tree.statistics)
    # Sorting fixes the order of the floating-point sums.
    order = np.lexsort((observed, terminal_nodes))
    nodes, observed = terminal_nodes[order], observed[order]
    weights = np.ones(len(nodes)) if weights is None else weights[order]
    losses = weights * target.compute_losses(predictions[nodes], observed)
    reductions, root_loss = np.zeros(len(tree)), 0.0
    while len(nodes):
        parents = tree.parent_indices[nodes]
        has_parent = parents != NO_PARENT
        root_loss += losses[~has_parent].sum()
        nodes, observed, weights = parents[has_parent], observed[has_parent], weights[has_parent]
        child_losses = losses[has_parent]
        losses = weights * target.compute_losses(predictions[nodes], observed)
        np.add.at(reductions, nodes, losses - child_losses)
    return root_loss, reductions
