import subprocess
import sys

from PySide6.QtWidgets import QApplication

import id3desk
from id3desk.project import serialization
from id3desk.ui.controllers.recovery import CASES_FILE_NAME, PROJECT_FILE_NAME
from id3desk.ui.tasks.runner import TaskKey

CRASH_EXIT_CODE = 9
CRASH_SCRIPT = """
import os, pathlib, sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from id3desk.project.loading import load_file
from id3desk.project.project import Project, SavedCase
from id3desk.ui.controllers import app_data
from id3desk.ui.shell.main_window import MainWindow

directory, input_path = map(pathlib.Path, sys.argv[1:])
Project.train_model = lambda *_: time.sleep(60)
app_data.get_app_data_directory = lambda: directory
app = QApplication([])
window = MainWindow()
window.show_document(load_file(input_path))
window.document.{edit_call}

def exit_after_snapshot():
    if any(directory.glob("*/{file_name}")):
        os._exit({exit_code})

poll_timer = QTimer(interval=20, timeout=exit_after_snapshot)
poll_timer.start()
app.exec()
"""


def edit_and_crash(app_data_directory, input_path, edit_call, file_name):
    """Edit `input_path` in a subprocess that exits abruptly once the snapshot file exists."""
    script = CRASH_SCRIPT.format(
        edit_call=edit_call, file_name=file_name, exit_code=CRASH_EXIT_CODE
    )
    command = [sys.executable, "-c", script, app_data_directory, input_path]
    assert subprocess.run(command, timeout=120).returncode == CRASH_EXIT_CODE


def recover_snapshot(driver):
    driver.window.recovery_controller.offer_recovery()
    driver.wait_until(driver.window.recovery_banner.isVisible)
    driver.click_button("Recover it")
    driver.wait_until_idle()


def test_recovery_restores_project_after_crash_during_training(
    driver, app_data_directory, get_sample_path, tmp_path
):
    edit_call = "edit_settings('limit the depth', max_depth=1)"
    edit_and_crash(app_data_directory, get_sample_path("Play tennis"), edit_call, PROJECT_FILE_NAME)
    recover_snapshot(driver)
    assert "“Play tennis”" in driver.window.recovery_banner.message_label.text()
    assert (driver.document.tree.model.leaf_count, driver.document.is_modified) == (3, True)
    driver.handle_dialogs(driver.create_path_handler(tmp_path / "recovered.id3desk"))
    driver.press_keys("Ctrl+S")
    driver.wait_until_idle()
    assert not list(app_data_directory.glob("unsaved-*"))


def test_recovery_restores_cases_of_model_without_project(
    driver, app_data_directory, get_sample_path, tmp_path
):
    model_path = tmp_path / "tree.json"
    id3desk.train(id3desk.read_table(get_sample_path("Play tennis"))).save(model_path)
    edit_call = "edit_cases('add', (SavedCase({'Outlook': 'Overcast'}, 'Yes', 0.8, 'Rule 1'),))"
    edit_and_crash(app_data_directory, model_path, edit_call, CASES_FILE_NAME)
    recover_snapshot(driver)
    assert [case.prediction for case in driver.page.single_case_view.case_list.cases] == ["Yes"]
    assert (driver.document.tree.model.leaf_count, driver.document.is_modified) == (5, True)


def test_recovery_skips_snapshot_of_running_process(driver, app_data_directory, get_sample_path):
    driver.open_file(get_sample_path("Fruit"))
    driver.document.edit_settings("limit the depth", max_depth=1)
    driver.wait_until(lambda: any(app_data_directory.glob(f"*/{PROJECT_FILE_NAME}")))
    driver.window.recovery_controller.offer_recovery()
    assert not driver.window.recovery_banner.isVisible()


def test_snapshot_completes_when_cells_are_copied(
    driver, get_sample_path, app_data_directory, block_function
):
    release_event = block_function(serialization, "save_project")
    driver.open_file(get_sample_path("Play tennis"))
    driver.overwrite_cell(0, 1, "Boiling")
    driver.wait_for_task(TaskKey.RECOVERY_SNAPSHOT)
    driver.press_keys("Ctrl+C")
    assert QApplication.clipboard().text().strip() == "Hot"
    release_event.set()
    driver.wait_until_idle()
    (snapshot_path,) = app_data_directory.glob(f"*/{PROJECT_FILE_NAME}")
    project = serialization.load_project(snapshot_path)[0]
    assert project.table.columns[1].get_cell_text(0) == "Boiling"
