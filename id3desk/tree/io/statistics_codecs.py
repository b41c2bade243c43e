"""Conversion between node statistics and the fields of node records, for each task."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from id3desk.common.arrays import Array, IntArray
from id3desk.common.ragged import RaggedArray
from id3desk.tree.io.schema import ClassNodeRecord, NodeRecord, NumberNodeRecord
from id3desk.tree.model import TreeModel
from id3desk.tree.statistics import ClassCounts, NodeStatistics, TargetMoments


class StatisticsCodec[Record: NodeRecord, Statistics: NodeStatistics](Protocol):
    """Works on one batch of nodes per call. Decoding raises ValueError or KeyError."""

    record_type: type[Record]

    def encode_records(self, model: TreeModel, node_indices: IntArray) -> Iterator[Record]:
        """Yield records with an id and statistics, but without branch or split."""

    def decode_statistics(self, records: Sequence[Record]) -> tuple[Statistics, Array]:
        """Return the statistics and the stored predictions."""


def create_codec(classes: Sequence[str], is_regression: bool) -> StatisticsCodec[Any, Any]:
    return _MomentsCodec() if is_regression else _ClassCountsCodec(classes)


class _ClassCountsCodec:
    record_type = ClassNodeRecord

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._class_indices = {label: index for index, label in enumerate(classes)}

    def encode_records(self, model: TreeModel, node_indices: IntArray) -> Iterator[ClassNodeRecord]:
        statistics = model.class_counts.take(node_indices)
        labels = [self._classes[index] for index in statistics.entry_classes.tolist()]
        counts = list(zip(labels, statistics.entries.items[:, 1].tolist(), strict=True))
        weights = []
        if statistics.weighted_counts is not None:
            weights = list(zip(labels, statistics.weighted_counts.tolist(), strict=True))
        for node_index, (start, stop), prediction, entropy in zip(
            node_indices.tolist(),
            pairwise(statistics.entries.offsets.tolist()),
            model.predictions[node_indices].tolist(),
            model.tree.impurities[node_indices].tolist(),
            strict=True,
        ):
            yield ClassNodeRecord(
                node_index=node_index,
                class_counts=dict(counts[start:stop]),
                class_weights=dict(weights[start:stop]),
                prediction=self._classes[prediction],
                entropy=entropy,
            )

    def decode_statistics(self, records: Sequence[ClassNodeRecord]) -> tuple[ClassCounts, IntArray]:
        is_weighted, entries, weights = bool(records[0].class_weights), [], []
        for record in records:
            if record.class_weights.keys() != (
                record.class_counts.keys() if is_weighted else set()
            ):
                raise ValueError("a node's weights do not match its counts")
            labels = sorted(record.class_counts, key=self._class_indices.__getitem__)
            entries += [(self._class_indices[x], record.class_counts[x]) for x in labels]
            if is_weighted:
                weights += [record.class_weights[label] for label in labels]
        lengths = np.array([len(record.class_counts) for record in records])
        statistics = ClassCounts(
            RaggedArray.from_lengths(lengths, np.array(entries, np.int64)),
            np.array(weights) if is_weighted else None,
        )
        return statistics, np.array([self._class_indices[x.prediction] for x in records])


class _MomentsCodec:
    record_type = NumberNodeRecord

    def encode_records(
        self, model: TreeModel, node_indices: IntArray
    ) -> Iterator[NumberNodeRecord]:
        moments = model.moments.take(node_indices)
        assert moments.intervals is not None and moments.histograms is not None
        arrays = {
            "node_index": node_indices,
            "row_count": moments.row_counts,
            "mean": moments.means,
            "variance": moments.variances,
            "prediction": moments.predictions,
            "interval": moments.intervals,
            "histogram": moments.histograms,
        }
        if model.is_weighted:
            arrays["weight"] = moments.weights
        for values in zip(*(array.tolist() for array in arrays.values()), strict=True):
            yield NumberNodeRecord(**dict(zip(arrays, values, strict=True)))

    def decode_statistics(self, records: Sequence[NumberNodeRecord]) -> tuple[TargetMoments, Array]:
        if len({len(record.histogram) for record in records}) > 1:
            raise ValueError("its histograms differ in length")
        moments = TargetMoments(
            row_counts=np.array([record.row_count for record in records]),
            weights=np.array([record.weight or record.row_count for record in records], float),
            means=np.array([record.mean for record in records]),
            variances=np.array([record.variance for record in records]),
            predictions=np.array([record.prediction for record in records]),
            intervals=np.array([record.interval for record in records]),
            histograms=np.array([record.histogram for record in records]),
        )
        return moments, moments.predictions
