"""Rasterizes a zoomed-out tree with NumPy, which stays fast for 200,000 nodes.

A scanline is a line of pixels along the breadth axis. Each scanline crosses one band of one level,
so each (band, level) pair is rasterized once and then copied to its scanlines.
"""

from enum import IntEnum

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QImage

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.ragged import concatenate_ranges
from id3desk.ui.tree_view.scene import NODE_SIZE, TreeScene
from id3desk.ui.widgets.theme import ThemeColors

MIN_LEVEL_PIXELS_FOR_EDGES = 5


class _Band(IntEnum):
    EMPTY = 0
    SIBLING_CONNECTOR = 1
    INCOMING_EDGE = 2
    NODE = 3
    OUTGOING_EDGE = 4


def render_overview(
    scene: TreeScene, scene_rect: QRectF, size: QSize, colors: ThemeColors
) -> QImage:
    """Return `scene_rect` as a transparent image of `size`, with orthogonal edges and no text."""
    pixel_size = size.transposed() if scene.is_horizontal else size
    bands, levels = _classify_scanlines(scene, scene_rect, pixel_size.height())
    unique_levels, level_ranks = np.unique(levels, return_inverse=True)
    band_pixels = _rasterize_bands(scene, scene_rect, unique_levels, pixel_size.width(), colors)
    pixels = band_pixels[bands, level_ranks]
    if scene.is_horizontal:
        pixels = np.ascontiguousarray(pixels.T)
    image_format = QImage.Format.Format_ARGB32_Premultiplied
    return QImage(pixels.data, size.width(), size.height(), image_format).copy()


def _get_node_extents(scene: TreeScene) -> tuple[float, float]:
    """Return the size of a node along the breadth axis and the depth axis."""
    size = NODE_SIZE.transposed() if scene.is_horizontal else NODE_SIZE
    return size.width(), size.height()


def _classify_scanlines(
    scene: TreeScene, scene_rect: QRectF, scanline_count: int
) -> tuple[IntArray, IntArray]:
    """Return the `_Band` and the level of each scanline, both of shape (scanline_count,)."""
    (start, end), spacing = scene.get_depth_range(scene_rect), scene.spacing.depth
    depths = (start + (np.arange(scanline_count) + 0.5) * (end - start) / scanline_count) / spacing
    levels = np.floor(depths + 0.5).astype(int)
    center_offsets = (depths - levels) * spacing
    bands = np.where(center_offsets < 0, _Band.INCOMING_EDGE, _Band.OUTGOING_EDGE)
    bands[np.abs(center_offsets) <= _get_node_extents(scene)[1] / 2] = _Band.NODE
    if spacing * scanline_count / (end - start) < MIN_LEVEL_PIXELS_FOR_EDGES:
        bands[:] = _Band.NODE
    else:
        bands[1:][np.diff(levels) > 0] = _Band.SIBLING_CONNECTOR
    bands[(levels < 0) | (levels >= scene.layout.height)] = _Band.EMPTY
    return bands, np.clip(levels, 0, scene.layout.height - 1)


def _rasterize_bands(
    scene: TreeScene, scene_rect: QRectF, levels: IntArray, width: int, colors: ThemeColors
) -> IntArray:
    """Return ARGB pixels of shape (len(_Band), len(levels), width)."""
    layout, child_offsets = scene.layout, scene.layout.child_offsets
    start, end = scene.get_breadth_range(scene_rect)
    scale = width / (end - start)
    level_starts = layout.level_offsets[levels]
    node_counts = layout.level_offsets[levels + 1] - level_starts
    layout_indices = concatenate_ranges(level_starts, node_counts)
    rows = np.repeat(np.arange(len(levels)), node_counts)
    centers = (scene.breadth_positions[layout_indices] - start) * scale
    edge_color = QColor(colors.outline).rgba()
    pixels = np.zeros((len(_Band), len(levels), width), np.uint32)

    parents = layout.parent_indices[layout_indices]
    first_children = np.flatnonzero(
        (child_offsets[parents] == layout_indices) & (layout_indices > 0)
    )
    last_siblings = child_offsets[parents[first_children] + 1] - 1
    _fill_spans(
        pixels[_Band.SIBLING_CONNECTOR],
        rows[first_children],
        centers[first_children],
        (scene.breadth_positions[last_siblings] - start) * scale,
        edge_color,
    )

    half_width = _get_node_extents(scene)[0] * scale / 2
    visible = np.flatnonzero((centers > -half_width - 1) & (centers < width + half_width))
    # Of the nodes centered on the same pixel, only the first is rasterized.
    pixel_keys = np.floor(centers[visible]) + rows[visible] * 4.0 * width
    visible = visible[np.diff(pixel_keys, prepend=-np.inf) != 0]
    layout_indices, rows, centers = layout_indices[visible], rows[visible], centers[visible]
    for band, has_edge in (
        (_Band.INCOMING_EDGE, layout_indices > 0),
        (_Band.OUTGOING_EDGE, child_offsets[layout_indices + 1] > child_offsets[layout_indices]),
    ):
        _fill_spans(pixels[band], rows[has_edge], centers[has_edge], centers[has_edge], edge_color)

    node_indices = layout.node_indices[layout_indices]
    palette = np.array([QColor(color).rgba() for color in scene.color_scale.palette], np.uint32)
    node_colors = palette[scene.color_scale.find_palette_indices(node_indices)]
    if not scene.model.is_regression:  # a split has a mean, but no class
        node_colors[scene.model.tree.is_split[node_indices]] = QColor(colors.bar).rgba()
    _fill_spans(pixels[_Band.NODE], rows, centers - half_width, centers + half_width, node_colors)
    return pixels


def _fill_spans(
    pixels: IntArray, rows: IntArray, starts: FloatArray, ends: FloatArray, colors: IntArray | int
) -> None:
    """Set `pixels[rows[i]]` from `starts[i]` to `ends[i]` inclusive, clipped to the width.

    `pixels` is contiguous and two-dimensional. `colors` is one ARGB value, or one per span.
    """
    width = pixels.shape[1]
    first_columns = np.maximum(np.floor(starts), 0).astype(int)
    last_columns = np.minimum(np.floor(ends), width - 1).astype(int)
    lengths = np.maximum(last_columns - first_columns + 1, 0)
    values = colors if isinstance(colors, int) else np.repeat(colors, lengths)
    pixels.ravel()[concatenate_ranges(rows * width + first_columns, lengths)] = values
