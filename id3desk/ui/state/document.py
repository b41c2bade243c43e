"""The open project with its undo stack. `Document.tree` and `Document.view` hold derived state."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from id3desk.common.progress import ProgressCallback
from id3desk.project.loading import LoadResult
from id3desk.project.project import Project, SavedCase
from id3desk.table.core.table import Table
from id3desk.ui.state.tree_controller import TreeController
from id3desk.ui.state.view_state import ViewState
from id3desk.ui.tasks.runner import ErrorCallback, TaskRunner

MAX_UNDO_CELLS = 1_000_000_000  # an edit such as a sort retains one code per cell
MIN_UNDO_LIMIT = 20
MAX_UNDO_LIMIT = 10_000
LARGE_TABLE_CELL_COUNT = 500_000
RETRAIN_DEBOUNCE_MS = 400  # a large table is not retrained between two keystrokes


class Document(QObject):
    """Every `undo_text` parameter completes a menu title: "delete rows" in "Undo delete rows"."""

    project_changed = Signal()
    table_changed = Signal()  # emitted before `project_changed`
    page_requested = Signal(object)  # a PageId
    status_message_posted = Signal(str)

    def __init__(
        self, load_result: LoadResult, task_runner: TaskRunner, parent: QObject | None = None
    ) -> None:
        super().__init__(parent)
        self.task_runner = task_runner
        self.name = load_result.name
        self.path: Path | None = load_result.project_path
        self.file_version = load_result.file_version  # of `path` when it was last read or written
        self.source_path: Path | None = load_result.source_path  # the table or model file
        self.read_options = load_result.read_options
        self.project: Project | None = load_result.project  # None if a model was opened alone
        # For a table that is being typed, the target is re-inferred until its tree has been shown.
        self.is_target_pinned = bool(self.project and len(self.project.table))
        self.is_closed = False
        self.undo_stack = QUndoStack(self)
        undo_limit = MAX_UNDO_CELLS // max(self.cell_count, 1)
        self.undo_stack.setUndoLimit(min(max(undo_limit, MIN_UNDO_LIMIT), MAX_UNDO_LIMIT))
        self._standalone_cases = load_result.cases  # used if `project` is None
        self.view = ViewState(self)
        self.tree = TreeController(self.project, load_result.model, task_runner, self.view)
        self.tree.setParent(self)
        self.tree.status_message_posted.connect(self.status_message_posted)

    @property
    def is_modified(self) -> bool:
        return not self.undo_stack.isClean()

    @property
    def is_idle(self) -> bool:
        """Whether no task is running or scheduled."""
        return self.task_runner.is_idle and not self.tree.is_busy

    @property
    def cases(self) -> tuple[SavedCase, ...]:
        """The cases saved from the prediction form."""
        return self.project.cases if self.project else self._standalone_cases

    @property
    def cell_count(self) -> int:
        return len(self.project.table) * len(self.project.table.columns) if self.project else 0

    @property
    def entropy_base(self) -> int:
        """The logarithm base in which entropies are displayed."""
        model = self.tree.model
        return max(len(model.classes), 2) if model and self.view.is_base_n else 2

    def edit_project(self, undo_text: str, project: Project) -> None:
        """Replace the project in one undoable step. Every project change goes through here."""
        if project is self.project:
            return
        self.is_target_pinned &= len(project.table) > 0
        if self.project and self.is_target_pinned:
            project = project.pin_target(self.project)
        self.undo_stack.push(_SetValueCommand(undo_text, self._set_project, self.project, project))

    def edit_cases(self, undo_text: str, cases: tuple[SavedCase, ...]) -> None:
        if self.project:
            self.edit_project(undo_text, replace(self.project, cases=cases))
        else:
            command = _SetValueCommand(undo_text, self._set_standalone_cases, self.cases, cases)
            self.undo_stack.push(command)

    def edit_table(self, undo_text: str, table: Table) -> None:
        if self.project and table is not self.project.table:
            self.edit_project(undo_text, self.project.with_table(table))

    def edit_settings(self, undo_text: str, **changes: Any) -> None:
        if self.project:
            new_project = self.project.with_settings(**changes)
            if new_project.settings != self.project.settings:
                self.edit_project(undo_text, new_project)

    def edit_table_in_background(
        self,
        undo_text: str,
        transform: Callable[[Table, ProgressCallback], Table],
        *,
        on_finished: Callable[[], object] | None = None,
    ) -> None:
        """Apply `transform` in a task. The result is discarded if the table changes meanwhile."""
        assert self.project
        original_table = self.project.table

        def apply_result(table: Table) -> None:
            if self.project and self.project.table is original_table:
                self.edit_table(undo_text, table)
                if on_finished:
                    on_finished()
            else:
                self.status_message_posted.emit(
                    f"“{undo_text}” was not done, as the table changed meanwhile. Try again."
                )

        self.task_runner.start_task(
            transform,
            undo_text[:1].upper() + undo_text[1:],
            lambda progress: transform(original_table, progress),
            on_success=apply_result,
            blocks_shutdown=True,
        )

    def save_file(
        self,
        path: Path,
        write: Callable[[ProgressCallback], object],
        *,
        on_error: ErrorCallback | None = None,
        success_message: str = "",
        on_finished: Callable[[], object] | None = None,
    ) -> None:
        """Run `write`, which exports to `path`, in a task; post a status message on success."""

        def report_success(_result: object) -> None:
            self.status_message_posted.emit(success_message or f"Saved {path.name}.")
            if on_finished:
                on_finished()

        self.task_runner.start_task(
            path,
            f"Saving {path.name}",
            write,
            on_success=report_success,
            on_error=on_error,
            blocks_shutdown=True,
        )

    def close(self) -> None:
        self.is_closed = True
        self.tree.cancel_scheduled_training()
        self.task_runner.discard_nonblocking_tasks()
        self.undo_stack.blockSignals(True)  # its destructor would emit signals
        self.undo_stack.clear()

    def _set_project(self, project: Project) -> None:
        assert self.project
        previous_project, self.project = self.project, project
        is_table_changed = project.table is not previous_project.table
        is_debounced = is_table_changed and self.cell_count > LARGE_TABLE_CELL_COUNT
        self.tree.set_project(project, RETRAIN_DEBOUNCE_MS if is_debounced else 0)
        if is_table_changed:
            self.table_changed.emit()
        self.project_changed.emit()

    def _set_standalone_cases(self, cases: tuple[SavedCase, ...]) -> None:
        self._standalone_cases = cases
        self.project_changed.emit()


class _SetValueCommand(QUndoCommand):
    def __init__(
        self, undo_text: str, set_value: Callable[[Any], None], old_value: Any, new_value: Any
    ) -> None:
        super().__init__(undo_text)
        self._set_value, self._old_value, self._new_value = set_value, old_value, new_value

    def redo(self) -> None:
        self._set_value(self._new_value)

    def undo(self) -> None:
        self._set_value(self._old_value)
