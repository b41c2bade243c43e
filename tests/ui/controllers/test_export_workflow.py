"""Exports survive closing, overwrite no file without confirmation, and apply their options."""

import pytest

import id3desk
from id3desk.ui.state import tree_controller
from id3desk.ui.tasks.runner import TaskKey

MODEL_FORMAT_TITLE = "ID3 Desk model"


@pytest.fixture
def model_path(tmp_path):
    return tmp_path / "model.json"


@pytest.fixture
def evaluation_release_event(driver, get_sample_path, model_path, block_function):
    """Start an export to `model_path` that stays pending until the returned event is set."""
    release_event = block_function(tree_controller, "evaluate_model", progress_index=1)
    driver.window.file_controller.open_file(get_sample_path("Play tennis"))
    driver.wait_for_task(TaskKey.EVALUATE)
    driver.trigger_export(MODEL_FORMAT_TITLE, driver.create_path_handler(model_path))
    return release_event


@pytest.mark.parametrize("shortcut", ["Ctrl+Q", "Ctrl+W", "Ctrl+N"])
def test_close_waits_for_pending_export(driver, model_path, evaluation_release_event, shortcut):
    window, document = driver.window, driver.document
    driver.press_keys(shortcut)
    driver.wait_until(lambda: window.status_bar.message_label.text().startswith("Waiting"))
    evaluation_release_event.set()
    driver.wait_until(lambda: not window.isVisible() or driver.document is not document)
    assert id3desk.load_model(model_path).accuracy.row_count == 14


@pytest.mark.usefixtures("evaluation_release_event")
def test_close_proceeds_when_evaluation_is_cancelled(driver, model_path):
    driver.press_keys("Ctrl+Q")
    driver.press_keys("Ctrl+.")
    driver.wait_until(lambda: not driver.window.isVisible())
    assert "Nothing was exported" in driver.window.status_bar.message_label.text()
    assert not model_path.exists()


def test_pending_export_prompts_for_file_created_meanwhile(
    driver, model_path, evaluation_release_event
):
    model_path.write_text("foreign")
    messages = []
    driver.handle_dialogs(driver.create_button_handler("Cancel", messages))
    evaluation_release_event.set()
    driver.wait_until(lambda: messages)
    driver.wait_until_idle()
    assert model_path.read_text() == "foreign"


@pytest.mark.parametrize("typed_name", ["notes", "notes.json"])
def test_export_prompts_before_overwriting_file(driver, get_sample_path, tmp_path, typed_name):
    (path := tmp_path / "notes.json").write_text("foreign")
    driver.open_file(get_sample_path("Fruit"))
    messages = []

    def enter_name(dialog):
        driver.create_path_handler(tmp_path / typed_name)(dialog)
        if dialog.isVisible():  # the file dialog stays open after its own prompt is declined
            dialog.reject()

    decline_prompt = driver.create_button_handler("No" if "." in typed_name else "Cancel", messages)
    driver.trigger_export(MODEL_FORMAT_TITLE, enter_name, decline_prompt)
    driver.wait_until_idle()
    assert "already exists" in messages[0]
    assert path.read_text() == "foreign"
    enter_stem = driver.create_path_handler(tmp_path / "notes")
    driver.trigger_export(MODEL_FORMAT_TITLE, enter_stem, driver.create_button_handler("Replace"))
    driver.wait_until_idle()
    assert id3desk.load_model(path).leaf_count == 2


def test_sql_export_applies_dialog_options(driver, qtbot, get_sample_path, tmp_path):
    def enter_table_name(dialog):
        dialog.table_edit.selectAll()
        qtbot.keyClicks(dialog.table_edit, "harvest")
        driver.click_button("Export…", dialog)

    driver.open_file(get_sample_path("Fruit"))
    path = tmp_path / "tree.sql"
    driver.trigger_export("SQL query", enter_table_name, driver.create_path_handler(path))
    driver.wait_until_idle()
    assert "harvest" in path.read_text()
