"""Writes snapshots of unsaved work, and offers to recover them after an abnormal exit."""

import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback
from id3desk.common.storage import write_atomically
from id3desk.ui.controllers import app_data
from id3desk.ui.controllers.files import FileController
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.state.session import Session
from id3desk.ui.tasks.runner import TaskKey
from id3desk.ui.widgets.basic import Banner

if TYPE_CHECKING:
    from id3desk.project.loading import LoadResult
    from id3desk.ui.state.document import Document

DIRECTORY_PREFIX = "unsaved-"
PROJECT_FILE_NAME = "work.id3desk"
DOCUMENT_NAME_FILE_NAME = "name.txt"
# A document without a project is stored as its model and its cases.
MODEL_FILE_NAME = "model.json"
CASES_FILE_NAME = "cases.json"
# The delay between an edit and its snapshot grows with the size of the table.
MIN_DELAY_MS = 500
MAX_DELAY_MS = 15_000
CELLS_PER_DELAY_MS = 4_000


class RecoverySnapshot:
    """The snapshot directory of one document. The owning process holds `lock` while it runs.

    Modules that are slow to import are imported in the methods, since this one loads at start-up.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.lock = QLockFile(str(directory.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # stale when its process has exited, never by age

    @property
    def is_recoverable(self) -> bool:
        file_names = PROJECT_FILE_NAME, CASES_FILE_NAME
        return any((self.directory / file_name).exists() for file_name in file_names)

    def create_directory(self, document_name: str) -> None:
        if not self.directory.exists():
            self.directory.mkdir(mode=0o700)
            name_path = self.directory / DOCUMENT_NAME_FILE_NAME
            name_path.write_text(document_name, encoding="utf-8", errors="replace")

    def read_document_name(self) -> str:
        name_path = self.directory / DOCUMENT_NAME_FILE_NAME
        try:
            return name_path.read_text(encoding="utf-8", errors="replace")
        except OSError:
            return "Untitled"

    def create_writer(self, document: Document) -> Callable[[ProgressCallback], None]:
        """Capture the state of `document`; the returned function may run in a worker thread."""
        import msgspec

        from id3desk.project.serialization import save_project
        from id3desk.tree.io.serialization import save_model

        project, model, cases = document.project, document.tree.model, document.cases

        def write_snapshot(progress: ProgressCallback) -> None:
            if project:
                save_project(project, None, self.directory / PROJECT_FILE_NAME, progress)
                return
            if model and not (self.directory / MODEL_FILE_NAME).exists():
                save_model(model, self.directory / MODEL_FILE_NAME, progress)
            with write_atomically(self.directory / CASES_FILE_NAME) as file:
                file.write(msgspec.json.encode(cases))

        return write_snapshot

    def load(self, progress: ProgressCallback) -> LoadResult:
        import msgspec

        from id3desk.project.loading import load_file
        from id3desk.project.project import SavedCase

        if (project_path := self.directory / PROJECT_FILE_NAME).exists():
            return load_file(project_path, None, progress)
        cases_json = (self.directory / CASES_FILE_NAME).read_bytes()
        cases = msgspec.json.decode(cases_json, type=tuple[SavedCase, ...])
        return replace(load_file(self.directory / MODEL_FILE_NAME, None, progress), cases=cases)

    def delete(self) -> None:
        shutil.rmtree(self.directory, ignore_errors=True)
        self.lock.unlock()


class RecoveryController(QObject):
    def __init__(self, session: Session, file_controller: FileController, banner: Banner) -> None:
        super().__init__(session)
        self._session, self._file_controller, self._banner = session, file_controller, banner
        self._document: Document | None = None
        self._snapshot: RecoverySnapshot | None = None
        self._is_snapshot_stale = False  # the document has changed since the last write started
        self._snapshot_timer = QTimer(self, singleShot=True)
        self._snapshot_timer.timeout.connect(self._write_snapshot)

    def watch_document(self, document: Document | None) -> None:
        """Delete the snapshot of the previous document, which has been saved or discarded."""
        self._delete_snapshot()
        self._document = document
        if document:
            document.undo_stack.indexChanged.connect(self._on_document_changed)
            document.undo_stack.cleanChanged.connect(self._on_document_changed)

    def offer_recovery(self) -> None:
        """Offer the newest snapshot whose process has exited, if there is one."""
        self._banner.hide()
        try:
            paths = app_data.get_app_data_directory().glob(f"{DIRECTORY_PREFIX}*/")
            directories = sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True)
        except OSError:
            return
        for snapshot in map(RecoverySnapshot, directories):
            if not snapshot.lock.tryLock(0):
                continue
            if snapshot.is_recoverable:
                self._show_banner(snapshot)
                return
            snapshot.delete()

    def _show_banner(self, snapshot: RecoverySnapshot) -> None:
        name = snapshot.read_document_name()

        def load_snapshot(progress: ProgressCallback) -> LoadResult:
            return replace(snapshot.load(progress), name=name, project_path=None, source_path=None)

        def take_ownership() -> None:
            self._snapshot = snapshot
            self._file_controller.mark_unsaved()
            self.offer_recovery()

        def recover_snapshot() -> None:
            self._file_controller.load_document(
                "Recovering your work", load_snapshot, on_finished=take_ownership
            )

        def confirm_deletion() -> None:
            question = f"Throw away the unsaved work on “{name}”?"
            if dialogs.confirm_action(self._session.dialog_parent, question, "Throw away", "Keep"):
                snapshot.delete()
                self.offer_recovery()

        self._banner.set_message(
            f"ID3 Desk was stopped before your work on “{name}” was saved. A copy was kept.",
            ("Recover it", recover_snapshot),
            ("Throw it away", confirm_deletion),
        )

    def _on_document_changed(self) -> None:
        document = self._document
        if not document or self.sender() is not document.undo_stack:
            return
        if not document.is_modified:
            self._delete_snapshot()
            return
        self._is_snapshot_stale = True
        is_writing = self._session.task_runner.is_running(TaskKey.RECOVERY_SNAPSHOT)
        if not self._snapshot_timer.isActive() and not is_writing:
            self._schedule_snapshot()

    def _schedule_snapshot(self) -> None:
        if self._document and self._is_snapshot_stale:
            delay_ms = MIN_DELAY_MS + self._document.cell_count // CELLS_PER_DELAY_MS
            self._snapshot_timer.start(min(delay_ms, MAX_DELAY_MS))

    def _write_snapshot(self) -> None:
        document, self._is_snapshot_stale = self._document, False
        assert document

        def report_error(error: InputError | OSError) -> None:
            message = f"No safety copy could be kept, so save your work soon. {error}"
            document.status_message_posted.emit(message)

        try:
            if self._snapshot is None:
                name = DIRECTORY_PREFIX + os.urandom(16).hex()
                self._snapshot = RecoverySnapshot(app_data.get_app_data_directory() / name)
                self._snapshot.lock.tryLock(0)
            self._snapshot.create_directory(document.name)
        except OSError as error:
            report_error(error)
            return
        self._session.task_runner.start_task(
            TaskKey.RECOVERY_SNAPSHOT,
            "",
            self._snapshot.create_writer(document),
            on_success=lambda _: self._schedule_snapshot(),
            on_error=report_error,
        )

    def _delete_snapshot(self) -> None:
        self._snapshot_timer.stop()
        self._session.task_runner.discard_task(TaskKey.RECOVERY_SNAPSHOT)
        if self._snapshot:
            self._snapshot.delete()
        self._snapshot, self._is_snapshot_stale = None, False
