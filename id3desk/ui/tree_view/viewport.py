"""The transform between scene and widget coordinates."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, QSizeF

OVERVIEW_ZOOM = 0.34  # below this zoom, text is illegible and nodes are painted as blocks
MAX_ZOOM = 3.0
MAX_FIT_ZOOM = 1.15
MIN_VISIBLE_PIXELS = 60  # panning keeps this much of the scene inside the widget


@dataclass
class Viewport:
    """A `scene_point` is in scene units and a `view_point` in widget pixels."""

    size: QSizeF = field(default_factory=lambda: QSizeF(800, 500))  # in widget pixels
    scene_bounds: QRectF = field(default_factory=lambda: QRectF(0, 0, 1, 1))
    zoom: float = 1.0
    origin: QPointF = field(default_factory=QPointF)  # the scene point at the top left

    @property
    def is_overview(self) -> bool:
        return self.zoom < OVERVIEW_ZOOM

    @property
    def scales(self) -> tuple[float, float]:
        """Pixels per scene unit along x and y.

        In the overview, an axis that fits stops shrinking, or a wide tree would become a line.
        """
        x_scale, y_scale = (max(self.zoom, min(x, OVERVIEW_ZOOM)) for x in self._fit_scales)
        return x_scale, y_scale

    @property
    def visible_rect(self) -> QRectF:
        """The visible part of the scene, in scene units."""
        bottom_right = QPointF(self.size.width(), self.size.height())
        return QRectF(self.origin, self.map_to_scene(bottom_right))

    @property
    def view_center(self) -> QPointF:
        return QPointF(self.size.width(), self.size.height()) / 2

    def map_to_scene(self, view_point: QPointF) -> QPointF:
        x_scale, y_scale = self.scales
        return self.origin + QPointF(view_point.x() / x_scale, view_point.y() / y_scale)

    def map_to_view(self, scene_point: QPointF) -> QPointF:
        (x_scale, y_scale), offset = self.scales, scene_point - self.origin
        return QPointF(offset.x() * x_scale, offset.y() * y_scale)

    def align_points(self, scene_point: QPointF, view_point: QPointF) -> None:
        """Pan so that `scene_point` maps to `view_point`, limited by `MIN_VISIBLE_PIXELS`."""
        origin = self.origin + scene_point - self.map_to_scene(view_point)
        size, bounds = self.visible_rect.size(), self.scene_bounds
        x_margin, y_margin = (MIN_VISIBLE_PIXELS / scale for scale in self.scales)
        min_x, max_x = bounds.left() - size.width() + x_margin, bounds.right() - x_margin
        min_y, max_y = bounds.top() - size.height() + y_margin, bounds.bottom() - y_margin
        self.origin = QPointF(
            min(max(origin.x(), min_x), max_x), min(max(origin.y(), min_y), max_y)
        )

    def center_on(self, scene_point: QPointF) -> None:
        self.align_points(scene_point, self.view_center)

    def pan_by(self, view_offset: QPointF) -> None:
        self.align_points(self.origin, view_offset)

    def set_zoom(self, zoom: float, view_anchor: QPointF) -> None:
        """Set the zoom, clamped to its range. The scene point at `view_anchor` stays there."""
        scene_anchor = self.map_to_scene(view_anchor)
        self.zoom = min(max(zoom, min(*self._fit_scales, 0.5)), MAX_ZOOM)
        self.align_points(scene_anchor, view_anchor)

    def fit_scene(self) -> None:
        self.zoom = min(*self._fit_scales, MAX_FIT_ZOOM)
        self.center_on(self.scene_bounds.center())

    def ensure_visible(self, scene_rect: QRectF) -> None:
        """Pan by the smallest offset that makes `scene_rect` visible."""
        view = self.visible_rect
        dx = min(scene_rect.left() - view.left(), 0) or max(scene_rect.right() - view.right(), 0)
        dy = min(scene_rect.top() - view.top(), 0) or max(scene_rect.bottom() - view.bottom(), 0)
        self.align_points(self.origin + QPointF(dx, dy), QPointF())

    @property
    def _fit_scales(self) -> tuple[float, float]:
        """The scales at which the scene exactly fills the width and the height."""
        size, bounds = self.size, self.scene_bounds
        return max(size.width(), 1) / bounds.width(), max(size.height(), 1) / bounds.height()
