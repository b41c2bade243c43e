"""Geometry of a laid-out tree, in scene units (pixels at 100% zoom).

The depth axis runs from the root to the leaves and the breadth axis along a level, so the same
code serves both orientations. A layout index is an index into `TreeLayout.node_indices`.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.layout.color_scale import ColorScale
from id3desk.layout.tree_layout import TreeLayout
from id3desk.tree.model import TreeModel
from id3desk.ui.tree_view.node_card import CardFonts, NodeCard, build_card

NODE_SIZE = QSizeF(152, 66)
BADGE_SIZE = QSizeF(64, 20)
SCENE_MARGIN = 18


class NodeSpacing(NamedTuple):
    """Minimum distance between node centers along each axis."""

    breadth: float
    depth: float


def get_node_spacing(is_horizontal: bool) -> NodeSpacing:
    return NodeSpacing(78.0, 312.0) if is_horizontal else NodeSpacing(168.0, 146.0)


@dataclass(frozen=True, eq=False)
class TreeScene:
    """The visible nodes of `model`. Arrays are indexed by layout index."""

    model: TreeModel
    layout: TreeLayout
    is_horizontal: bool = False  # the root is at the left instead of the top
    # Filled by the painter: the wrapped lines of each node's incoming edge label, and their width.
    edge_labels: dict[int, tuple[list[str], float]] = field(default_factory=dict, init=False)
    _cards: dict[tuple[int, float], NodeCard] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def spacing(self) -> NodeSpacing:
        return get_node_spacing(self.is_horizontal)

    @cached_property
    def color_scale(self) -> ColorScale:
        return ColorScale(self.model)

    @cached_property
    def breadth_positions(self) -> FloatArray:
        return self.layout.x_positions * self.spacing.breadth

    @cached_property
    def depth_positions(self) -> FloatArray:
        return self.layout.depths * self.spacing.depth

    @cached_property
    def hidden_child_counts(self) -> IntArray:
        offsets, node_indices = self.model.tree.child_offsets, self.layout.node_indices
        child_counts = offsets[node_indices + 1] - offsets[node_indices]
        return child_counts - np.diff(self.layout.child_offsets)

    @cached_property
    def bounds(self) -> QRectF:
        max_center = self.create_point(
            float(self.breadth_positions.max()), float(self.depth_positions[-1])
        )
        x_padding = NODE_SIZE.width() / 2 + SCENE_MARGIN
        y_padding = NODE_SIZE.height() / 2 + SCENE_MARGIN
        has_side_badges = self.is_horizontal and self.hidden_child_counts.any()
        right_padding = x_padding + (BADGE_SIZE.width() if has_side_badges else 0)
        centers_rect = QRectF(QPointF(), max_center)
        return centers_rect.adjusted(-x_padding, -y_padding, right_padding, y_padding)

    def create_point(self, breadth: float, depth: float) -> QPointF:
        return QPointF(depth, breadth) if self.is_horizontal else QPointF(breadth, depth)

    def get_breadth_range(self, rect: QRectF) -> tuple[float, float]:
        return (rect.top(), rect.bottom()) if self.is_horizontal else (rect.left(), rect.right())

    def get_depth_range(self, rect: QRectF) -> tuple[float, float]:
        return (rect.left(), rect.right()) if self.is_horizontal else (rect.top(), rect.bottom())

    def get_node_index(self, layout_index: int) -> int:
        return int(self.layout.node_indices[layout_index])

    def get_card(self, node_index: int, fonts: CardFonts, bits_per_unit: float) -> NodeCard:
        """Cached, because every repaint reads the card of every visible node."""
        key = node_index, bits_per_unit
        if key not in self._cards:
            self._cards[key] = build_card(
                self.model, node_index, self.color_scale, fonts, bits_per_unit
            )
        return self._cards[key]

    def get_node_center(self, layout_index: int) -> QPointF:
        return self.create_point(
            float(self.breadth_positions[layout_index]), float(self.depth_positions[layout_index])
        )

    def get_node_rect(self, layout_index: int) -> QRectF:
        return _create_centered_rect(self.get_node_center(layout_index), NODE_SIZE)

    def get_badge_rect(self, layout_index: int) -> QRectF:
        """Return the rectangle of the expand/collapse badge, on the side facing the children."""
        size = BADGE_SIZE
        if not self.hidden_child_counts[layout_index]:
            size = QSizeF(size.height(), size.height())
        if self.is_horizontal:
            offset = (NODE_SIZE.width() + size.width()) / 2 - 8
        else:
            offset = NODE_SIZE.height() / 2 + 3
        center = self.get_node_center(layout_index) + self.create_point(0, offset)
        return _create_centered_rect(center, size)

    def find_nodes_in_rect(self, rect: QRectF) -> IntArray:
        """Return the ascending layout indices of the nodes that may intersect `rect`."""
        candidates, (start, end) = self._find_level_slice(rect), self.get_breadth_range(rect)
        positions, padding = self.breadth_positions[candidates], self.spacing.breadth / 2
        is_inside = (positions >= start - padding) & (positions <= end + padding)
        return np.flatnonzero(is_inside) + candidates.start

    def find_edges_in_rect(self, rect: QRectF, inside_indices: IntArray) -> IntArray:
        """Return the layout indices of the nodes whose incoming edge is painted in `rect`.

        These are `inside_indices`, from `find_nodes_in_rect`, and per level the nearest outside
        node on each side. Otherwise a split with thousands of children would paint every edge.
        """
        levels, (start, end) = self._find_level_slice(rect), self.get_breadth_range(rect)
        candidates = np.arange(max(levels.start, 1), levels.stop)
        positions = self.breadth_positions[candidates]
        parent_positions = self.breadth_positions[self.layout.parent_indices[candidates]]
        before = candidates[(positions < start) & (parent_positions >= start)]
        after = candidates[(positions > end) & (parent_positions <= end)]
        depths = self.layout.depths
        last_before = before[np.diff(depths[before], append=-1) != 0]
        first_after = after[np.diff(depths[after], prepend=-1) != 0]
        return np.union1d(inside_indices[inside_indices > 0], np.append(last_before, first_after))

    def find_nearest_node(self, point: QPointF) -> int:
        """Return the layout index of the nearest node on the level nearest to `point`."""
        breadth, depth = (point.y(), point.x()) if self.is_horizontal else (point.x(), point.y())
        level = min(max(round(depth / self.spacing.depth), 0), self.layout.height - 1)
        start, end = self.layout.level_offsets[level : level + 2]
        return int(start + np.abs(self.breadth_positions[start:end] - breadth).argmin())

    def _find_level_slice(self, rect: QRectF) -> slice:
        """Return the layout indices of the levels whose nodes or edges may intersect `rect`."""
        spacing, (start, end) = self.spacing.depth, self.get_depth_range(rect)
        levels = np.clip(
            [np.ceil(start / spacing - 0.5), end // spacing + 2], 0, self.layout.height
        )
        return slice(*self.layout.level_offsets[levels.astype(int)].tolist())


def _create_centered_rect(center: QPointF, size: QSizeF) -> QRectF:
    return QRectF(center - QPointF(size.width(), size.height()) / 2, size)
