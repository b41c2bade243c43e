"""A thumbnail of the whole scene, shown while part of the scene is outside the viewport."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from id3desk.ui.tree_view.overview import render_overview
from id3desk.ui.tree_view.scene import TreeScene
from id3desk.ui.tree_view.viewport import Viewport
from id3desk.ui.widgets.theme import ThemeColors, get_theme_colors

WIDTH, HEIGHT, MARGIN = 168, 96, 10


class Minimap(QWidget):
    """Clicking or dragging pans `viewport` and emits `viewport_changed`."""

    viewport_changed = Signal()

    def __init__(self, parent: QWidget, viewport: Viewport) -> None:
        super().__init__(parent)
        self.setAccessibleName("Map of the tree")
        self.setFixedSize(WIDTH, HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._viewport = viewport
        self._scene: TreeScene | None = None
        self._cached_image = QImage()
        self._cache_key: tuple[TreeScene, ThemeColors] | None = None
        self.hide()

    def update_state(self, scene: TreeScene | None, is_auto_fit: bool) -> None:
        """Set the scene, move to the bottom right of the viewport, and show or hide."""
        self._scene, viewport = scene, self._viewport
        view_size = viewport.size.toSize()
        self.move(view_size.width() - WIDTH - MARGIN, view_size.height() - HEIGHT - MARGIN)
        is_clipped = not is_auto_fit and not viewport.visible_rect.contains(viewport.scene_bounds)
        self.setVisible(scene is not None and is_clipped)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, scene = get_theme_colors(), self._scene
        if scene is None:
            return
        if self._cache_key != (scene, colors):
            self._cached_image = render_overview(scene, scene.bounds, self.size(), colors)
            self._cache_key = scene, colors
        x_scale, y_scale = WIDTH / scene.bounds.width(), HEIGHT / scene.bounds.height()
        visible_rect = self._viewport.visible_rect.translated(-scene.bounds.topLeft())
        indicator_rect = QRectF(
            visible_rect.x() * x_scale,
            visible_rect.y() * y_scale,
            max(visible_rect.width() * x_scale, 3),
            max(visible_rect.height() * y_scale, 3),
        )
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colors.surface))
            painter.drawImage(0, 0, self._cached_image)
            painter.setPen(QColor(colors.outline))
            painter.drawRect(0, 0, WIDTH - 1, HEIGHT - 1)
            painter.setPen(QPen(QColor(colors.accent), 2))
            painter.drawRect(indicator_rect.intersected(QRectF(1, 1, WIDTH - 2, HEIGHT - 2)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        bounds, position = self._viewport.scene_bounds, event.position()
        offset = QPointF(
            position.x() / WIDTH * bounds.width(), position.y() / HEIGHT * bounds.height()
        )
        self._viewport.center_on(bounds.topLeft() + offset)
        self.viewport_changed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()
