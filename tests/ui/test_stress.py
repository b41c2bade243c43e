"""Seeded random action sequences on the window. ID3DESK_STRESS_STEPS sets their length."""

import gc
import os
import random
import sys
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt, QThread, QTimer
from PySide6.QtWidgets import QApplication

from id3desk.common.concurrency import THREAD_COUNT
from id3desk.evaluation import cross_validation
from id3desk.training.refinement import distillation
from id3desk.tree.nested_dict import build_nested_dict
from id3desk.ui.state.page_id import PAGE_TITLES, PageId

STEP_COUNT = int(os.environ.get("ID3DESK_STRESS_STEPS", "120"))
CELL_TEXTS = "7", "Monthly", "Yes", "no", "45,5", "<18", "=1+1", "2024-03-04"
COMMAND_ID_PREFIXES = (
    "data.delete_rows",
    "data.insert_rows",
    "data.sort_",
    "data.clear_cells",
    "data.fill_down",
    "data.impute_missing",
    "data.set_type_",
    "data.infer_type",
    "data.set_role_",
)
TREE_KEYS = "Down", "Down", "Left", "Right", "Up", "Space", "F5", "Ctrl+U", "Ctrl+L", "Ctrl+R"
OVERRIDE_KEYS = "Ctrl+Shift+H", "Ctrl+Shift+G", "Ctrl+Shift+A"


def dump_table(table):
    return [
        (
            column.name,
            column.column_type,
            column.is_included,
            column.raw_values[column.codes].tolist(),
        )
        for column in table.columns
    ]


def accept_modal_dialog():
    if dialog := QApplication.activeModalWidget():
        dialog.accept()


class RandomActionRunner:
    def __init__(self, driver, seed, project_path):
        self.driver, self.rng, self.project_path = driver, random.Random(seed), project_path
        self.initial_dump = dump_table(driver.document.project.table)

    def run_actions(self, action_count):
        weights = {
            self.edit_table: 8,
            self.undo_or_redo: 5,
            self.change_target_or_method: 3,
            self.cancel_task: 2,
            self.override_node: 3,
            self.show_random_page: 3,
            self.save_project: 1,
            self.reload_project: 0.3,
            self.check_displayed_tree: 2,
        }
        for action in self.rng.choices(list(weights), list(weights.values()), k=action_count):
            action()
            self.driver.qtbot.wait(self.rng.choice([0, 1, 15]))

    def show_page(self, page_id):
        self.driver.press_keys(f"Ctrl+{list(PageId).index(page_id) + 1}")
        return self.driver.page

    def edit_table(self):
        page, rng = self.show_page(PageId.DATA), self.rng
        page.editor.set_current_cell(
            rng.randrange(12), rng.randrange(page.editor.table_model.column_count)
        )
        if rng.random() < 0.6:
            self.driver.type_text(rng.choice(CELL_TEXTS))
            self.driver.press_keys("Return")
            return
        commands = page.create_commands()
        command = rng.choice([item for item in commands if item.id.startswith(COMMAND_ID_PREFIXES)])
        if command.is_enabled is None or command.is_enabled():
            command.callback()

    def undo_or_redo(self):
        self.driver.press_keys(self.rng.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"]))

    def change_target_or_method(self):
        toolbar = self.driver.window.workspace.toolbar
        combo = self.rng.choice([toolbar.target_combo, toolbar.method_combo])
        self.driver.qtbot.keyClick(combo, self.rng.choice([Qt.Key_Up, Qt.Key_Down]))

    def cancel_task(self):
        self.driver.press_keys("Ctrl+.")

    def override_node(self):
        self.show_page(PageId.TREE)
        self.driver.wait_until_idle()
        for keys in (*self.rng.choices(TREE_KEYS, k=3), self.rng.choice(OVERRIDE_KEYS)):
            self.driver.press_keys(keys)

    def show_random_page(self):
        self.show_page(self.rng.choice(list(PageId)))

    def save_project(self):
        self.driver.press_keys("Ctrl+S")
        self.driver.wait_until_idle()

    def reload_project(self):
        driver = self.driver
        driver.wait_until_idle()  # a running task could still open a dialog that edits the project
        self.save_project()
        assert not driver.document.is_modified, driver.document.undo_stack.undoText()
        saved_project = driver.document.project
        self.check_undo_restores_initial_table()
        driver.open_file(self.project_path)
        loaded_project = driver.document.project
        assert loaded_project is not saved_project
        self.initial_dump = dump_table(loaded_project.table)
        assert self.initial_dump == dump_table(saved_project.table)
        assert loaded_project.settings == saved_project.settings

    def check_undo_restores_initial_table(self):
        undo_stack = self.driver.document.undo_stack
        original_index = undo_stack.index()
        undo_stack.setIndex(0)
        assert dump_table(self.driver.document.project.table) == self.initial_dump
        undo_stack.setIndex(original_index)

    def check_displayed_tree(self):
        self.show_page(PageId.TREE)
        self.driver.wait_until_idle()
        document = self.driver.document
        if document.tree.is_cancelled:
            document.tree.resume()
            self.driver.wait_until_idle()
        displayed_model = self.driver.page.canvas.model
        assert not document.tree.is_stale
        assert bool(displayed_model) != bool(document.tree.error_message)
        if displayed_model:
            expected_model = replace(document.project).train_model().model
            assert build_nested_dict(displayed_model) == build_nested_dict(expected_model)

    def measure_memory(self):
        """Return the counts of allocated blocks and of widgets, with an empty undo stack."""
        self.reload_project()
        for page_title in PAGE_TITLES.values():
            self.driver.go_to_page(page_title)
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
        gc.collect()
        return sys.getallocatedblocks(), len(QApplication.allWidgets())


@pytest.mark.parametrize("seed", range(2))
def test_window_stays_consistent_and_leaks_nothing_under_random_actions(
    driver, files_directory, tmp_path, monkeypatch, seed
):
    # Every action trains and evaluates, so both are made cheap.
    monkeypatch.setattr(cross_validation, "FOLD_COUNT", 2)
    monkeypatch.setattr(distillation, "MAX_FOREST_WORK", 0)
    monkeypatch.setattr(distillation, "MAX_SYNTHETIC_ROWS", 1_000)
    driver.open_file(files_directory / "churn.csv")
    driver.handle_dialogs(driver.create_path_handler(path := tmp_path / "stress.id3desk"))
    runner, initial_thread_count = RandomActionRunner(driver, seed, path), threading.active_count()
    runner.save_project()
    accept_timer = QTimer(driver.window, interval=20, timeout=accept_modal_dialog)
    accept_timer.start()
    measurements = []
    for _ in range(2):
        runner.run_actions(STEP_COUNT // 2)
        runner.check_displayed_tree()
        measurements.append(runner.measure_memory())
    accept_timer.stop()
    (first_block_count, first_widget_count), (block_count, widget_count) = measurements
    assert block_count < first_block_count * 1.1
    assert widget_count < first_widget_count + 150
    assert threading.active_count() <= initial_thread_count + THREAD_COUNT  # the shared executor
    assert not any(thread.isRunning() for thread in driver.window.findChildren(QThread))
