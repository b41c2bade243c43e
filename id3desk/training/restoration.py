"""Attaches a stored model to its training rows. A later release might grow another tree."""

from dataclasses import replace

import msgspec
import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.feature import MISSING_CODE
from id3desk.training.methods import apply_missing_strategy
from id3desk.training.overrides import find_required_splits
from id3desk.training.pruning.sequence import UnprunedTree
from id3desk.training.trainer import TrainingResult
from id3desk.tree.feature import Feature, match_categories
from id3desk.tree.model import TreeModel


def restore_stored_model(stored: TreeModel, retrained: TrainingResult) -> TrainingResult:
    """Return the result for `stored`, or `retrained` if `stored` does not fit its rows."""
    model, tree = retrained.model, stored.tree
    dataset = _align_dataset(retrained.source_dataset, stored)
    if dataset is None:
        return retrained
    # Used features keep their stored parse options; unused ones lose any stored values.
    used_indices = set(stored.used_feature_indices)
    features = tuple(
        feature if index in used_indices else Feature(feature.name, feature.column_type)
        for index, feature in enumerate(stored.features)
    )
    if features != stored.features:
        stored = replace(stored, features=features)
    is_aligned = _get_names(stored) == _get_names(model) and stored.classes == model.classes
    if is_aligned and tree.has_same_splits(model.tree):
        return replace(retrained, model=replace(model, features=features, accuracy=stored.accuracy))
    nodes_by_path = {
        stored.get_path_conditions(node): node
        for node in np.flatnonzero(tree.is_overridden).tolist()
    }
    override_nodes = [nodes_by_path.get(x.path, -1) for x in stored.settings.overrides]
    return TrainingResult(
        model=stored,
        source_dataset=dataset,
        dataset=apply_missing_strategy(dataset, model.settings),
        unpruned=UnprunedTree(
            tree=tree,
            target=retrained.unpruned.target,
            is_required=find_required_splits(tree, override_nodes),
            is_selected=tree.is_split,
            override_nodes=override_nodes,
        ),
        override_nodes=override_nodes,
    )


def _get_names(model: TreeModel) -> list[str]:
    return [feature.name for feature in model.features]


def _align_dataset(dataset: Dataset, stored: TreeModel) -> Dataset | None:
    """Return `dataset` with the feature order and categories of `stored`, if they match."""
    features_by_name = {encoded.feature.name: encoded for encoded in dataset.features}
    class_indices = _find_permutation(dataset.classes, stored.classes)
    if class_indices is None or not features_by_name.keys() >= set(_get_names(stored)):
        return None
    features = [features_by_name[feature.name] for feature in stored.features]
    for index in stored.used_feature_indices:
        encoded, categories = features[index], stored.features[index].categories
        if encoded.feature.categories == categories:
            continue
        if (indices := _find_permutation(encoded.feature.categories, categories)) is None:
            return None
        codes = np.append(MISSING_CODE, indices + 1).astype(encoded.codes.dtype)[encoded.codes]
        feature = msgspec.structs.replace(encoded.feature, categories=categories)
        features[index] = replace(encoded, feature=feature, codes=codes)
    labels = dataset.target_values
    if not dataset.is_regression:
        labels = class_indices.astype(labels.dtype)[labels]
    return replace(dataset, classes=stored.classes, target_values=labels, features=tuple(features))


def _find_permutation(labels: tuple[str, ...], expected: tuple[str, ...]) -> IntArray | None:
    indices = match_categories(list(labels), expected).astype(np.int64)
    return indices if np.array_equal(np.sort(indices), np.arange(len(expected))) else None
