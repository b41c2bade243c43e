"""Text search over the split features, branch categories and predictions of a tree."""

from collections.abc import Sequence

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.tree.model import TreeModel

_SUBSTRING_SCORE = 1
_EXACT_SCORE = 2


def find_nodes(model: TreeModel, query: str) -> IntArray:
    """Return the nodes that match `query`, ignoring case.

    Exact matches precede substring matches; within each, the order is by descending row count.
    """
    tree, query = model.tree, query.strip().casefold()
    if not query:
        return np.empty(0, int)
    scores = _score_predictions(model, query)
    feature_scores = _score_names([feature.name for feature in model.features], query)
    scores[tree.is_split] = feature_scores[tree.feature_indices[tree.is_split]]
    category_scores = [_score_names(feature.categories, query) for feature in model.features]
    if any(feature_scores.any() for feature_scores in category_scores):
        category_offsets = np.cumsum([0, *map(len, category_scores)])
        branch_nodes = tree.branch_categories.segment_indices
        branch_features = tree.feature_indices[tree.parent_indices[branch_nodes]]
        category_indices = category_offsets[branch_features] + tree.branch_categories.items
        branch_scores = np.concatenate(category_scores)[category_indices]
        for score in _SUBSTRING_SCORE, _EXACT_SCORE:
            scored_nodes = branch_nodes[branch_scores == score]
            scores[scored_nodes] = np.maximum(scores[scored_nodes], score)
    matches = np.flatnonzero(scores)
    sort_keys = (scores[matches].astype(np.int64) << 32) + tree.row_counts[matches]
    return matches[np.argsort(-sort_keys, kind="stable")]


def _score_predictions(model: TreeModel, query: str) -> IntArray:
    if not model.is_regression:
        return _score_names(model.classes, query)[model.predictions]
    scores = np.zeros(len(model.tree), np.int8)
    if any(map(str.isdigit, query)):  # formatting every leaf is slow
        leaf_values = model.predictions[model.tree.is_leaf].tolist()
        leaf_texts = list(map(model.format_target_value, leaf_values))
        scores[model.tree.is_leaf] = _score_names(leaf_texts, query)
    return scores


def _score_names(names: Sequence[str], query: str) -> IntArray:
    scores = [
        _EXACT_SCORE if query == name else _SUBSTRING_SCORE if query in name else 0
        for name in map(str.casefold, names)
    ]
    return np.array(scores, np.int8)
