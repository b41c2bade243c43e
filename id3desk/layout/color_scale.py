"""Assigns each node the color of its prediction, for the window and all exports."""

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.colors import get_class_color, get_sequential_color
from id3desk.tree.model import TreeModel

SEQUENTIAL_PALETTE = tuple(map(get_sequential_color, np.linspace(0, 1, 64).tolist()))


class ColorScale:
    """One color per class, or a sequential scale over the predictions of a regression tree."""

    def __init__(self, model: TreeModel) -> None:
        self._model = model
        self.palette = SEQUENTIAL_PALETTE  # '#rrggbb'
        self.minimum = self.maximum = 0.0  # the predictions at the ends of a sequential scale
        if model.is_regression:
            self.minimum = float(model.predictions.min())
            self.maximum = float(model.predictions.max())
        else:
            self.palette = tuple(map(get_class_color, range(len(model.classes))))

    def get_node_color(self, node_index: int) -> str:
        return self.palette[self.find_palette_indices(np.array([node_index]))[0]]

    def find_palette_indices(self, node_indices: IntArray) -> IntArray:
        predictions = self._model.predictions[node_indices]
        return self._quantize_values(predictions) if self._model.is_regression else predictions

    def _quantize_values(self, values: FloatArray) -> IntArray:
        fractions = (values - self.minimum) / (self.maximum - self.minimum or 1)
        return np.rint(fractions * (len(self.palette) - 1)).astype(int)
