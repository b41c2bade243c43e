"""Measures, elides, wraps and draws text independently of the device resolution."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

MAX_TEXT_LENGTH = 200  # characters; bounds the cost of eliding and wrapping


class TextRenderer:
    """An unhinted font. `pixel_size` and all widths are in the painter's logical units."""

    def __init__(self, pixel_size: int, *, is_bold: bool = False) -> None:
        self._font = QFont()
        self._font.setPixelSize(pixel_size)
        self._font.setBold(is_bold)
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._metrics = QFontMetricsF(self._font)

    def measure_width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def elide_text(self, text: str, max_width: float) -> str:
        """Return `text` as one line with collapsed whitespace, elided at the right."""
        line = " ".join(text[:MAX_TEXT_LENGTH].split())
        return self._metrics.elidedText(line, Qt.TextElideMode.ElideRight, max_width)

    def wrap_text(self, text: str, max_width: float, max_lines: int) -> list[str]:
        """Break `text` at spaces into at most `max_lines` lines, and elide any overflow."""
        lines = [""]
        for word in text[:MAX_TEXT_LENGTH].split():
            can_break = lines[-1] and len(lines) < max_lines
            if can_break and self.measure_width(f"{lines[-1]} {word}") > max_width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        return [self.elide_text(line, max_width) for line in lines]

    def draw_text(
        self, painter: QPainter, rect: QRectF, text: str, color: str, alignment: Qt.AlignmentFlag
    ) -> None:
        """Draw `text` aligned in `rect`, without clipping."""
        painter.setFont(self._font)
        painter.setPen(QColor(color))
        painter.drawText(rect, int(alignment) | Qt.TextFlag.TextDontClip, text)
