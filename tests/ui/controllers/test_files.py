"""Opening, saving and closing discard no work."""

import os

import pytest

from id3desk.project import loading, serialization
from id3desk.ui.shell.main_window import MainWindow
from tests.support.window_driver import WindowDriver


@pytest.fixture
def project_path(driver, get_sample_path, tmp_path):
    """The path of the saved project that is open in the window."""
    driver.open_file(get_sample_path("Play tennis"))
    driver.handle_dialogs(driver.create_path_handler(path := tmp_path / "shared.id3desk"))
    driver.press_keys("Ctrl+S")
    driver.wait_until_idle()
    return path


def read_first_temperature(path):
    return serialization.load_project(path)[0].table.columns[1].get_cell_text(0)


def test_quit_prompts_to_save_modified_document(driver, get_sample_path, tmp_path):
    driver.open_file(get_sample_path("Play tennis"))
    driver.overwrite_cell(0, 1, "Boiling")
    driver.handle_dialogs(driver.create_button_handler("Cancel"))
    driver.press_keys("Ctrl+Q")
    assert driver.window.isVisible()
    assert driver.window.isWindowModified()
    enter_path = driver.create_path_handler(tmp_path / "work")
    driver.handle_dialogs(driver.create_button_handler("Save"), enter_path)
    driver.press_keys("Ctrl+Q")
    driver.wait_until(lambda: not driver.window.isVisible())
    assert read_first_temperature(tmp_path / "work.id3desk") == "Boiling"


def test_save_reports_error_and_keeps_document_modified(driver, get_sample_path, tmp_path):
    driver.open_file(get_sample_path("Play tennis"))
    driver.overwrite_cell(0, 1, "Boiling")
    driver.document.path, messages = tmp_path / "missing" / "work.id3desk", []
    driver.handle_dialogs(driver.create_button_handler("OK", messages))
    driver.press_keys("Ctrl+S")
    driver.wait_until(lambda: messages)
    assert "could not be saved" in messages[0]
    assert driver.document.is_modified


def test_open_keeps_current_document_for_corrupt_file(driver, get_sample_path, tmp_path):
    driver.open_file(get_sample_path("Fruit"))
    file_name = "&amp;model.json" if os.name == "nt" else "<b>model.json"  # Windows forbids "<".
    (path := tmp_path / file_name).write_text("{")
    messages = []
    driver.handle_dialogs(driver.create_button_handler("OK", messages))
    driver.open_file(path)
    assert messages[0].startswith(f"“{file_name}” is damaged")
    assert driver.document.name == "Fruit"


@pytest.mark.parametrize(
    ("button_text", "expected"),
    [("Cancel", "Icy"), ("Replace it", "Boiling"), ("Save under another name…", "Icy")],
)
def test_save_prompts_before_overwriting_changes_of_other_window(
    driver, qtbot, project_path, button_text, expected
):
    other_driver = WindowDriver(qtbot, MainWindow())
    other_driver.window.show()
    other_driver.open_file(project_path)
    other_driver.overwrite_cell(0, 1, "Icy")
    other_driver.press_keys("Ctrl+S")
    other_driver.wait_until_idle()
    assert other_driver.window.close()
    other_driver.window.deleteLater()
    driver.overwrite_cell(0, 1, "Boiling")
    messages, copy_path = [], project_path.with_stem("copy")
    handlers = [driver.create_button_handler(button_text, messages)]
    if is_copied := button_text.startswith("Save"):
        handlers.append(driver.create_path_handler(copy_path))
    driver.handle_dialogs(*handlers)
    driver.press_keys("Ctrl+S")
    driver.wait_until_idle()
    assert "changed by another window" in messages[0]
    assert read_first_temperature(project_path) == expected
    assert driver.document.is_modified == (button_text == "Cancel")
    assert not is_copied or read_first_temperature(copy_path) == "Boiling"


def test_save_reports_no_conflict_for_overlapping_saves(driver, project_path, block_function):
    release_event = block_function(serialization, "save_project")
    driver.click_cell(0, 1)
    for text in "Icy", "Boiling":
        driver.type_text(text)
        driver.press_keys("Return")
        driver.press_keys("Up")
        driver.press_keys("Ctrl+S")
    release_event.set()
    driver.wait_until(lambda: not driver.document.is_modified)
    assert read_first_temperature(project_path) == "Boiling"


def test_open_defers_replacing_document_until_dialog_closes(
    driver, qtbot, get_sample_path, block_function
):
    driver.open_file(get_sample_path("Play tennis"))
    release_event = block_function(loading, "load_file")
    driver.handle_dialogs(driver.create_path_handler(get_sample_path("Fruit")))
    driver.press_keys("Ctrl+O")

    def finish_loading(dialog):
        release_event.set()
        driver.wait_until_idle()
        assert driver.document.name == "Play tennis"
        dialog.max_depth_box.selectAll()
        qtbot.keyClicks(dialog.max_depth_box, "1")
        driver.click_button("OK", dialog)

    messages = []
    driver.handle_dialogs(finish_loading, driver.create_button_handler("Don’t save", messages))
    driver.click_button("Options…")
    driver.wait_until(lambda: driver.document.name == "Fruit")
    assert messages == ["Save your work on “Play tennis”?"]
