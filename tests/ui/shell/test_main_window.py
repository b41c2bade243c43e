import pytest
from PySide6.QtCore import QMimeData, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from id3desk.ui.shell.main_window import MainWindow
from id3desk.ui.state.page_id import PAGE_TITLES, PageId
from id3desk.ui.widgets import theme
from tests.support.datasets import generate_dataset


def test_window_supports_open_edit_export_and_reopen(driver, get_sample_path, tmp_path):
    window, model_path = driver.window, tmp_path / "model.json"
    driver.handle_dialogs(driver.create_path_handler(get_sample_path("Play tennis")))
    driver.click_button("Open…")
    driver.wait_until_idle()
    assert window.windowTitle() == "Play tennis[*] — ID3 Desk"
    assert driver.page.panel.title_label.text() == "Why ask about Outlook?"
    driver.overwrite_cell(2, 4, "No")
    driver.wait_until_idle()
    assert driver.document.tree.model.get_split_feature(0).name == "Humidity"
    assert "the first question is now Humidity" in window.status_bar.message_label.text()
    driver.press_keys("Ctrl+Z")
    driver.wait_until_idle()
    driver.trigger_export("ID3 Desk model", driver.create_path_handler(model_path))
    driver.wait_until_idle()
    driver.press_keys("Ctrl+W")
    assert window.welcome_page.isVisible()
    page = driver.open_file(model_path)
    assert driver.document.project is None
    driver.type_text("Overcast")
    driver.wait_until_idle()
    assert page.single_case_view.row_prediction.prediction == "Yes"
    assert driver.go_to_page("Tree").panel.title_label.text() == "Why ask about Outlook?"
    labels = driver.go_to_page("Rules").findChildren(QLabel)
    assert "5 rules for Play" in [label.text() for label in labels]


def test_window_opens_sample_dropped_file_and_recent_file(driver, qtbot, files_directory):
    window = driver.window
    qtbot.mouseClick(window.welcome_page.sample_tiles["Penguins"], Qt.LeftButton)
    driver.wait_until_idle()
    assert driver.document.tree.model.classes == ("Adelie", "Chinstrap", "Gentoo")
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(files_directory / "churn.csv")])
    window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, mime_data, Qt.LeftButton, Qt.NoModifier))
    driver.wait_until(lambda: driver.document.name == "churn")
    assert "decimal mark" in window.workspace.notes_banner.message_label.text()
    driver.press_keys("Ctrl+W")
    buttons = window.findChildren(QAbstractButton)
    (tile,) = (button for button in buttons if button.accessibleName() == "churn.csv")
    qtbot.mouseClick(tile, Qt.LeftButton)
    driver.wait_until_idle()
    assert driver.document.tree.model.target_name == "Churn"


def test_window_starts_with_inaccessible_recent_files(driver, get_sample_path, tmp_path):
    (directory := tmp_path / "private").mkdir()
    (directory / "table.csv").write_text("a,b")
    paths = [directory / "table.csv", tmp_path / ("x" * 5000), get_sample_path("Fruit")]
    QSettings().setValue("recent", "\n".join(map(str, paths)))
    directory.chmod(0)
    try:
        window = MainWindow()
    finally:
        directory.chmod(0o700)
    tiles = window.welcome_page.findChildren(QAbstractButton)
    tile_names = [tile.accessibleName() for tile in tiles]
    window.deleteLater()
    assert "Fruit.csv" in tile_names
    assert paths[1].name not in tile_names


def test_leakage_banner_excludes_leaking_column(driver, tmp_path):
    frame = generate_dataset(200, 2, 2)
    frame.insert(0, "Later", frame["Outcome"].str.upper())
    frame.to_csv(tmp_path / "leak.csv", index=False)
    driver.open_file(tmp_path / "leak.csv")
    tree = driver.document.tree
    assert "Later alone gives the answer away" in tree.model.accuracy.caveats[0]
    driver.click_button("Leave it out")
    driver.wait_until_idle()
    assert tree.model.get_split_feature(0).name != "Later"
    assert not driver.window.workspace.leakage_banner.isVisible()


def test_theme_menu_changes_canvas_background(driver, get_sample_path):
    canvas = driver.open_file(get_sample_path("Fruit")).canvas
    for title, colors in ("Dark", theme.DARK_COLORS), ("Light", theme.LIGHT_COLORS):
        driver.trigger_menu_action(title)
        assert canvas.grab().toImage().pixelColor(2, 2).name() == colors.canvas


@pytest.mark.parametrize("page_title", PAGE_TITLES.values())
def test_page_has_accessible_names_and_explicit_text_formats(driver, files_directory, page_title):
    driver.open_file(files_directory / "churn.csv", page_title)
    assert driver.window.minimumSizeHint().width() <= 1280
    assert driver.window.minimumSizeHint().height() <= 680
    for widget in driver.window.workspace.findChildren(QWidget):
        if isinstance(widget, QLabel) and widget.text():
            assert widget.textFormat() != Qt.AutoText, widget.text()
        is_tab_stop = widget.focusPolicy() & Qt.TabFocus and not widget.focusProxy()
        if widget.isVisible() and is_tab_stop:
            text = widget.text() if isinstance(widget, QAbstractButton) else ""
            assert widget.accessibleName() or text, widget


def test_menu_bar_has_unique_command_ids_on_every_page(driver, get_sample_path):
    driver.open_file(get_sample_path("Play tennis"))
    for page_title in PAGE_TITLES.values():
        driver.go_to_page(page_title)
        menus = [action.menu() for action in driver.window.menuBar().actions()]
        actions = [action for menu in menus for action in menu.actions()]
        command_ids = [action.command.id for action in actions if hasattr(action, "command")]
        assert "file.save" in command_ids
        assert sorted(command_ids) == sorted(set(command_ids))


@pytest.mark.parametrize("page_title", ["Tree", "Rules", "Quality", "Classify"])
def test_page_links_to_data_page_for_empty_table(driver, page_title):
    driver.press_keys("Ctrl+N")
    driver.wait_until_idle()
    assert "no rows yet" in driver.go_to_page(page_title).empty_state.description_label.text()
    driver.click_button("Go to the Data page")
    assert driver.window.workspace.current_page_id is PageId.DATA
