"""Counterfactual explanations: the fewest feature changes that give a row another prediction."""

from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.prediction.row_prediction import MAX_RULE_CATEGORIES, RowPrediction
from id3desk.tree.condition import Condition
from id3desk.tree.presentation.rules import build_rule, join_conditions


class Counterfactual(NamedTuple):
    prediction: str
    leaf_index: int
    conditions: tuple[Condition, ...]  # the leaf's conditions that the row violates

    def format_conditions(self) -> str:
        # Making a value missing is not a useful change, so that alternative is omitted.
        return join_conditions(
            condition.omit_missing_label().format_sentence(MAX_RULE_CATEGORIES)
            for condition in self.conditions
        )


def find_counterfactuals(row: RowPrediction, max_count: int | None = None) -> list[Counterfactual]:
    """Return leaves with another prediction, in ascending order of the features to change.

    For classes, they are the nearest leaf of each other class; a tie goes to the leaf with more
    correctly classified training rows. For a number, they are the nearest leaves with higher and
    with lower predictions, alternately; a tie goes to the leaf with more training rows.
    """
    model = row.model
    differences = model.predictions - model.predictions[row.node_index]
    leaves = np.flatnonzero(model.tree.is_leaf & (differences != 0))
    if not len(leaves):
        return []
    distances = _count_violated_features(row)[model.tree.first_leaf_ranks[leaves]]
    support = model.tree.row_counts if model.is_regression else model.correct_counts
    leaves = leaves[np.lexsort((-support[leaves], distances))]
    if model.is_regression:
        is_higher = differences[leaves] > 0
        ranks = np.where(is_higher, np.cumsum(is_higher), np.cumsum(~is_higher))
        selected = np.sort(np.argsort(ranks, kind="stable")[:max_count])
    else:
        selected = np.sort(np.unique(model.predictions[leaves], return_index=True)[1])[:max_count]
    values = row.decoded_values
    counterfactuals = []
    for leaf_index in leaves[selected].tolist():
        rule = build_rule(model, leaf_index)
        violated_conditions = tuple(
            condition
            for condition in rule.conditions
            if not condition.matches_value(values[condition.feature_name])
        )
        counterfactuals.append(Counterfactual(rule.prediction, leaf_index, violated_conditions))
    return counterfactuals


def _count_violated_features(row: RowPrediction) -> IntArray:
    """Return, by left-to-right leaf rank, the number of features whose condition `row` violates."""
    tree = row.model.tree
    values = np.full(len(row.model.features), np.nan)
    values[list(row.feature_values)] = list(row.feature_values.values())
    splits = np.flatnonzero(tree.is_split)
    is_selected = np.arange(len(tree)) == 0
    children = row.branch_selector.select_children(splits, values[tree.feature_indices[splits]])
    is_selected[children[children != splits]] = True
    rejected = np.flatnonzero(~is_selected)

    # A rejected branch covers an interval of leaf ranks. Intervals nested in another one of the
    # same feature must not count twice; an offset per feature lets one sweep find them all.
    leaf_count = int(tree.subtree_leaf_counts[0])
    offsets = tree.feature_indices[tree.parent_indices[rejected]].astype(np.int64)
    offsets *= leaf_count + 1
    order = np.argsort(offsets + tree.first_leaf_ranks[rejected], kind="stable")
    offsets, rejected = offsets[order], rejected[order]
    starts = tree.first_leaf_ranks[rejected]
    stops = starts + tree.subtree_leaf_counts[rejected]
    is_outermost = np.ones(len(rejected), bool)
    is_outermost[1:] = (offsets + starts)[1:] >= np.maximum.accumulate(offsets + stops)[:-1]
    start_counts = np.bincount(starts[is_outermost], minlength=leaf_count + 1)
    stop_counts = np.bincount(stops[is_outermost], minlength=leaf_count + 1)
    return np.cumsum(start_counts - stop_counts)
