"""Renders a tree and its legend on a white background: to PNG, SVG, PDF or any `QPainter`."""

from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.common.storage import PathLike, write_atomically
from id3desk.layout.expansion import ExpansionState
from id3desk.layout.tree_layout import compute_layout
from id3desk.tree.model import TreeModel
from id3desk.ui.tree_view.legend import LEGEND_LINE_HEIGHT, compute_legend_layout, paint_legend
from id3desk.ui.tree_view.node_painter import HighlightState, NodePainter
from id3desk.ui.tree_view.scene import SCENE_MARGIN, TreeScene
from id3desk.ui.tree_view.text_renderer import TextRenderer
from id3desk.ui.widgets.basic import ALIGN_LEFT
from id3desk.ui.widgets.theme import LIGHT_COLORS

LOGICAL_DPI = 96  # scene units per inch
POINTS_PER_SCENE_UNIT = 72 / LOGICAL_DPI
METERS_PER_INCH = 0.0254
MAX_NODE_COUNT = 2_000
MIN_WIDTH = 420  # scene units
MAX_LEGEND_LINES = 30
MIN_RASTER_SCALE, MAX_RASTER_SCALE = 0.7, 3.0  # pixels per scene unit; 3.0 is about 300 dpi
MAX_PIXEL_COUNT = 60e6
MAX_SIDE_PIXELS = 32_000
MAX_PDF_SIDE_POINTS = 14_400  # PDF readers reject larger pages


class TreeImage:
    """The part of `scene` inside `scene_rect` (by default, all of it), above its legend.

    `size` is in scene units. Construction raises `InputError` above `MAX_NODE_COUNT` nodes.
    """

    def __init__(
        self, scene: TreeScene, scene_rect: QRectF | None = None, bits_per_unit: float = 1
    ) -> None:
        rect = scene.bounds if scene_rect is None else scene_rect.intersected(scene.bounds)
        _validate_node_count(len(scene.find_nodes_in_rect(rect)))
        self._scene, self._scene_rect = scene, rect
        self._highlights = HighlightState(bits_per_unit=bits_per_unit)
        width = max(rect.width(), MIN_WIDTH)
        self._legend_entries = compute_legend_layout(
            scene.model, width - 2 * SCENE_MARGIN, MAX_LEGEND_LINES
        )
        legend_height = self._legend_entries[-1].rect.bottom() + LEGEND_LINE_HEIGHT
        self.size = QSizeF(width, rect.height() + legend_height + SCENE_MARGIN)

    @classmethod
    def from_model(
        cls, model: TreeModel, is_horizontal: bool = False, bits_per_unit: float = 1
    ) -> TreeImage:
        """Return an image of the fully expanded tree."""
        _validate_node_count(len(model.tree))
        layout = compute_layout(model.tree, np.arange(len(model.tree)))
        return cls(TreeScene(model, layout, is_horizontal), None, bits_per_unit)

    @classmethod
    def from_expansion(cls, model: TreeModel, expansion: ExpansionState) -> TreeImage:
        return cls(TreeScene(model, compute_layout(model.tree, expansion.visible_nodes)))

    def paint(self, painter: QPainter, target_rect: QRectF) -> None:
        """Scale to fit `target_rect`, aligned to its top and centered horizontally."""
        size = self.size
        scale = min(target_rect.width() / size.width(), target_rect.height() / size.height())
        painter.save()
        painter.translate(target_rect.center().x() - size.width() * scale / 2, target_rect.top())
        painter.scale(scale, scale)
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), Qt.GlobalColor.white)
        self._paint_tree(painter)
        painter.translate(SCENE_MARGIN, self._scene_rect.height())
        renderer = TextRenderer(12, is_bold=True)
        heading_rect = QRectF(0, 0, size.width() - 2 * SCENE_MARGIN, LEGEND_LINE_HEIGHT)
        heading = renderer.elide_text(self._scene.model.target_name, heading_rect.width())
        renderer.draw_text(painter, heading_rect, heading, LIGHT_COLORS.text, ALIGN_LEFT)
        painter.translate(0, LEGEND_LINE_HEIGHT)
        paint_legend(painter, self._legend_entries, LIGHT_COLORS)
        painter.restore()

    def render_image(self) -> QImage:
        """Rasterize. Raise `InputError` if the pixel limits would make the text illegible."""
        width, height = self.size.width(), self.size.height()
        scale = min(
            MAX_RASTER_SCALE,
            sqrt(MAX_PIXEL_COUNT / width / height),
            MAX_SIDE_PIXELS / max(width, height),
        )
        if scale < MIN_RASTER_SCALE:
            raise InputError(
                "This tree is too large to be readable as a PNG image, whose sides are limited to "
                f"{MAX_SIDE_PIXELS:,} pixels. Save it as SVG or PDF, or choose the part in view."
            )
        image = QImage(ceil(width * scale), ceil(height * scale), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            self.paint(painter, QRectF(image.rect()))
        dots_per_meter = round(LOGICAL_DPI * scale / METERS_PER_INCH)
        image.setDotsPerMeterX(dots_per_meter)
        image.setDotsPerMeterY(dots_per_meter)
        return image

    def encode_png(self) -> bytes:
        buffer = create_write_buffer()
        self.render_image().save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def encode_svg(self) -> bytes:
        buffer = create_write_buffer()
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default cannot clip
        generator.setOutputDevice(buffer)
        generator.setResolution(LOGICAL_DPI)
        generator.setSize(self.size.toSize())
        generator.setViewBox(QRectF(0, 0, self.size.width(), self.size.height()))
        generator.setTitle("Decision tree")
        generator.setDescription("Drawn by ID3 Desk")
        self.paint_on_device(generator)
        return bytes(buffer.data().data())

    def encode_pdf(self) -> bytes:
        buffer = create_write_buffer()
        writer = QPdfWriter(buffer)
        longest_side = max(self.size.width(), self.size.height())
        page_size = self.size * min(POINTS_PER_SCENE_UNIT, MAX_PDF_SIDE_POINTS / longest_side)
        writer.setPageSize(
            QPageSize(page_size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        writer.setPageMargins(QMarginsF())
        writer.setCreator("ID3 Desk")
        self.paint_on_device(writer)
        return bytes(buffer.data().data())

    def save_file(self, path: PathLike, progress: ProgressCallback = ignore_progress) -> None:
        """Write PNG or SVG if `path` has that extension, and otherwise PDF."""
        encoders = {".png": self.encode_png, ".svg": self.encode_svg}
        content = encoders.get(Path(path).suffix.lower(), self.encode_pdf)()
        progress(1)
        with write_atomically(path) as file:
            file.write(content)

    def paint_on_device(self, device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            self.paint(painter, QRectF(0, 0, device.width(), device.height()))

    def _paint_tree(self, painter: QPainter) -> None:
        rect = self._scene_rect
        painter.save()
        painter.translate((self.size.width() - rect.width()) / 2 - rect.left(), -rect.top())
        if rect != self._scene.bounds:
            painter.setClipRect(rect)
        NodePainter(self._scene, LIGHT_COLORS, self._highlights).paint_region(painter, rect)
        painter.restore()


def create_write_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _validate_node_count(node_count: int) -> None:
    if node_count > MAX_NODE_COUNT:
        raise InputError(
            f"A picture is limited to {MAX_NODE_COUNT:,} nodes; this one would have "
            f"{node_count:,}. Fold some branches and choose the part in view, or select a smaller "
            "tree on the Quality page."
        )
