import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from id3desk import __version__
from id3desk.ui.dialogs.about import show_about


@pytest.fixture
def dialog(qtbot):
    qtbot.addWidget(parent := QWidget())
    yield show_about(parent)


def select_license(qtbot, dialog, name):
    [item] = dialog.component_list.findItems(name, Qt.MatchFlag.MatchExactly)
    position = dialog.component_list.visualItemRect(item).center()
    qtbot.mouseClick(dialog.component_list.viewport(), Qt.MouseButton.LeftButton, pos=position)
    return dialog.license_view.toPlainText()


def test_about_dialog_initially_shows_version_and_app_license(dialog):
    assert f"ID3 Desk {__version__}" in [label.text() for label in dialog.findChildren(QLabel)]
    assert dialog.license_view.toPlainText().startswith("MIT License")


def test_about_dialog_lists_qt_license_and_sample_credits(qtbot, dialog):
    qt_license = select_license(qtbot, dialog, "Qt and PySide6")
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in qt_license
    assert "GNU GENERAL PUBLIC LICENSE" in qt_license
    assert "Palmer Station" in select_license(qtbot, dialog, "Sample tables")


def test_about_dialog_closes_on_escape(qtbot, dialog):
    with qtbot.waitSignal(dialog.rejected):
        qtbot.keyClick(dialog, Qt.Key.Key_Escape)
