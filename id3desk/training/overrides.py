"""User overrides of split selection."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.training.dataset.feature import MISSING_CODE, EncodedFeature
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import SplitType
from id3desk.tree.settings import NodeOverride
from id3desk.tree.topology import Topology


class ForcedSplit(NamedTuple):
    """A split that must be made. The splitter selects whichever field is None."""

    feature_index: int | None
    threshold: float | None


def resolve_override(
    override: NodeOverride, features: Sequence[EncodedFeature], row_indices: IntArray, is_pure: bool
) -> ForcedSplit | None:
    """Return the split that a "grow" or "ask" override requires, or None if it is impossible."""
    if override.action == "grow":
        can_split = not is_pure and any(np.ptp(feature.codes[row_indices]) for feature in features)
        return ForcedSplit(None, None) if can_split else None
    for index, feature in enumerate(features):
        if feature.feature.name != override.feature_name:
            continue
        codes = feature.codes[row_indices]
        if override.threshold is None:
            return ForcedSplit(index, None) if np.ptp(codes) else None
        values = feature.values[codes[codes != MISSING_CODE]]
        if feature.is_ordered and len(values) and values.min() <= override.threshold < values.max():
            return ForcedSplit(index, override.threshold)
    return None


def replace_override(
    model: TreeModel, node_index: int, override: NodeOverride | None, override_nodes: list[int]
) -> tuple[NodeOverride, ...]:
    """Return the model's overrides with `override` in place of those in the node's subtree.

    `override_nodes` has the node of each existing override, or -1 if it does not apply.
    """
    is_in_subtree = model.tree.get_subtree_mask(node_index)
    pairs = zip(model.settings.overrides, override_nodes, strict=True)
    kept = [existing for existing, node in pairs if node >= 0 and not is_in_subtree[node]]
    return (*kept, override) if override else tuple(kept)


def pin_override_paths(model: TreeModel, override_nodes: list[int]) -> tuple[NodeOverride, ...]:
    """Return the applicable overrides, plus overrides that force the splits above them.

    Otherwise a tree grown on other rows might split differently and never reach them.
    """
    tree = model.tree
    pairs = zip(model.settings.overrides, override_nodes, strict=True)
    overrides = {node: override for override, node in pairs if node >= 0}
    for node in {ancestor for index in overrides for ancestor in tree.get_path(index)[:-1]}:
        if node not in overrides or overrides[node].action == "ask":
            has_threshold = tree.split_types[node] == SplitType.THRESHOLD
            overrides[node] = NodeOverride(
                model.get_path_conditions(node),
                "ask",
                model.features[tree.feature_indices[node]].name,
                float(tree.thresholds[node]) if has_threshold else None,
            )
    return tuple(overrides.values())


def find_required_splits(tree: Topology, override_nodes: Sequence[int]) -> BoolArray:
    """Return a mask of the splits on the paths to overrides, which pruning must keep."""
    is_required = np.zeros(len(tree), bool)
    for node in override_nodes:
        if node >= 0:
            is_required[tree.get_path(node)] = True
    return is_required & tree.is_split
