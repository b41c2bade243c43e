"""Runs an operation synchronously on a small table, and as a background task on a large one."""

from collections.abc import Callable

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.core.table import Table
from id3desk.ui.tasks.runner import AnyTaskKey, ErrorCallback, TaskRunner

MAX_SYNCHRONOUS_CELLS = 20_000
_COLUMN_OVERHEAD_CELLS = 400  # the fixed cost of processing one column, measured in cells


def is_small_table(table: Table) -> bool:
    """Return whether `table` can be processed in the UI thread without a noticeable delay."""
    max_value_count = max((len(column.raw_values) for column in table.columns), default=0)
    cost_per_column = max(len(table), max_value_count) + _COLUMN_OVERHEAD_CELLS
    return cost_per_column * len(table.columns) <= MAX_SYNCHRONOUS_CELLS


def run_or_start_task[Result](
    task_runner: TaskRunner,
    key: AnyTaskKey,
    title: str,
    function: Callable[[ProgressCallback], Result],
    *,
    on_success: Callable[[Result], object],
    is_synchronous: bool,
    on_error: ErrorCallback | None = None,
) -> None:
    """Like `TaskRunner.start_task`, but complete before returning if `is_synchronous`."""
    if not is_synchronous:
        task_runner.start_task(key, title, function, on_success=on_success, on_error=on_error)
        return
    task_runner.discard_task(key)
    try:
        result = function(ignore_progress)
    except InputError as error:
        (on_error or task_runner.report_input_error)(error)
    else:
        on_success(result)
