import sys

import pytest

from id3desk.project.serialization import load_project
from id3desk.ui.controllers.exceptions import install_exception_hook
from id3desk.ui.tasks.runner import TaskKey


@pytest.mark.qt_no_exception_capture
def test_exception_hook_reports_error_and_allows_saving(
    driver, app_data_directory, get_sample_path, monkeypatch, tmp_path
):
    driver.open_file(get_sample_path("Fruit"))
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # restores the hook afterwards
    install_exception_hook(driver.window)
    messages = []
    driver.handle_dialogs(driver.create_button_handler("OK", messages))
    driver.window.task_runner.start_task(TaskKey.TRAIN, "", lambda _: 1 / 0, on_success=print)
    driver.wait_until(lambda: messages)
    assert "Your work is still here" in messages[0]
    assert "ZeroDivisionError" in (app_data_directory / "faults.log").read_text()
    driver.handle_dialogs(driver.create_path_handler(path := tmp_path / "after.id3desk"))
    driver.press_keys("Ctrl+S")
    driver.wait_until_idle()
    assert load_project(path)[1].leaf_count == 2
