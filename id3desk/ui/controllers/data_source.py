"""The Refresh and Append workflows, and the check for a changed source file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.common.quoting import quote_text
from id3desk.project.appending import AppendResult, append_rows
from id3desk.project.project import Project
from id3desk.project.refresh import MAX_WARNING_COUNT, RefreshPlan, plan_refresh
from id3desk.project.source import DataSource
from id3desk.table.core.table import Table
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.reading import list_sheet_names, read_file
from id3desk.ui.controllers.files import TABLE_FILE_TYPES
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.dialogs.refresh import RefreshDialog
from id3desk.ui.state.document import Document

CHECK_DELAY_MS = 500  # another program writes a file in several steps


class DataSourceController(QObject):
    file_checked = Signal(bool)  # whether the source file has changed

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._dialog_parent, self._document = parent, document
        self._source: DataSource | None = None
        self._check_timer = QTimer(self, singleShot=True, interval=CHECK_DELAY_MS)
        self._check_timer.timeout.connect(self._check_file)
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._schedule_check)
        # The watcher misses network drives, and a file that is deleted and later written again.
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.applicationStateChanged.connect(self._schedule_check)
        document.project_changed.connect(self._follow_source)
        self._follow_source()

    def refresh_table(self) -> None:
        source = self._project.source
        if source and source.path.is_file():
            self._compare_file(source.path)
        else:
            self.refresh_from_other_file(f"Find {source.path.name}" if source else "")

    def refresh_from_other_file(self, title: str = "") -> None:
        title = title or "Refresh from another file"
        if path := dialogs.ask_open_path(self._dialog_parent, title, TABLE_FILE_TYPES):
            self._compare_file(path)

    def append_file(self) -> None:
        path = dialogs.ask_open_path(self._dialog_parent, "Append rows", TABLE_FILE_TYPES)
        if path is None:
            return
        table, source = self._project.table, self._project.source
        table_names = source.table_names if source else {}
        file_names = {name: file_name for file_name, name in table_names.items() if name}

        def read_and_append(progress: ProgressCallback) -> AppendResult:
            # The other options describe how one file was saved, so they are detected again.
            sheet = source.options.sheet if source else None
            options = ReadOptions(
                sheet=sheet if sheet and sheet in list_sheet_names(path) else None
            )
            incoming = read_file(path, options, scale_progress(progress, 0, 0.7)).table
            result = append_rows(table, incoming, file_names, scale_progress(progress, 0.7, 1))
            return result._replace(warnings=[*result.warnings, *map(str, incoming.notes)])

        def confirm_append(result: AppendResult) -> None:
            rows = format_count(len(result.table) - len(table), "row")
            lines = (
                f"Append {rows} from {quote_text(path.name)}?",
                *result.warnings[:MAX_WARNING_COUNT],
            )
            is_confirmed = not result.warnings or dialogs.confirm_action(
                self._dialog_parent, "\n\n".join(lines), "Append"
            )
            if is_confirmed and self._verify_table(table):
                self._document.edit_table("append rows", result.table)
                self._document.status_message_posted.emit(f"Appended {rows} from {path.name}.")

        self._start_task(f"Reading {path.name}", read_and_append, confirm_append)

    @property
    def _project(self) -> Project:
        assert self._document.project
        return self._document.project

    def _start_task[Result](
        self,
        title: str,
        function: Callable[[ProgressCallback], Result],
        on_success: Callable[[Result], None],
    ) -> None:
        self._document.task_runner.start_task(self, title, function, on_success=on_success)

    def _verify_table(self, table: Table) -> bool:
        """Return whether `table` is still current; if not, tell the user."""
        if self._project.table is not table:
            message = "The table was edited while the file was being read. Try again."
            dialogs.show_message(self._dialog_parent, message)
        return self._project.table is table

    def _compare_file(self, path: Path) -> None:
        project = self._project
        self._start_task(
            f"Reading {path.name}",
            lambda progress: plan_refresh(project, path, progress),
            self._confirm_refresh,
        )

    def _confirm_refresh(self, plan: RefreshPlan) -> None:
        with dialogs.manage_dialog(RefreshDialog(self._dialog_parent, plan)) as dialog:
            if not dialog.exec():
                return
            keep_cells, keep_rows = (
                dialog.keep_cells_box.isChecked(),
                dialog.keep_rows_box.isChecked(),
            )

        def apply_result(result: tuple[Table, DataSource]) -> None:
            table, source = result
            if self._verify_table(plan.old_table):
                project = replace(self._project, table=table, source=source)
                self._document.edit_project("refresh", project)
                rows = format_count(len(table), "row")
                self._document.status_message_posted.emit(
                    f"Refreshed from {source.path.name}: {rows}."
                )

        self._start_task(
            "Refreshing",
            lambda progress: plan.apply_refresh(keep_cells, keep_rows, progress),
            apply_result,
        )

    def _follow_source(self) -> None:
        old_source, project = self._source, self._document.project
        source = project.source if project else None
        self._source = source
        if source and old_source and source.fingerprint is old_source.fingerprint:
            return
        self.file_checked.emit(False)
        self._schedule_check()

    def _schedule_check(self) -> None:
        self._check_timer.start()

    def _check_file(self) -> None:
        if not (source := self._source) or self._document.is_closed:
            return
        if watched_paths := self._watcher.files():
            self._watcher.removePaths(watched_paths)
        if source.path.is_file():
            self._watcher.addPath(str(source.path))

        def publish_result(has_changed: bool) -> None:
            if self._source and self._source.fingerprint is source.fingerprint:
                self.file_checked.emit(has_changed)

        self._document.task_runner.start_task(
            self._watcher, "", source.has_file_changed, on_success=publish_result
        )
