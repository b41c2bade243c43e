"""Paints the nodes, edges and edge labels of a scene on any paint device."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from id3desk.common.arrays import BoolArray
from id3desk.tree.nodes import StopReason
from id3desk.ui.tree_view.node_card import (
    CONTENT_WIDTH,
    HISTOGRAM_BOTTOM,
    CardFonts,
    NodeCard,
    abbreviate_count,
)
from id3desk.ui.tree_view.scene import NODE_SIZE, TreeScene
from id3desk.ui.tree_view.text_renderer import TextRenderer
from id3desk.ui.widgets.basic import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT
from id3desk.ui.widgets.theme import ThemeColors, blend_colors

NODE_PADDING = (NODE_SIZE.width() - CONTENT_WIDTH) / 2
MEAN_MARK_HEIGHT = 4
NODE_CORNER_RADIUS = 9
MIN_EDGE_WIDTH, MAX_EDGE_WIDTH = 1.2, 11.0
EDGE_CURVE_LENGTH = 46  # along the depth axis; sibling edges separate before their labels
LABEL_HEIGHT = 22  # of a one-line edge label
LABEL_LINE_SPACING = 13


@dataclass
class HighlightState:
    """Display state that does not affect the layout. Nodes are given by node index."""

    selected_node: int | None = None
    hovered_node: int | None = None
    path_nodes: frozenset[int] = frozenset()  # a highlighted path from the root
    revealed_mask: BoolArray | None = None  # during a walkthrough, other nodes are titled "?"
    bits_per_unit: float = 1.0  # displayed gains are divided by this

    @property
    def is_walkthrough(self) -> bool:
        return self.revealed_mask is not None


class NodePainter:
    """The `QPainter` passed to each method must be in scene coordinates."""

    def __init__(self, scene: TreeScene, colors: ThemeColors, highlights: HighlightState) -> None:
        self._scene, self._colors, self._highlights = scene, colors, highlights
        self._fonts = CardFonts()
        self._caption_renderer, self._label_renderer = self._fonts.captions[11], TextRenderer(12)

    def paint_region(self, painter: QPainter, scene_rect: QRectF) -> None:
        """Paint every node and edge that intersects `scene_rect`."""
        scene = self._scene
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        layout_indices = scene.find_nodes_in_rect(scene_rect)
        for layout_index in scene.find_edges_in_rect(scene_rect, layout_indices).tolist():
            self._paint_edge(painter, layout_index)
        for layout_index in layout_indices.tolist():
            if layout_index > 0:
                self._paint_edge_label(painter, layout_index)
            self._paint_node(painter, layout_index)
            if scene.hidden_child_counts[layout_index] and not self._highlights.is_walkthrough:
                self.paint_badge(painter, layout_index)

    def paint_badge(self, painter: QPainter, layout_index: int) -> None:
        """Paint the expand/collapse badge of a split node."""
        scene, colors, tree = self._scene, self._colors, self._scene.model.tree
        node_index, rect = scene.get_node_index(layout_index), scene.get_badge_rect(layout_index)
        hidden_count = scene.hidden_child_counts[layout_index]
        text = "−"
        if hidden_count == len(tree.get_children(node_index)):
            text = f"+ {abbreviate_count(tree.subtree_leaf_counts[node_index])}"
        elif hidden_count:
            text = f"{abbreviate_count(hidden_count)} more"
        painter.setPen(QPen(QColor(colors.accent), 1))
        painter.setBrush(QColor(colors.accent_soft))
        painter.drawRoundedRect(rect, 10, 10)
        self._caption_renderer.draw_text(painter, rect, text, colors.accent, ALIGN_CENTER)

    def paint_outline(self, painter: QPainter, layout_index: int, pen_width: float) -> None:
        """Paint the hover or selection outline of a node."""
        painter.setPen(QPen(QColor(self._colors.accent), pen_width))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        rect = self._scene.get_node_rect(layout_index)
        painter.drawRoundedRect(rect, NODE_CORNER_RADIUS, NODE_CORNER_RADIUS)
        self._paint_override_tag(painter, layout_index)

    def _paint_edge(self, painter: QPainter, layout_index: int) -> None:
        """Paint the edge from a node's parent. Its width increases with the node's weight."""
        scene, colors = self._scene, self._colors
        weights = scene.model.tree.statistics.weights
        node_index, center = scene.get_node_index(layout_index), scene.get_node_center(layout_index)
        half_depth = (NODE_SIZE.width() if scene.is_horizontal else NODE_SIZE.height()) / 2
        parent_center = scene.get_node_center(scene.layout.parent_indices[layout_index])
        start = parent_center + scene.create_point(0, half_depth)
        curve_end = center + scene.create_point(
            0, half_depth + EDGE_CURVE_LENGTH - scene.spacing.depth
        )
        control_offset = scene.create_point(0, EDGE_CURVE_LENGTH * 0.6)
        path = QPainterPath(start)
        path.cubicTo(start + control_offset, curve_end - control_offset, curve_end)
        path.lineTo(center - scene.create_point(0, half_depth))
        fraction = weights[node_index] / weights[scene.get_node_index(0)]
        pen_width = max(MIN_EDGE_WIDTH, MAX_EDGE_WIDTH * fraction**0.75)
        color = colors.accent if node_index in self._highlights.path_nodes else colors.outline
        painter.strokePath(path, QPen(QColor(color), pen_width, c=Qt.PenCapStyle.FlatCap))

    def _paint_edge_label(self, painter: QPainter, layout_index: int) -> None:
        scene, colors, renderer = self._scene, self._colors, self._label_renderer
        node_index = scene.get_node_index(layout_index)
        if node_index not in scene.edge_labels:
            max_width, max_lines = (92, 3) if scene.is_horizontal else (NODE_SIZE.width() - 8, 2)
            text = scene.model.get_condition(node_index).format_label(max_categories=6)
            lines = renderer.wrap_text(text, max_width, max_lines)
            scene.edge_labels[node_index] = lines, max(map(renderer.measure_width, lines))
        lines, text_width = scene.edge_labels[node_index]
        width = max(text_width + 16, 34)
        height = LABEL_HEIGHT + LABEL_LINE_SPACING * (len(lines) - 1)
        depth_sum = (
            NODE_SIZE.width() + width if scene.is_horizontal else NODE_SIZE.height() + height
        )
        offset = scene.create_point(0, depth_sum / 2 + 6)
        rect = QRectF(0, 0, width, height)
        rect.moveCenter(scene.get_node_center(layout_index) - offset)
        is_on_path = node_index in self._highlights.path_nodes
        painter.setPen(QPen(QColor(colors.accent if is_on_path else colors.outline), 1))
        painter.setBrush(QColor(colors.accent_soft if is_on_path else colors.surface))
        painter.drawRoundedRect(rect, LABEL_HEIGHT / 2, LABEL_HEIGHT / 2)
        rect.setHeight(LABEL_HEIGHT)
        for line_index, line in enumerate(lines):
            line_rect = rect.translated(0, LABEL_LINE_SPACING * line_index)
            renderer.draw_text(painter, line_rect, line, colors.text, ALIGN_CENTER)

    def _paint_node(self, painter: QPainter, layout_index: int) -> None:
        scene, highlights = self._scene, self._highlights
        node_index, rect = scene.get_node_index(layout_index), scene.get_node_rect(layout_index)
        is_revealed = highlights.revealed_mask is None or bool(highlights.revealed_mask[node_index])
        card = scene.get_card(node_index, self._fonts, highlights.bits_per_unit)
        if not is_revealed:
            subtitle = card.subtitle if scene.model.is_regression else ""
            card = card._replace(
                title="?", title_size=max(self._fonts.titles), probability="", subtitle=subtitle
            )
        self._paint_background(painter, rect, node_index, card.color, is_revealed)
        origin = QPointF(rect.left() + NODE_PADDING, rect.top())
        painter.translate(origin)
        self._paint_texts(painter, card)
        self._paint_distribution(painter, card)
        painter.translate(-origin)
        self._paint_override_tag(painter, layout_index)

    def _paint_background(
        self, painter: QPainter, rect: QRectF, node_index: int, color: QColor, is_revealed: bool
    ) -> None:
        model, colors = self._scene.model, self._colors
        fill_color, pen = QColor(colors.surface), QPen(QColor(colors.outline), 1)
        if not is_revealed or model.tree.stop_reasons[node_index] == StopReason.UNDECIDED:
            pen = QPen(QColor(colors.muted_text), 1.2, Qt.PenStyle.DashLine)
        elif model.tree.is_leaf[node_index]:
            fill_color = blend_colors(color, colors.surface, 0.15)
            pen = QPen(blend_colors(color, colors.surface, 0.5), 1)
        if node_index in self._highlights.path_nodes:
            pen = QPen(QColor(colors.accent), 2)
        painter.setPen(pen)
        painter.setBrush(fill_color)
        painter.drawRoundedRect(rect, NODE_CORNER_RADIUS, NODE_CORNER_RADIUS)

    def _paint_texts(self, painter: QPainter, card: NodeCard) -> None:
        colors, top = self._colors, 6 if card.mean_x is None else 3  # a histogram needs the room
        rect = QRectF(0, top, CONTENT_WIDTH, 22)
        title_renderer = self._fonts.titles[card.title_size]
        title_renderer.draw_text(painter, rect, card.title, colors.text, ALIGN_LEFT)
        if card.probability:
            probability_renderer = self._fonts.probability
            probability_renderer.draw_text(
                painter, rect, card.probability, colors.text, ALIGN_RIGHT
            )
        rect.translate(0, 19)
        renderer = self._fonts.captions[card.caption_size]
        renderer.draw_text(painter, rect, card.count_text, colors.muted_text, ALIGN_LEFT)
        renderer.draw_text(painter, rect, card.subtitle, colors.muted_text, ALIGN_RIGHT)

    def _paint_distribution(self, painter: QPainter, card: NodeCard) -> None:
        """Paint the class bar, or the histogram with its axis and a mark at the mean."""
        for color, rects in card.distribution:
            for rect in rects:
                painter.fillRect(rect, color)
        if card.mean_x is not None:
            axis_rect = QRectF(0, HISTOGRAM_BOTTOM, CONTENT_WIDTH, 1)
            painter.fillRect(axis_rect, QColor(self._colors.outline))
            mark_rect = QRectF(card.mean_x - 1, HISTOGRAM_BOTTOM, 2, MEAN_MARK_HEIGHT)
            painter.fillRect(mark_rect, QColor(self._colors.text))

    def _paint_override_tag(self, painter: QPainter, layout_index: int) -> None:
        scene, colors = self._scene, self._colors
        if scene.model.tree.is_overridden[scene.get_node_index(layout_index)]:
            corner = scene.get_node_rect(layout_index).topRight()
            rect = QRectF(corner + QPointF(-56, -7), corner + QPointF(-2, 8))
            painter.setPen(QPen(QColor(colors.warning), 1))
            painter.setBrush(QColor(colors.warning_soft))
            painter.drawRoundedRect(rect, 7, 7)
            self._caption_renderer.draw_text(painter, rect, "by hand", colors.warning, ALIGN_CENTER)
