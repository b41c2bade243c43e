"""A widget that pans and zooms a `TreeScene` and paints only its visible part."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from id3desk.ui.tree_view.minimap import Minimap
from id3desk.ui.tree_view.node_painter import HighlightState, NodePainter
from id3desk.ui.tree_view.overview import render_overview
from id3desk.ui.tree_view.scene import TreeScene
from id3desk.ui.tree_view.viewport import Viewport
from id3desk.ui.widgets.theme import get_theme_colors

ZOOM_FACTOR = 1.25  # per step
# The zoom of a large tree spans orders of magnitude, so steps are larger below this zoom.
COARSE_ZOOM_THRESHOLD = 0.1
COARSE_ZOOM_FACTOR = 1.8
WHEEL_DELTA_PER_STEP = 120


class ZoomableView(QWidget):
    clicked = Signal(QPointF)  # in scene coordinates; not emitted after a drag

    def __init__(self) -> None:
        super().__init__()
        self.scene: TreeScene | None = None
        self.viewport, self.highlights = Viewport(), HighlightState()
        self.is_auto_fit = True  # the scene is refitted on resize, until the user pans or zooms
        self.is_dimmed = False
        self.minimap = Minimap(self, self.viewport)
        self.minimap.viewport_changed.connect(self.apply_viewport)
        self._drag_position: QPointF | None = None  # set while a mouse button is down
        self._is_dragging = False
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 140)

    def set_scene(self, scene: TreeScene | None) -> None:
        self.scene = scene
        if scene:
            self.viewport.scene_bounds = scene.bounds
        self.apply_viewport(is_auto_fit=self.is_auto_fit)

    def fit_scene(self) -> None:
        self.apply_viewport(is_auto_fit=True)

    def zoom_by(self, step_count: float, view_anchor: QPointF | None = None) -> None:
        """Zoom in, or out for a negative `step_count`, around `view_anchor` or the center."""
        viewport = self.viewport
        factor = COARSE_ZOOM_FACTOR if viewport.zoom < COARSE_ZOOM_THRESHOLD else ZOOM_FACTOR
        anchor = viewport.view_center if view_anchor is None else view_anchor
        viewport.set_zoom(viewport.zoom * factor**step_count, anchor)
        self.apply_viewport()

    def apply_viewport(self, *, is_auto_fit: bool = False) -> None:
        """Update the minimap and repaint. Call this after changing `viewport`."""
        self.is_auto_fit = is_auto_fit
        self.viewport.size = QSizeF(self.size())
        if is_auto_fit:
            self.viewport.fit_scene()
        self.minimap.update_state(self.scene, is_auto_fit)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        background_color = QColor(get_theme_colors().canvas)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), background_color)
            if self.scene is None:
                return
            if self.viewport.is_overview:
                self._paint_overview(painter, self.scene)
            else:
                self._paint_nodes(painter, self.scene)
            if self.is_dimmed:
                background_color.setAlpha(140)
                painter.fillRect(self.rect(), background_color)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.apply_viewport(is_auto_fit=self.is_auto_fit)

    def wheelEvent(self, event: QWheelEvent) -> None:
        is_touchpad_scroll = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if is_touchpad_scroll and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.viewport.pan_by(QPointF(event.pixelDelta()))
            self.apply_viewport()
        else:
            self.zoom_by(event.angleDelta().y() / WHEEL_DELTA_PER_STEP, event.position())

    def event(self, event: QEvent) -> bool:
        pinch_gesture = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch_gesture:
            self.viewport.set_zoom(self.viewport.zoom * (1 + event.value()), event.position())
            self.apply_viewport()
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._drag_position, self._is_dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_position is None:
            return
        offset = event.position() - self._drag_position
        if self._is_dragging or offset.manhattanLength() >= QApplication.startDragDistance():
            self._drag_position, self._is_dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport.pan_by(offset)
            self.apply_viewport()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._drag_position is not None and not self._is_dragging
        self._drag_position, self._is_dragging = None, False
        self.unsetCursor()
        if is_click:
            self.clicked.emit(self.viewport.map_to_scene(event.position()))

    def _find_layout_index(self, node_index: int | None) -> int | None:
        """Return None if there is no scene, `node_index` is None or the node is hidden."""
        if self.scene is None or node_index is None:
            return None
        return self.scene.layout.find_layout_index(node_index)

    def _paint_nodes(self, painter: QPainter, scene: TreeScene) -> None:
        viewport, highlights = self.viewport, self.highlights
        node_painter = NodePainter(scene, get_theme_colors(), highlights)
        painter.save()
        painter.scale(viewport.zoom, viewport.zoom)
        painter.translate(-viewport.origin)
        node_painter.paint_region(painter, viewport.visible_rect)
        for node_index, pen_width in (
            (highlights.hovered_node, 1.2),
            (highlights.selected_node, 3 if self.hasFocus() else 2.2),
        ):
            if node_index is None or (layout_index := self._find_layout_index(node_index)) is None:
                continue
            node_painter.paint_outline(painter, layout_index, pen_width)
            is_hovered_split = (
                node_index == highlights.hovered_node and scene.model.tree.is_split[node_index]
            )
            has_badge = is_hovered_split or scene.hidden_child_counts[layout_index]
            if has_badge and not highlights.is_walkthrough:
                node_painter.paint_badge(painter, layout_index)
        painter.restore()

    def _paint_overview(self, painter: QPainter, scene: TreeScene) -> None:
        """Outline the selected node or, without one, the end of the highlighted path."""
        colors, viewport = get_theme_colors(), self.viewport
        painter.drawImage(0, 0, render_overview(scene, viewport.visible_rect, self.size(), colors))
        node_index = self.highlights.selected_node
        if node_index is None:
            node_index = max(self.highlights.path_nodes, default=None)
        if (layout_index := self._find_layout_index(node_index)) is not None:
            rect = scene.get_node_rect(layout_index)
            view_rect = QRectF(*map(viewport.map_to_view, (rect.topLeft(), rect.bottomRight())))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colors.accent), 2))
            painter.drawRoundedRect(view_rect.adjusted(-4, -4, 4, 4), 4, 4)
