"""The longest event-loop stall of each action on the Data page, for a long and a wide table.

python -m tests.benchmarks.editing [ROW_COUNT]
"""

import sys
import tempfile
import time
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from id3desk.project.loading import load_file
from id3desk.ui.state.page_id import PageId
from id3desk.ui.tasks.runner import TaskKey
from tests.benchmarks.common import measure_action, open_window
from tests.benchmarks.reading import write_mixed_csv, write_wide_csv

MAX_STALL_MS = 100
# These continue while a user edits, so an action does not wait for them.
BACKGROUND_TASK_KEYS = (TaskKey.TRAIN, TaskKey.EVALUATE, TaskKey.CHECK_DATA)


def iterate_actions(window):
    """Yield (name, callable). The Data page must be current when iteration starts."""
    page = window.workspace.current_page
    editor, undo = page.editor, window.workspace.undo
    commands = {command.id: command.callback for command in page.create_commands()}

    def type_cell(row_index, column_index, text):
        editor.set_current_cell(row_index, column_index)
        QTest.keyClick(editor, text[0])
        editor.cell_editor.setText(text)
        QTest.keyClick(editor.cell_editor, Qt.Key_Return)

    def run_column_command(column_index, command_id):
        editor.selectColumn(column_index)
        commands[command_id]()

    def scroll_to(scroll_bar, fraction):
        scroll_bar.setValue(int(scroll_bar.maximum() * fraction))

    def find_text():
        page.find_bar.search_edit.setText("99")
        page.find_bar.find_next()

    names = editor.table_model.table.names
    yield "scroll down", partial(scroll_to, editor.verticalScrollBar(), 0.6)
    yield "scroll across", partial(scroll_to, editor.horizontalScrollBar(), 1)
    for index in range(5):
        yield f"type into {names[index]}", partial(type_cell, 9, index, "42")
    yield "type a new row", lambda: type_cell(editor.table_model.view_row_count, 3, "7")
    yield "undo", undo
    yield "select all", editor.selectAll
    yield "clear all", commands["data.clear_cells"]
    yield "undo", undo
    for index in 0, 2:
        yield f"sort by {names[index]}", partial(run_column_command, index, "data.sort_descending")
    yield "undo", undo
    yield "filter", lambda: page.controller.set_filter("a-1", None)
    yield "show all", page.filter_box.clear_filter
    yield "find", find_text
    yield "delete a row", commands["data.delete_rows"]
    yield "read numbers as categories", partial(run_column_command, 2, "data.set_type_category")
    yield "undo", undo


def benchmark_table(window, title, path):
    def is_action_finished():
        tasks = window.task_runner.active_tasks
        return all(task.key in BACKGROUND_TASK_KEYS or not task.title for task in tasks)

    def start_loading():
        window.task_runner.start_task(
            TaskKey.OPEN, "Opening", partial(load_file, path, None), on_success=load_results.append
        )

    load_results, max_stall_seconds = [], 0
    opening_actions = (
        ("read the file", start_loading),
        ("show the page", lambda: window.show_document(*load_results, PageId.DATA)),
    )
    measure_action(window, lambda: window.show_document(None))
    print(title)
    for name, action in chain(opening_actions, iterate_actions(window)):
        seconds, stall_seconds = measure_action(window, action, is_action_finished)
        stall_seconds = max(stall_seconds, measure_trailing_stall(window))
        max_stall_seconds = max(max_stall_seconds, stall_seconds)
        print(f"  {name:28} {seconds:6.2f} s stall {stall_seconds * 1000:4.0f} ms", flush=True)
    print(f"  longest stall {max_stall_seconds * 1000:.0f} ms (at most {MAX_STALL_MS})")


def measure_trailing_stall(window, duration_seconds=1):
    """Return the longest stall while the table repaints and the background tasks restart."""
    deadline = time.perf_counter() + duration_seconds
    return measure_action(window, lambda: None, lambda: time.perf_counter() > deadline)[1]


def main(row_count=1_000_000):
    with tempfile.TemporaryDirectory() as directory, open_window() as window:
        long_path, wide_path = Path(directory, "long.csv"), Path(directory, "wide.csv")
        write_mixed_csv(long_path, row_count)
        write_wide_csv(wide_path)
        benchmark_table(window, f"{row_count:,} x 20", long_path)
        benchmark_table(window, "2,000 x 2,000", wide_path)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
