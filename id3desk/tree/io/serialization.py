"""Conversion between a `TreeModel` and its JSON file."""

import codecs
from math import nan
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from id3desk.common.arrays import Array, IntArray
from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.common.ragged import RaggedArray
from id3desk.common.storage import PathLike, open_for_reading, write_atomically
from id3desk.tree.io.migration import migrate_version_1
from id3desk.tree.io.schema import (
    FORMAT_NAME,
    FORMAT_VERSION,
    STORED_STOP_REASONS,
    ModelFile,
    NodeRecord,
    validate_file_header,
)
from id3desk.tree.io.statistics_codecs import create_codec
from id3desk.tree.io.validation import validate_metadata, validate_tree
from id3desk.tree.model import AccuracyEstimate, TreeModel
from id3desk.tree.nodes import CATEGORY_SPLIT_THRESHOLD, MISSING_SPLIT_THRESHOLD, SplitType, Tree
from id3desk.tree.topology import NO_FEATURE, NO_PARENT

NODES_PER_BATCH = 5_000  # one call for all nodes would hold the GIL for too long

_NODE_DTYPE = np.dtype(
    [
        ("parent_index", np.int64),
        ("threshold", np.float64),
        ("is_missing_branch", np.bool_),
        ("has_missing_rows", np.bool_),
        ("is_overridden", np.bool_),
        ("stop_reason", np.int64),
        ("category_count", np.int64),
    ]
)


def save_model(
    model: TreeModel, path: PathLike, progress: ProgressCallback = ignore_progress
) -> None:
    """Atomically create or replace the file at `path`. Raises InputError on an I/O error."""
    with write_atomically(path) as file:
        write_model(model, file, progress)


def write_model(
    model: TreeModel, file: IO[bytes], progress: ProgressCallback = ignore_progress
) -> None:
    estimate = model.accuracy
    metadata: ModelFile[NodeRecord] = ModelFile(
        format=FORMAT_NAME,
        version=FORMAT_VERSION,
        target_name=model.target_name,
        classes=list(model.classes),
        numeric_target=model.numeric_target,
        features=list(model.features),
        settings=model.settings,
        accuracy=estimate if isinstance(estimate, AccuracyEstimate) else None,
        errors=None if isinstance(estimate, AccuracyEstimate) else estimate,
        excluded_row_count=model.excluded_row_count,
        target_derivation=model.target_derivation,
        nodes=[],
    )
    # The metadata is indented; the nodes follow, one per line, in the list that is left open.
    file.write(msgspec.json.format(msgspec.json.encode(metadata)).removesuffix(b"]\n}"))
    encoder, node_count = msgspec.json.Encoder(), len(model.tree)
    for start in range(0, node_count, NODES_PER_BATCH):
        progress(start / node_count)
        records = _build_records(model, np.arange(start, min(start + NODES_PER_BATCH, node_count)))
        file.write((b",\n" if start else b"\n") + b",\n".join(map(encoder.encode, records)))
    file.write(b"\n]}\n")


def _build_records(model: TreeModel, node_indices: IntArray) -> list[NodeRecord]:
    tree, features = model.tree, model.features

    def gather_values(array: Array) -> list:  # list items are faster to read than array items
        return array[node_indices].tolist()

    parent_indices, is_split = map(gather_values, (tree.parent_indices, tree.is_split))
    feature_indices, thresholds = map(gather_values, (tree.feature_indices, tree.thresholds))
    gains, stop_reasons = map(gather_values, (tree.gains, tree.stop_reasons))
    is_missing_branch = gather_values(tree.is_missing_branch)
    has_missing_rows = gather_values(tree.has_missing_rows)
    is_overridden = gather_values(tree.is_overridden)
    has_threshold = (tree.split_types[node_indices] == SplitType.THRESHOLD).tolist()

    branches = tree.branch_categories.take(node_indices)
    branch_parents = tree.parent_indices[node_indices[branches.segment_indices]]
    categories = [
        features[feature_index].categories[category_index]
        for feature_index, category_index in zip(
            tree.feature_indices[branch_parents].tolist(), branches.items.tolist(), strict=True
        )
    ]
    category_offsets = branches.offsets.tolist()
    codec = create_codec(model.classes, model.is_regression)
    records: list[NodeRecord] = list(codec.encode_records(model, node_indices))
    for index, record in enumerate(records):
        record.parent_index = None if parent_indices[index] == NO_PARENT else parent_indices[index]
        record.categories = categories[category_offsets[index] : category_offsets[index + 1]]
        record.is_missing_branch = is_missing_branch[index]
        record.has_missing_rows = has_missing_rows[index]
        record.stop_reason = STORED_STOP_REASONS[stop_reasons[index]]
        record.is_overridden = is_overridden[index]
        if is_split[index]:
            record.feature_name = features[feature_indices[index]].name
            record.threshold = thresholds[index] if has_threshold[index] else None
            record.gain = gains[index]
    return records


def load_model(path: PathLike, progress: ProgressCallback = ignore_progress) -> TreeModel:
    """Read a model file of any supported version. Raises InputError if it is unusable."""
    with open_for_reading(path) as file:
        return decode_model(file.read(), Path(path).name, progress)


def decode_model(
    content: bytes, file_name: str, progress: ProgressCallback = ignore_progress
) -> TreeModel:
    """Decode and validate JSON `content`. Raises InputError, naming `file_name`, if invalid."""
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        validate_file_header(content, file_name, "model", FORMAT_NAME, FORMAT_VERSION)
        return _build_model(msgspec.json.decode(content, type=ModelFile[msgspec.Raw]), progress)
    except (msgspec.MsgspecError, ValueError, LookupError, RecursionError) as error:
        cause = f"it names {error}, which it does not list" if type(error) is KeyError else error
        raise InputError(
            f"“{file_name}” is damaged or is not an ID3 Desk model ({cause}). "
            "Save the model again, or ask its sender for a new copy."
        ) from error


def _build_model(model_file: ModelFile[msgspec.Raw], progress: ProgressCallback) -> TreeModel:
    if model_file.version == 1:
        migrate_version_1(model_file)
    validate_metadata(model_file)
    tree, stored_predictions = _decode_nodes(model_file, progress)
    validate_tree(tree)
    model = TreeModel(
        target_name=model_file.target_name,
        classes=tuple(model_file.classes),
        features=tuple(model_file.features),
        tree=tree,
        settings=model_file.settings,
        accuracy=model_file.accuracy or model_file.errors,
        numeric_target=model_file.numeric_target,
        excluded_row_count=model_file.excluded_row_count,
        target_derivation=model_file.target_derivation,
    )
    if not np.array_equal(model.predictions, stored_predictions):
        raise ValueError("a node's answer does not follow from its counts")
    return model


def _decode_nodes(
    model_file: ModelFile[msgspec.Raw], progress: ProgressCallback
) -> tuple[Tree, Array]:
    """Return the unvalidated tree and each node's stored prediction."""
    features = model_file.features
    feature_lookup = {feature.name: index for index, feature in enumerate(features)}
    category_lookups = [
        {category: index for index, category in enumerate(feature.categories)}
        for feature in features
    ]
    stop_reason_lookup = {name: reason for reason, name in STORED_STOP_REASONS.items()}
    codec = create_codec(model_file.classes, is_regression=model_file.numeric_target is not None)
    decoder = msgspec.json.Decoder(codec.record_type)
    feature_indices: list[int] = []
    node_batches, category_batches, decoded_batches = [], [], []
    for start in range(0, len(model_file.nodes), NODES_PER_BATCH):
        progress(start / len(model_file.nodes))
        node_tuples, categories = [], []
        records = list(map(decoder.decode, model_file.nodes[start : start + NODES_PER_BATCH]))
        for record in records:
            parent_index = NO_PARENT if record.parent_index is None else record.parent_index
            if not record.node_index == len(feature_indices) > parent_index:
                raise ValueError("its nodes are out of order")
            feature_index, threshold = NO_FEATURE, nan
            if record.feature_name is not None:
                feature_index = feature_lookup[record.feature_name]
                if features[feature_index].column_type == "category":
                    threshold = CATEGORY_SPLIT_THRESHOLD
                elif record.threshold is None:
                    threshold = MISSING_SPLIT_THRESHOLD
                else:
                    threshold = record.threshold
            feature_indices.append(feature_index)
            categories += [
                category_lookups[feature_indices[parent_index]][category]
                for category in record.categories
            ]
            node_tuples.append(
                (
                    parent_index,
                    threshold,
                    record.is_missing_branch,
                    record.has_missing_rows,
                    record.is_overridden,
                    stop_reason_lookup[record.stop_reason],
                    len(record.categories),
                )
            )
        node_batches.append(np.array(node_tuples, _NODE_DTYPE))
        category_batches.append(np.array(categories, np.int64))
        decoded_batches.append(codec.decode_statistics(records))
    statistics, predictions = zip(*decoded_batches, strict=True)
    nodes = np.concatenate(node_batches)
    tree = Tree(  # copies make the fields contiguous
        parent_indices=nodes["parent_index"].copy(),
        feature_indices=np.array(feature_indices),
        thresholds=nodes["threshold"].copy(),
        branch_categories=RaggedArray.from_lengths(
            nodes["category_count"], np.concatenate(category_batches)
        ),
        is_missing_branch=nodes["is_missing_branch"].copy(),
        has_missing_rows=nodes["has_missing_rows"].copy(),
        statistics=statistics[0].concatenate(statistics),
        stop_reasons=nodes["stop_reason"].copy(),
        is_overridden=nodes["is_overridden"].copy(),
    )
    return tree, np.concatenate(predictions)
