"""The New, Open, Save and Close workflows. None discards unsaved work without confirmation."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QGuiApplication

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.registry import TABLE_EXTENSIONS
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.state.dialog_tracker import dialog_tracker
from id3desk.ui.state.page_id import PageId
from id3desk.ui.state.session import Session
from id3desk.ui.tasks.preload import import_modules, initialize_qt_classes
from id3desk.ui.tasks.runner import ErrorCallback, TaskKey

if TYPE_CHECKING:
    from id3desk.project.loading import FileVersion, LoadResult

type Callback = Callable[[], object]

PROJECT_FILE_TYPES = {"ID3 Desk project": [".id3desk"]}
TABLE_FILE_TYPES = {"Tables": TABLE_EXTENSIONS}
OPENABLE_FILE_TYPES = {"Tables, projects and models": [*TABLE_EXTENSIONS, ".id3desk", ".json"]}
RECENT_PATHS_SETTING = "recent"
MAX_RECENT_PATHS = 8


class UnsavedChoice(Enum):
    SAVE = auto()
    DISCARD = auto()
    CANCEL = auto()


class ConflictChoice(Enum):
    SAVE_AS = auto()
    OVERWRITE = auto()
    CANCEL = auto()


UNSAVED_CHOICE_TITLES = {
    UnsavedChoice.SAVE: "Save",
    UnsavedChoice.DISCARD: "Don’t save",
    UnsavedChoice.CANCEL: "Cancel",
}
CONFLICT_CHOICE_TITLES = {
    ConflictChoice.SAVE_AS: "Save under another name…",
    ConflictChoice.OVERWRITE: "Replace it",
    ConflictChoice.CANCEL: "Cancel",
}


def get_recent_paths() -> list[Path]:
    """Return the recently used files that still exist, newest first."""
    lines = str(QSettings().value(RECENT_PATHS_SETTING, "")).splitlines()
    return [path for path in map(Path, lines) if path.is_file()]


def _add_recent_path(path: Path) -> None:
    paths = list(dict.fromkeys([path.resolve(), *get_recent_paths()]))
    QSettings().setValue(RECENT_PATHS_SETTING, "\n".join(map(str, paths[:MAX_RECENT_PATHS])))


class FileController(QObject):
    """This module loads at start-up, so the methods import whatever depends on NumPy."""

    def __init__(self, session: Session, document_modules: tuple[str, ...]) -> None:
        """`document_modules` display a document; each load task imports them before it reads."""
        super().__init__(session)
        self._session, self._dialog_parent = session, session.dialog_parent
        self._document_modules = document_modules

    def create_table(self) -> None:
        def create_project(_progress: ProgressCallback) -> LoadResult:
            from id3desk.project.loading import LoadResult
            from id3desk.project.project import Project
            from id3desk.ui.state.empty_table import create_empty_table

            return LoadResult("Untitled", Project(create_empty_table()))

        self.load_document("Starting a table", create_project, page_id=PageId.DATA)

    def create_table_from_clipboard(self) -> None:
        text = QGuiApplication.clipboard().text()

        def parse_text(progress: ProgressCallback) -> LoadResult:
            from id3desk.project.loading import LoadResult
            from id3desk.project.project import Project
            from id3desk.table.io.reading import read_text

            return LoadResult("Pasted table", Project(read_text(text, progress=progress)))

        if text.strip():
            self.load_document("Reading the clipboard", parse_text, on_finished=self.mark_unsaved)
        else:
            message = "Copy a table first, with its column names, then try again."
            dialogs.show_message(self._dialog_parent, message)

    def show_open_dialog(self) -> None:
        if path := dialogs.ask_open_path(self._dialog_parent, "Open", OPENABLE_FILE_TYPES):
            self.open_file(path)

    def open_file(
        self, path: Path, options: ReadOptions | None = None, add_to_recent: bool = True
    ) -> None:
        def load_path(progress: ProgressCallback) -> LoadResult:
            from id3desk.project.loading import load_file

            return load_file(path, options, progress)

        def show_error(error: InputError) -> None:
            parent, message = self._dialog_parent, str(error)
            if not (path.is_file() and path.suffix.lower() in TABLE_EXTENSIONS):
                dialogs.show_message(parent, message)
            elif dialogs.confirm_action(parent, message, "Read it another way…", "Close"):
                self._show_import_dialog(path, options, message)

        self.load_document(
            f"Opening {path.name}",
            load_path,
            on_finished=partial(_add_recent_path, path) if add_to_recent else None,
            on_error=show_error,
        )

    def can_reimport(self) -> bool:
        return bool(self._session.document and self._session.document.read_options)

    def reimport_file(self) -> None:
        document = self._session.document
        if document and document.project and (source := document.project.source):
            self._show_import_dialog(source.path, source.options)

    def load_document(
        self,
        title: str,
        load: Callable[[ProgressCallback], LoadResult],
        *,
        on_finished: Callback | None = None,
        on_error: ErrorCallback | None = None,
        page_id: PageId | None = None,
    ) -> None:
        """Run `load` in a task. Only on success, prompt to save and replace the open document."""
        initialize_qt_classes()

        def import_and_load(progress: ProgressCallback) -> LoadResult:
            import_modules(self._document_modules, progress)
            result = load(progress)
            # Fills a cache outside the UI thread: inferring the target may scan the table.
            _ = result.project and (result.project.target_name, result.project.is_regression)
            if result.model and not result.model.is_regression:
                _ = result.model.probabilities  # likewise; a stored tree is painted at once
            return result

        def replace_document(result: LoadResult) -> None:
            self._session.replace_document(result, page_id)
            if on_finished:
                on_finished()

        def prompt_and_replace(result: LoadResult) -> None:
            self.call_after_save_prompt(partial(replace_document, result))

        self._session.task_runner.start_task(
            TaskKey.OPEN, title, import_and_load, on_success=prompt_and_replace, on_error=on_error
        )

    def close_document(self) -> None:
        self.call_after_save_prompt(lambda: self._session.replace_document(None))

    def save_document(self, on_finished: Callback | None = None) -> None:
        """Save the project, or the cases of a document without one. `on_finished` needs success."""
        document = self._session.document
        if self._is_saving():  # its result determines the path and the file version
            retry = partial(self.save_document, on_finished)
            self._session.defer_call(TaskKey.SAVE, self._is_saving, retry)
        elif document and document.project is None:
            from id3desk.ui.controllers.saved_cases import save_cases

            save_cases(self._dialog_parent, document, on_finished)
        elif document and document.path:
            self._save_with_conflict_check(document.path, document.file_version, on_finished)
        else:
            self.save_project_as(on_finished)

    def save_project_as(self, on_finished: Callback | None = None) -> None:
        document, parent = self._session.document, self._dialog_parent
        if document is None:
            return
        if path := dialogs.ask_save_path(parent, "Save project", document.name, PROJECT_FILE_TYPES):
            self._start_save(path, on_finished)

    def mark_unsaved(self) -> None:
        if self._session.document:
            self._session.document.undo_stack.resetClean()

    def call_after_save_prompt(self, callback: Callback) -> None:
        """Wait for dialogs and writes, prompt to save, and call `callback` unless cancelled."""
        session, document = self._session, self._session.document
        retry = partial(self.call_after_save_prompt, callback)
        if not dialog_tracker.open_count:
            session.commit_requested.emit()
        if self._is_document_in_use():
            if document and session.has_pending_writes:
                message = "Waiting until saving and exporting have finished…"
                document.status_message_posted.emit(message)
            session.defer_call(TaskKey.OPEN, self._is_document_in_use, retry)
            return
        choice = UnsavedChoice.DISCARD
        if document and document.is_modified:
            question = f"Save your work on “{document.name}”?"
            if document.project is None:
                question = "Save the list of classified cases?"
            choice = dialogs.ask_choice(self._dialog_parent, question, UNSAVED_CHOICE_TITLES)
        if choice is UnsavedChoice.SAVE:
            self.save_document(retry)
        elif choice is UnsavedChoice.DISCARD:
            callback()

    def _is_document_in_use(self) -> bool:
        return dialog_tracker.open_count > 0 or self._session.has_pending_writes

    def _is_saving(self) -> bool:
        return self._session.task_runner.is_running(TaskKey.SAVE)

    def _show_import_dialog(
        self, path: Path, options: ReadOptions | None, error_message: str = ""
    ) -> None:
        from id3desk.ui.dialogs.import_options import ask_read_options

        options = options or ReadOptions()
        if new_options := ask_read_options(self._dialog_parent, path, options, error_message):
            self.open_file(path, new_options)

    def _save_with_conflict_check(
        self, path: Path, expected_version: FileVersion | None, on_finished: Callback | None
    ) -> None:
        from id3desk.project.loading import read_file_version

        choice = ConflictChoice.OVERWRITE
        if read_file_version(path) not in (None, expected_version):
            question = (
                f"“{path.name}” was changed by another window or program after you last opened or "
                "saved it. Replacing it erases those changes."
            )
            choice = dialogs.ask_choice(self._dialog_parent, question, CONFLICT_CHOICE_TITLES)
        if choice is ConflictChoice.OVERWRITE:
            self._start_save(path, on_finished)
        elif choice is ConflictChoice.SAVE_AS:
            self.save_project_as(on_finished)

    def _start_save(self, path: Path, on_finished: Callback | None) -> None:
        from id3desk.project.loading import read_file_version
        from id3desk.project.serialization import save_project

        session, document = self._session, self._session.document
        if self._is_saving():  # starting now would discard the save to the previous path
            retry = partial(self._start_save, path, on_finished)
            session.defer_call(TaskKey.SAVE, self._is_saving, retry)
            return
        assert document
        session.commit_requested.emit()
        project, model = document.project, document.tree.current_model
        assert project

        def write_project(progress: ProgressCallback) -> FileVersion | None:
            save_project(project, model, path, progress)
            return read_file_version(path)

        def mark_saved(version: FileVersion | None) -> None:
            document.path, document.name, document.file_version = path, path.stem, version
            if document.project is project:
                document.undo_stack.setClean()
            else:
                document.undo_stack.resetClean()
            _add_recent_path(path)
            session.document_saved.emit()
            document.status_message_posted.emit(f"Saved {path.name}.")
            if on_finished:
                on_finished()

        session.task_runner.start_task(
            TaskKey.SAVE,
            f"Saving {path.name}",
            write_project,
            on_success=mark_saved,
            blocks_shutdown=True,
        )
