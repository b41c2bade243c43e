"""Numbered pages of rich text and graphics, for a PDF file or a printer."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import BinaryIO

from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from id3desk.ui.tree_view.image_export import LOGICAL_DPI, create_write_buffer
from id3desk.ui.tree_view.text_renderer import TextRenderer
from id3desk.ui.widgets.theme import LIGHT_COLORS

MARGIN_MM = 18
FOOTER_HEIGHT = 30


class PagedDocument:
    """Appends pages to `device`, whose resolution must be `LOGICAL_DPI`."""

    def __init__(self, device: QPagedPaintDevice, painter: QPainter) -> None:
        self.painter = painter
        self._device = device
        self._page_count = 0

    def add_html(self, html: str) -> None:
        """Paint `html` from the top of a new page, over as many pages as it needs."""
        content_rect = self.add_page()
        document = QTextDocument()
        document.setUseDesignMetrics(True)
        document.setDocumentMargin(0)
        document.setHtml(html)
        document.setPageSize(QSizeF(content_rect.size()))
        _insert_page_breaks(document)
        for page_index in range(document.pageCount()):
            if page_index > 0:
                self.add_page()
            offset = page_index * content_rect.height()
            self.painter.save()
            self.painter.translate(0, -offset)
            document.drawContents(self.painter, content_rect.translated(0, offset))
            self.painter.restore()

    def add_page(
        self, orientation: QPageLayout.Orientation = QPageLayout.Orientation.Portrait
    ) -> QRectF:
        """Start a page and return the rectangle above its footer.

        The first page keeps the orientation of the device.
        """
        if self._page_count > 0:
            self._device.setPageOrientation(orientation)
            self._device.newPage()
        self._page_count += 1
        page_rect = QRectF(0, 0, self._device.width(), self._device.height())
        footer_rect = page_rect.adjusted(0, page_rect.height() - FOOTER_HEIGHT / 2, 0, 0)
        footer = f"Made with ID3 Desk  ·  Page {self._page_count}"
        self.draw_text(footer_rect, footer, TextRenderer(10), LIGHT_COLORS.muted_text)
        return page_rect.adjusted(0, 0, 0, -FOOTER_HEIGHT)

    def draw_text(self, rect: QRectF, text: str, renderer: TextRenderer, color: str) -> None:
        renderer.draw_text(self.painter, rect, text, color, Qt.AlignmentFlag.AlignTop)


def _insert_page_breaks(document: QTextDocument) -> None:
    """Break before a heading that would be orphaned, or whose short section would be divided.

    A section is short if it is less than half a page high.
    """
    page_height = document.pageSize().height()
    get_block_rect = document.documentLayout().blockBoundingRect
    blocks = [document.findBlockByNumber(number) for number in range(document.blockCount())]
    heading_indices = [i for i, block in enumerate(blocks) if block.blockFormat().headingLevel()]
    for start, end in pairwise([*heading_indices, len(blocks)]):
        top = get_block_rect(blocks[start]).top()
        first_block_bottom = get_block_rect(blocks[min(start + 1, end - 1)]).bottom()
        section_bottom = get_block_rect(blocks[end - 1]).bottom()
        is_short = section_bottom - top < page_height / 2
        bottom = section_bottom if is_short else first_block_bottom
        if bottom // page_height > top // page_height:
            block_format = QTextBlockFormat()
            block_format.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(blocks[start]).mergeBlockFormat(block_format)
            # An incremental layout drops paragraphs, so force a full one.
            document.markContentsDirty(0, document.characterCount())


@contextmanager
def open_pdf_document(file: BinaryIO, title: str) -> Iterator[PagedDocument]:
    """Yield an A4 document, and write it to `file` if the block raises no exception."""
    buffer = create_write_buffer()
    writer = QPdfWriter(buffer)
    writer.setResolution(LOGICAL_DPI)
    writer.setTitle(title)
    writer.setCreator("ID3 Desk")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        yield PagedDocument(writer, painter)
    file.write(buffer.data().data())
