"""Dense histograms of all binned features at one node, counted in a single pass over its rows."""

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.common.ragged import find_run_starts
from id3desk.training.criteria.additive import create_additive_target
from id3desk.training.criteria.sum_histogram import SumBatch, SumHistogram
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.feature import MISSING_CODE
from id3desk.training.ensemble.binning import bin_codes

CELLS_PER_CHUNK = 1 << 17  # keeps the keys in the CPU cache


class DenseHistograms:
    """A histogram has shape (planes, bins of all features, labels); see `AdditiveTarget`."""

    def __init__(self, dataset: Dataset) -> None:
        self._features, self.target = dataset.features, create_additive_target(dataset)
        # A code that no row has joins the preceding bin, so ordered bins never descend.
        self.code_bins = [
            np.maximum.accumulate(bins) if feature.is_ordered else bins
            for feature, bins in zip(
                self._features, map_parallel(bin_codes, self._features), strict=True
            )
        ]
        self.bin_offsets = np.cumsum([0, *(int(bins.max()) + 1 for bins in self.code_bins)])
        self._keys = self._build_keys()

    def _build_keys(self) -> IntArray:
        """Return each cell's index in a histogram plane, shape (rows, features)."""
        labels, label_count = self.target.labels, self.target.label_count
        lookups = [
            ((np.maximum(bins, 0) + offset) * label_count).astype(np.uint16)
            for bins, offset in zip(self.code_bins, self.bin_offsets, strict=False)
        ]
        keys = np.empty((len(labels), len(lookups)), np.uint16)
        step = 4 * CELLS_PER_CHUNK // len(lookups)

        def fill(rows: slice) -> None:
            pairs = zip(lookups, self._features, strict=True)
            block = np.array([lookup.take(feature.codes[rows]) for lookup, feature in pairs])
            block += labels[rows].astype(np.uint16)
            keys[rows] = block.T

        list(map_parallel(fill, [slice(x, x + step) for x in range(0, len(labels), step)]))
        return keys

    def count_rows(self, row_indices: IntArray) -> FloatArray:
        bin_count, feature_count = self.bin_offsets[-1], len(self._features)
        histogram = np.zeros((1 + len(self.target.summands), bin_count * self.target.label_count))
        step = CELLS_PER_CHUNK // feature_count
        for start in range(0, len(row_indices), step):
            rows = row_indices[start : start + step]
            keys = self._keys.take(rows, axis=0).ravel().astype(np.intp)
            histogram[0] += np.bincount(keys, minlength=histogram.shape[1])
            for plane, summands in zip(histogram[1:], self.target.summands, strict=True):
                plane += np.bincount(keys, summands.take(rows).repeat(feature_count), len(plane))
        return histogram.reshape(len(histogram), bin_count, -1)

    def drop_empty_bins(
        self, counts: FloatArray, segments: IntArray, codes: IntArray
    ) -> tuple[SumBatch, SumHistogram]:
        """Drop the empty bins of `counts`, and treat each of its `segments` as a node."""
        row_counts = (counts[0] @ np.ones(counts.shape[2])).astype(np.int64)
        occupied = np.flatnonzero(row_counts)
        offsets, sums = (
            find_run_starts(segments[occupied]),
            self.target.get_sums(counts.take(occupied, axis=1)),
        )
        histogram = SumHistogram(
            codes=codes[occupied],
            segment_offsets=offsets,
            row_counts=row_counts[occupied],
            sums=sums,
        )
        totals = histogram.sum_bins(histogram.row_counts), np.add.reduceat(sums, offsets, axis=1)
        return self.target.create_batch(*totals), histogram

    def select_feature(self, histogram: FloatArray, feature_index: int) -> FloatArray:
        return histogram[:, self.bin_offsets[feature_index] : self.bin_offsets[feature_index + 1]]

    def expand_bins(
        self,
        histogram: FloatArray,
        feature_index: int,
        bins: tuple[int, int],
        row_indices: IntArray,
        codes: IntArray,
    ) -> tuple[FloatArray, IntArray]:
        """Return a feature's histogram with one entry per code within `bins`, and its codes.

        `codes` belong to `row_indices`. The values on either side of `bins` share one entry each.
        """
        code_bins, label_count = self.code_bins[feature_index], self.target.label_count
        start, stop = np.searchsorted(code_bins, np.array([bins[0], bins[1] + 1], np.int8)).tolist()
        positions = np.flatnonzero((codes >= start) & (codes <= stop - 1))
        rows, size = row_indices.take(positions), (stop - start) * label_count
        keys = (
            codes.take(positions).astype(np.intp) - start
        ) * label_count + self.target.labels.take(rows)
        planes = [np.bincount(keys, minlength=size)]
        planes += [
            np.bincount(keys, summands.take(rows), size) for summands in self.target.summands
        ]
        counts = self.select_feature(histogram, feature_index)
        below, above = (
            x.sum(axis=1, keepdims=True) for x in (counts[:, 1 : bins[0]], counts[:, bins[1] + 1 :])
        )
        inner = np.reshape(planes, (len(planes), -1, label_count))
        return np.concatenate([counts[:, :1], below, inner, above], axis=1), np.append(
            MISSING_CODE, np.arange(start - 1, stop + 1)
        )
