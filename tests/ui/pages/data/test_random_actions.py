"""Property test: after any sequence of actions the editor matches the document, and undo works."""

import os
import random

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from id3desk.ui.widgets.commands import MenuId

SEED_COUNT = int(os.environ.get("ID3DESK_FUZZ_ROUNDS", "150")) // 50
KEY_SEQUENCES = [
    "Ctrl+Z",
    "Ctrl+Y",
    "Ctrl+Shift+Down",
    "Ctrl+End",
    "Shift+Right",
    "Esc",
    "F2",
    "Shift+Tab",
]
TEXTS = ["7\n", "clay\t", "1,5→", "x", "\t\t", "3/4/2024\n", "a↓\n"]


def close_modal_dialog():
    if dialog := QApplication.activeModalWidget():
        dialog.accept()
        if dialog.isVisible():  # it needs input, as the formula editor does
            dialog.reject()


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_random_actions_keep_editor_in_sync_and_can_be_undone(table_driver, driver, seed):
    rng, initial_table, table_model = (
        random.Random(seed),
        table_driver.table,
        table_driver.editor.table_model,
    )
    commands = [
        command
        for command in table_driver.page.create_commands()
        if command.menu is not MenuId.FILE
    ]
    accept_dialog_timer = QTimer(interval=5)
    accept_dialog_timer.timeout.connect(close_modal_dialog)
    accept_dialog_timer.start()
    for _ in range(80):
        action_draw, command = rng.random(), rng.choice(commands)
        if action_draw < 0.2:
            table_driver.click_cell(
                rng.randint(0, min(table_model.view_row_count, 9)),
                rng.randint(0, table_model.column_count),
            )
        elif action_draw < 0.4:
            table_driver.type_text(rng.choice(TEXTS))
        elif action_draw < 0.55:
            driver.press_keys(rng.choice(KEY_SEQUENCES))
        elif command.is_enabled is None or command.is_enabled():
            command.callback()
        QApplication.processEvents()
        if rng.random() < 0.3:
            driver.wait_until_idle()
        assert table_model.table is driver.document.project.table
        assert table_model.filtered_rows is None or all(
            table_model.filtered_rows < len(table_model.table)
        )
    table_driver.page.commit_edits()
    driver.wait_until_idle()
    driver.document.undo_stack.setIndex(0)
    assert table_driver.table is initial_table
    accept_dialog_timer.stop()
