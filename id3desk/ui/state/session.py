"""The state that the window shares with its controllers: the open document and its tasks."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from id3desk.ui.state.dialog_tracker import dialog_tracker
from id3desk.ui.state.page_id import PageId
from id3desk.ui.tasks.runner import TaskKey, TaskRunner

if TYPE_CHECKING:
    from id3desk.project.loading import LoadResult
    from id3desk.ui.state.document import Document


class _DeferredCall(NamedTuple):
    is_blocked: Callable[[], bool]
    callback: Callable[[], object]


class Session(QObject):
    document_replaced = Signal(object)  # the PageId to show, or None for the default page
    document_saved = Signal()
    commit_requested = Signal()  # editors must pass their uncommitted text to the document

    def __init__(self, dialog_parent: QWidget) -> None:
        super().__init__(dialog_parent)
        self.dialog_parent = dialog_parent
        self.task_runner = TaskRunner(self)
        self.document: Document | None = None
        self._deferred_calls: dict[TaskKey, _DeferredCall] = {}
        # Queued, so that the code that ran a dialog or received a result returns first.
        for signal in self.task_runner.tasks_changed, dialog_tracker.dialog_closed:
            signal.connect(self._run_deferred_calls, Qt.ConnectionType.QueuedConnection)

    @property
    def has_pending_writes(self) -> bool:
        """Whether a save, export or edit is running, or an export waits for the evaluation."""
        if self.document and self.document.tree.has_pending_callbacks:
            return True
        return any(task.blocks_shutdown for task in self.task_runner.active_tasks)

    def replace_document(
        self, load_result: LoadResult | None, page_id: PageId | None = None
    ) -> None:
        """Close the current document without a prompt. `load_result=None` leaves none open."""
        if self.document:
            self.document.close()
        self.document = None
        if load_result:
            from id3desk.ui.state.document import Document  # imports NumPy

            self.document = Document(load_result, self.task_runner)
        self.document_replaced.emit(page_id)

    def defer_call(
        self, key: TaskKey, is_blocked: Callable[[], bool], callback: Callable[[], object]
    ) -> None:
        """Call `callback` once `is_blocked()` is false, superseding a deferred call of `key`.

        The condition is checked whenever a task starts or ends and whenever a dialog closes.
        """
        self._deferred_calls[key] = _DeferredCall(is_blocked, callback)

    def _run_deferred_calls(self) -> None:
        for key in list(self._deferred_calls):
            # An earlier callback may have run a dialog, whose event loop reenters this method.
            if key in self._deferred_calls and not self._deferred_calls[key].is_blocked():
                self._deferred_calls.pop(key).callback()
