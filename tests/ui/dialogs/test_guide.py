import re

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QWidget

from id3desk.common.assets import get_asset_path
from id3desk.ui.dialogs.guide import CHAPTER_FILES, TEXT_WIDTH, show_guide

ALL_CHAPTERS_HTML = "".join(
    get_asset_path("help", name).read_text("utf-8") for name in CHAPTER_FILES.values()
)


@pytest.fixture
def guide(qtbot):
    qtbot.addWidget(parent := QWidget())
    yield show_guide(parent)


def test_guide_changes_chapter_on_arrow_key(qtbot, guide):
    for title in CHAPTER_FILES:
        assert guide.browser.toPlainText().startswith(title)
        qtbot.keyClick(guide.chapter_list, Qt.Key.Key_Down)


@pytest.mark.parametrize("name", re.findall(r'src="([^"]+)"', ALL_CHAPTERS_HTML))
def test_guide_image_is_bundled_and_scaled_to_text_width(guide, name):
    image = guide.browser.document().resource(QTextDocument.ResourceType.ImageResource, QUrl(name))
    assert image.deviceIndependentSize().width() == pytest.approx(TEXT_WIDTH, abs=1)


def test_show_guide_reuses_existing_dialog(qtbot, guide):
    qtbot.keyClick(guide, Qt.Key.Key_Escape)
    assert not guide.isVisible()
    assert show_guide(guide.parent()) is guide
    assert guide.isVisible()
