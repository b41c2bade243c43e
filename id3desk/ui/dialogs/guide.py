"""The user guide, in a modeless dialog."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImageReader, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from id3desk.common.assets import get_asset_path
from id3desk.ui.widgets.basic import create_hbox

CHAPTER_FILES = {
    "A first tree in five minutes": "first-tree.html",
    "Entropy and gain": "entropy.html",
    "Predicting a number": "numbers.html",
    "How far to trust a tree": "trust.html",
}
TEXT_WIDTH = 680
MARGIN = 24
STYLESHEET = "p, li { line-height: 125%; } h2 { margin-top: 24px; } th, td { padding: 4px 12px; }"


class GuideBrowser(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Text of the guide")
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)
        self.setLineWrapColumnOrWidth(TEXT_WIDTH + 2 * MARGIN)
        self.zoomIn()
        self.document().setDocumentMargin(MARGIN)
        self.document().setDefaultStyleSheet(STYLESHEET)

    def loadResource(self, resource_type: int, name: QUrl | str) -> Any:
        if resource_type != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(resource_type, name)
        # Scale images to `TEXT_WIDTH` here, because `QTextDocument` scales without smoothing.
        image_reader = QImageReader(str(get_asset_path("help", QUrl(name).fileName())))
        pixel_ratio = self.devicePixelRatioF()
        width = round(TEXT_WIDTH * pixel_ratio)
        image_reader.setScaledSize(
            image_reader.size().scaled(width, width, Qt.AspectRatioMode.KeepAspectRatio)
        )
        image = image_reader.read()
        image.setDevicePixelRatio(pixel_ratio)
        return image


class GuideDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("ID3 Desk guide")
        self.resize(1000, 660)
        self.chapter_list = QListWidget()
        self.chapter_list.setAccessibleName("Chapters")
        self.chapter_list.setFixedWidth(240)
        self.chapter_list.setProperty("role", "pages")
        self.chapter_list.setWordWrap(True)
        self.chapter_list.addItems(list(CHAPTER_FILES))
        self.browser = GuideBrowser()
        self.chapter_list.currentTextChanged.connect(self._show_chapter)
        self.chapter_list.setCurrentRow(0)
        self.setLayout(create_hbox(self.chapter_list, self.browser, spacing=0))

    def _show_chapter(self, chapter_title: str) -> None:
        self.browser.setHtml(
            get_asset_path("help", CHAPTER_FILES[chapter_title]).read_text("utf-8")
        )


def show_guide(parent: QWidget) -> GuideDialog:
    guide = parent.findChild(GuideDialog) or GuideDialog(parent)
    guide.show()
    guide.raise_()
    guide.activateWindow()
    return guide
