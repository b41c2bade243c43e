"""The duration of every feature through each interface, for four table sizes.

xvfb-run python -m tests.benchmarks.everything [window | python | command] [SIZE ...]

editing.py measures the edits on the Data page, and exporting.py the largest tree of each format.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from PySide6.QtTest import QTest

import id3desk
from id3desk.export.registry import export_model
from id3desk.table.analysis.data_check import check_table
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.writing import write_table
from id3desk.tree.settings import METHOD_TITLES
from id3desk.ui.state.page_id import PageId
from tests.benchmarks.common import measure_action, open_window
from tests.benchmarks.reading import write_mixed_csv, write_wide_csv
from tests.benchmarks.timing import measure_time

ROW_COUNTS = {"1,000": 1_000, "100,000": 100_000, "1,000,000": 1_000_000}
WIDE_SIZE = "wide"
MAX_WORKBOOK_CELLS = 2_000_000  # writing a larger workbook would dominate the run time


def write_input_files(directory, size):
    """Write a CSV file, and an xlsx copy unless it is too large. Return the CSV path."""
    path = directory / "rows.csv"
    if size == WIDE_SIZE:
        write_wide_csv(path)
    else:
        write_mixed_csv(path, ROW_COUNTS[size])
    table = id3desk.read_table(path)
    if len(table) * len(table.columns) <= MAX_WORKBOOK_CELLS:
        write_table(table, path.with_suffix(".xlsx"))
    return path


def benchmark_python_api(path):
    def time_call(function, *arguments):
        return f"{measure_time(partial(function, *arguments))[0]:.2f}"

    workbook_path, model_path = path.with_suffix(".xlsx"), path.with_suffix(".json")
    seconds, table = measure_time(partial(id3desk.read_table, path))
    yield "Open CSV", f"{seconds:.2f}"
    if workbook_path.exists():
        yield "Open xlsx", time_call(id3desk.read_table, workbook_path)
    yield "Data check", time_call(check_table, table, "Outcome")
    for method, title in reversed(METHOD_TITLES.items()):
        seconds, model = measure_time(partial(id3desk.train, table, method=method))
        yield f"Train, {title}", f"{seconds:.2f}"
    yield "Evaluate", time_call(id3desk.evaluate, table)
    yield "Predict", time_call(model.predict, table)
    yield "Save the model", time_call(model.save, model_path)
    yield "Load the model", time_call(id3desk.load_model, model_path)
    yield "Export SQL", time_call(export_model, model, path.with_suffix(".sql"))


def benchmark_command_line(path):
    model_path = path.with_suffix(".json")
    for arguments in (
        ["show", path],
        ["train", path, "-o", model_path],
        ["evaluate", path],
        ["classify", model_path, path, "-o", path.with_name("predictions.csv")],
        ["export", model_path, "-o", path.with_suffix(".sql")],
    ):
        command = [sys.executable, "-m", "id3desk", *arguments]
        seconds, _ = measure_time(partial(subprocess.run, command, check=True, capture_output=True))
        yield f"`{arguments[0]}`", f"{seconds:.1f}"


def benchmark_window(window, path):
    def time_action(action, until=None):
        """Return "seconds (longest stall in ms)", after waiting for the window to be idle."""
        seconds, stall_seconds = measure_action(window, action, until)
        measure_action(window, lambda: None)
        return f"{seconds:.1f} ({stall_seconds * 1000:.0f})"

    def is_trained():
        tree = window.document and window.document.tree
        return tree and tree.training_result and not tree.is_stale

    def time_opening(file_path):
        return time_action(partial(window.file_controller.open_file, file_path), is_trained)

    def time_page_switch(page_id):
        return time_action(partial(window.workspace.show_page, page_id))

    close_document = partial(window.show_document, None)
    for extension in "xlsx", "csv":
        if (file_path := path.with_suffix(f".{extension}")).exists():
            measure_action(window, close_document)
            yield f"Open {extension}, to the tree", time_opening(file_path)
    document = window.document
    for method, title in reversed(METHOD_TITLES.items()):
        set_method = partial(document.edit_settings, "", method=method)
        yield f"{title}, with its accuracy", time_action(set_method)
        yield "Rules page", time_page_switch(PageId.RULES)
        time_page_switch(PageId.TREE)
    node_index = min(1, len(document.tree.model.tree) - 1)
    yield "A node's working and rows", time_action(partial(document.view.select_node, node_index))
    yield "Data page and check", time_page_switch(PageId.DATA)
    yield "Quality page, four methods", time_page_switch(PageId.EVALUATION)
    yield "Classify page", time_page_switch(PageId.PREDICTION)
    yield "A key in the form", time_action(lambda: QTest.keyClicks(window.focusWidget(), "5"))
    page = window.workspace.current_page
    page.view_switcher.set_current_view(page.batch_view)
    yield "Classify the file", time_action(partial(page.batch_view.read_cases, path, ReadOptions()))
    document.path = project_path = path.with_suffix(".id3desk")
    yield "Save the project", time_action(window.file_controller.save_document)
    yield "Close", time_action(close_document)
    yield "Open the project", time_opening(project_path)


def main(interface="window", *sizes):
    sizes, results = sizes or [*ROW_COUNTS, WIDE_SIZE], defaultdict(dict)
    with open_window() as window:
        benchmark = {
            "window": partial(benchmark_window, window),
            "python": benchmark_python_api,
            "command": benchmark_command_line,
        }[interface]
        for size in sizes:
            with tempfile.TemporaryDirectory() as directory:
                for name, duration in benchmark(write_input_files(Path(directory), size)):
                    results[name][size] = duration
                    print(size, name, duration, file=sys.stderr)
    print("| |", " | ".join(sizes), "|\n|---|" + "--:|" * len(sizes))
    for name, durations in results.items():
        print(f"| {name} |", " | ".join(durations.get(size, "") for size in sizes), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
