"""Selects the size of a tree by penalizing its loss."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.training.pruning.cost_complexity import compute_pruning_indices
from id3desk.training.refinement.objective import Objective
from id3desk.tree.topology import Topology

# Risks are fractions of the root's. docs/methods.md says how the constants were chosen.
LOG_SIZE_PENALTY = 0.0215  # for each e-fold increase in the number of leaves
NOISE_PENALTY, SAMPLE_SIZE_EXPONENT = 0.12, 0.7  # per leaf
MAX_SAMPLE_SIZE = 3_000  # more rows would justify an unreadable number of leaves
MIN_EXPLAINED_FRACTION = 0.05
# Multipliers of the two penalties. Higher detail lowers `per_log_size` first, and only then
# `per_leaf`.
DETAIL_FACTORS = {
    -3: (12.0, 20.0),
    -2: (5.0, 8.0),
    -1: (2.15, 2.25),
    0: (1.0, 1.0),
    1: (0.65, 0.03),
    2: (0.3, 0.01),
    3: (0.12, 0.0),
}
ALPHAS = 2.0 ** np.arange(-17, 0.1, 0.5)


class NodeSums(NamedTuple):
    sums: FloatArray  # shape (nodes, moments), of real and synthetic rows
    real_sums: FloatArray
    real_row_counts: IntArray


class SizeSelection(NamedTuple):
    split_mask: BoolArray
    risk: float
    penalized_risk: float
    alpha: float  # the marginal penalty of a leaf at the selected size


@dataclass(frozen=True)
class SizePenalty:
    """`per_leaf` guards against noise, and `per_log_size` penalizes size for readability."""

    per_leaf: float
    per_log_size: float

    @classmethod
    def create(
        cls, noise: float, sample_size: float, detail: int, optimism: float = 0.0
    ) -> SizePenalty:
        """`noise` is the irreducible fraction of the root's risk, among `sample_size` rows.

        `optimism` is the fraction of the noise that a split removes by chance, if the risk is
        measured on the training rows.
        """
        per_leaf = (
            NOISE_PENALTY
            * np.sqrt(noise)
            / min(sample_size, MAX_SAMPLE_SIZE) ** SAMPLE_SIZE_EXPONENT
        )
        per_leaf = max(per_leaf, optimism * noise)
        # The size penalty is proportional to the explainable fraction of the risk.
        per_log_size = LOG_SIZE_PENALTY * max(1 - noise, MIN_EXPLAINED_FRACTION)
        noise_factor, size_factor = DETAIL_FACTORS[detail]
        return cls(noise_factor * per_leaf, size_factor * per_log_size)

    def compute_total(self, leaf_counts: IntArray) -> FloatArray:
        return self.per_leaf * leaf_counts + self.per_log_size * np.log(leaf_counts)

    def compute_alpha(self, leaf_count: int) -> float:
        return self.per_leaf + self.per_log_size / leaf_count


def compute_relative_risks(
    objective: Objective, sums: FloatArray, real_sums: FloatArray
) -> FloatArray:
    """Return each node's loss as a leaf, as a fraction of the root's."""
    coefficients = objective.compute_coefficients(sums, real_sums)
    risks = np.einsum("ij,ij->i", coefficients, sums)
    return risks / max(risks[0], 1e-300)


def select_size(
    tree: Topology,
    objective: Objective,
    nodes: NodeSums,
    penalty: SizePenalty,
    *,
    is_required: BoolArray | None = None,
    min_leaf_count: int = 1,
    min_leaf_rows: int = 1,
    split_costs: FloatArray | None = None,
) -> SizeSelection:
    """Return the subtree on the cost-complexity path with the lowest penalized risk.

    `split_costs`, per feature, are added to the risk for each split on that feature.
    """
    is_required = np.zeros(len(tree), bool) if is_required is None else is_required
    risks = compute_relative_risks(objective, nodes.sums, nodes.real_sums)
    if split_costs is not None:
        risks += _pass_costs_to_leaves(tree, split_costs[tree.feature_indices])
    is_too_small = nodes.real_row_counts < min_leaf_rows
    pruning_indices = compute_pruning_indices(tree, risks + is_too_small, ALPHAS, is_required)
    reductions = (risks - tree.sum_children(risks)) * tree.is_split

    def sum_kept(node_values: FloatArray) -> FloatArray:
        return np.cumsum(np.bincount(pruning_indices, node_values, len(ALPHAS) + 1)[::-1])[-2::-1]

    leaf_counts = 1 + sum_kept(tree.is_split)
    totals = penalty.compute_total(leaf_counts) - sum_kept(reductions)
    split_mask = pruning_indices > np.argmin(totals + (leaf_counts < min_leaf_count))
    splits = np.flatnonzero(split_mask & ~is_required)
    is_redundant = np.zeros(len(tree), bool)
    is_redundant[splits] = objective.find_redundant_pairs(
        nodes.real_sums, nodes.real_row_counts, tree.child_offsets[splits]
    )
    while (is_removed := is_redundant & split_mask & (tree.sum_children(split_mask) == 0)).any():
        split_mask &= ~is_removed
    risk, leaf_count = float(risks[0] - reductions[split_mask].sum()), int(split_mask.sum()) + 1
    penalized_risk = risk + float(penalty.compute_total(leaf_count))
    return SizeSelection(split_mask, risk, penalized_risk, penalty.compute_alpha(leaf_count))


def _pass_costs_to_leaves(tree: Topology, node_costs: FloatArray) -> FloatArray:
    """Return node values whose sum over the leaves of any subtree is the cost of its splits."""
    totals = np.zeros(len(tree))
    for level in tree.levels:
        splits = np.flatnonzero(tree.is_split[level]) + level.start
        totals[tree.child_offsets[splits]] = totals[splits] + node_costs[splits]
    return totals
