"""If-then rules: the conditions on the path to a node, merged per feature."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from id3desk.common.arrays import BoolArray
from id3desk.tree.condition import Condition
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.definitions import INTERVAL_TITLE

MAX_CACHED_PATHS = 20_000

type _MergedConditions = dict[str, Condition]  # by feature name, in order of first use


class Rule(NamedTuple):
    node_index: int
    conditions: tuple[Condition, ...]  # at most one per feature
    prediction: str
    interval: str = ""  # the prediction interval of a regression tree

    def format_conditions(self, max_categories: int | None = None) -> str:
        sentences = (condition.format_sentence(max_categories) for condition in self.conditions)
        return join_conditions(sentences) or "always"

    def format_sentence(self, target_name: str, max_categories: int | None = None) -> str:
        outcome = self.prediction
        if self.interval:
            outcome = f"about {outcome} ({INTERVAL_TITLE}: {self.interval})"
        if not self.conditions:
            return f"For {target_name}, the tree always answers {outcome}."
        conditions_text = self.format_conditions(max_categories)
        return f"If {conditions_text}, then {target_name} is {outcome}."


def join_conditions(sentences: Iterable[str]) -> str:
    """Return the conjunction. The commas delimit sentences that contain 'and' or 'or'."""
    return ", and ".join(sentences)


def get_rule_number(model: TreeModel, leaf_index: int) -> int:
    """Return the 1-based, left-to-right position of a leaf."""
    return int(model.tree.first_leaf_ranks[leaf_index]) + 1


def build_rule(model: TreeModel, node_index: int) -> Rule:
    return RuleBuilder(model).build_rule(node_index)


class RuleBuilder:
    """Builds the rules of nodes in any order, caching the merged conditions of shared paths."""

    def __init__(self, model: TreeModel) -> None:
        self.model = model
        self._cache: dict[int, _MergedConditions] = {0: {}}

    def build_rule(self, node_index: int) -> Rule:
        if len(self._cache) > MAX_CACHED_PATHS:
            self._cache = {0: {}}
        ancestor_index, uncached_nodes = node_index, []
        while ancestor_index not in self._cache:
            uncached_nodes.append(ancestor_index)
            ancestor_index = int(self.model.tree.parent_indices[ancestor_index])
        merged = self._cache[ancestor_index]
        for path_node in reversed(uncached_nodes):
            merged = _merge_condition(merged, self.model.get_condition(path_node))
            self._cache[path_node] = merged
        return _create_rule(self.model, node_index, merged)


def iterate_rules(model: TreeModel, node_mask: BoolArray | None = None) -> Iterator[Rule]:
    """Yield the rules of the nodes in `node_mask`, by default the leaves, in depth-first order.

    Rules share the `Condition` objects of their common path.
    """
    tree = model.tree
    if node_mask is None:
        node_mask = tree.is_leaf
    is_on_path = node_mask.copy()
    for level in reversed(tree.levels[1:]):
        is_on_path[tree.parent_indices[level][is_on_path[level]]] = True
    stack: list[tuple[int, _MergedConditions]] = [(0, {})]
    while stack:
        node_index, merged = stack.pop()
        if node_mask[node_index]:
            yield _create_rule(model, node_index, merged)
        stack += [
            (child_index, _merge_condition(merged, model.get_condition(child_index)))
            for child_index in reversed(tree.get_children(node_index))
            if is_on_path[child_index]
        ]


def _merge_condition(merged: _MergedConditions, condition: Condition) -> _MergedConditions:
    """Return a copy of `merged` that also requires `condition`."""
    if existing := merged.get(condition.feature_name):
        condition = existing.intersect_with(condition)
    return {**merged, condition.feature_name: condition}


def _create_rule(model: TreeModel, node_index: int, merged: _MergedConditions) -> Rule:
    interval = model.format_interval(node_index) if model.is_regression else ""
    return Rule(node_index, tuple(merged.values()), model.get_prediction_text(node_index), interval)
