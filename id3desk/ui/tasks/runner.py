"""Runs each slow function in a QThread and invokes its callbacks in the UI thread."""

import time
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from id3desk.common.concurrency import wait_if_paused
from id3desk.common.errors import Cancelled, InputError
from id3desk.common.progress import ProgressCallback
from id3desk.ui.tasks.interpreter import prioritize_ui_thread, resume_gc, suspend_gc


class TaskKey(Enum):
    """One member per purpose: a task supersedes the running task of the same key."""

    PRELOAD = auto()
    OPEN = auto()
    SAVE = auto()
    RECOVERY_SNAPSHOT = auto()
    TRAIN = auto()
    EVALUATE = auto()
    COPY_PICTURE = auto()
    PRINT_PICTURE = auto()
    PRINT_WORKSHEET = auto()
    COPY_CELLS = auto()
    FILTER_ROWS = auto()
    FIND_CELL = auto()
    CHECK_DATA = auto()
    PREVIEW_BINS = auto()
    PREVIEW_IMPORT = auto()


# A widget or function is the key of its own task, and a path is that of the task writing it.
# Strings are excluded because unrelated modules can choose the same one.
type AnyTaskKey = TaskKey | QObject | Path | Callable[..., object]
type ErrorCallback = Callable[[InputError], object]


class Task(QThread):
    """One call of `function` in a worker thread. See `TaskRunner.start_task` for the parameters."""

    def __init__(
        self,
        parent: QObject,
        key: AnyTaskKey,
        title: str,
        function: Callable[[ProgressCallback], Any],
        *,
        on_success: Callable[[Any], object],
        on_error: ErrorCallback,
        on_cancel: Callable[[], object] | None,
        blocks_shutdown: bool,
    ) -> None:
        super().__init__(parent)
        self.key, self.title, self.function = key, title, function
        self.on_success, self.on_error, self.on_cancel = on_success, on_error, on_cancel
        self.blocks_shutdown = blocks_shutdown
        self.created_at = time.monotonic()
        self.progress_fraction = 0.0
        self.is_discarded = False
        self._result: Any = None
        self._error: BaseException | None = None

    def run(self) -> None:
        try:
            self._result = self.function(self._report_progress)
        except Cancelled:
            self.is_discarded = True
        except BaseException as error:
            self._error = error

    def invoke_callback(self) -> None:
        """Call `on_success` or `on_error`; re-raise any exception other than `InputError`."""
        if self._error is None:
            self.on_success(self._result)
        elif isinstance(self._error, InputError):
            self.on_error(self._error)
        else:
            raise self._error

    def dispose(self) -> None:
        """Release the callbacks and the result immediately, since they may reference a table."""
        del self.function, self.on_success, self.on_error, self.on_cancel, self._result, self._error
        self.deleteLater()

    def _report_progress(self, fraction: float) -> None:
        wait_if_paused()
        if self.is_discarded:
            raise Cancelled
        self.progress_fraction = fraction


class TaskRunner(QObject):
    tasks_changed = Signal()
    input_error_raised = Signal(str)  # the message of an InputError whose task has no `on_error`

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._running_tasks: dict[AnyTaskKey, Task] = {}
        self._queued_tasks: dict[AnyTaskKey, Task] = {}  # each waits for the task it supersedes

    @property
    def active_tasks(self) -> list[Task]:
        """The running and queued tasks that have not been discarded."""
        tasks = [*self._running_tasks.values(), *self._queued_tasks.values()]
        return [task for task in tasks if not task.is_discarded]

    @property
    def is_idle(self) -> bool:
        return not self._running_tasks

    def is_running(self, key: AnyTaskKey | None) -> bool:
        return any(task.key == key for task in self.active_tasks)

    def start_task[Result](
        self,
        key: AnyTaskKey,
        title: str,
        function: Callable[[ProgressCallback], Result],
        *,
        on_success: Callable[[Result], object],
        on_error: ErrorCallback | None = None,
        on_cancel: Callable[[], object] | None = None,
        blocks_shutdown: bool = False,
    ) -> None:
        """Run `function` in a worker thread, discarding any task with the same `key`.

        `function` must not access widgets; the callbacks may. A non-empty `title` is shown with a
        progress bar and a Cancel button, which triggers `on_cancel`. `on_error` receives only
        `InputError`. The window does not close while a task with `blocks_shutdown` is active.
        """
        self.discard_task(key)
        task = Task(
            self,
            key,
            title,
            function,
            on_success=on_success,
            on_error=on_error or self.report_input_error,
            on_cancel=on_cancel,
            blocks_shutdown=blocks_shutdown,
        )
        task.finished.connect(self._on_task_finished)
        if key in self._running_tasks:
            self._queued_tasks[key] = task
        else:
            self._start_thread(task)
        self.tasks_changed.emit()

    def report_input_error(self, error: InputError) -> None:
        self.input_error_raised.emit(str(error))

    def discard_task(self, key: AnyTaskKey) -> None:
        """Interrupt the task with `key`, if any, without invoking any of its callbacks."""
        if key in self._running_tasks:
            self._running_tasks[key].is_discarded = True
        if key in self._queued_tasks:
            self._queued_tasks.pop(key).dispose()

    def cancel_task(self, task: Task) -> None:
        """Interrupt `task` and invoke its `on_cancel`."""
        on_cancel = task.on_cancel
        self.discard_task(task.key)
        self.tasks_changed.emit()
        if on_cancel:
            on_cancel()

    def discard_nonblocking_tasks(self) -> None:
        for task in self.active_tasks:
            if not task.blocks_shutdown:
                self.discard_task(task.key)

    def shut_down(self) -> None:
        """Interrupt and join all threads: destroying a running QThread aborts the process."""
        for key in self._running_tasks:
            self.discard_task(key)
        for task in list(self._running_tasks.values()):
            self._join_thread(task)
            task.dispose()

    def _start_thread(self, task: Task) -> None:
        suspend_gc()
        self._running_tasks[task.key] = task
        task.start()

    def _join_thread(self, task: Task) -> None:
        task.wait()
        del self._running_tasks[task.key]
        resume_gc()

    def _on_task_finished(self) -> None:
        task = self.sender()
        if not isinstance(task, Task) or self._running_tasks.get(task.key) is not task:
            return
        self._join_thread(task)
        if task.key in self._queued_tasks:
            self._start_thread(self._queued_tasks.pop(task.key))
        try:
            if not task.is_discarded:
                with prioritize_ui_thread():
                    task.invoke_callback()
        finally:
            task.dispose()
            self.tasks_changed.emit()
