"""The main window: the menu bar, the status bar, and either the welcome page or a workspace."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSettings, QSize, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from id3desk.ui.controllers.files import FileController
from id3desk.ui.controllers.recovery import RecoveryController
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.shell.menus import MenuController
from id3desk.ui.shell.status_bar import StatusBar
from id3desk.ui.shell.welcome import WelcomePage
from id3desk.ui.state.page_id import PageId
from id3desk.ui.state.session import Session
from id3desk.ui.tasks.interpreter import prioritize_ui_thread
from id3desk.ui.tasks.preload import initialize_qt_classes, preload_modules
from id3desk.ui.tasks.runner import TaskKey
from id3desk.ui.widgets import theme
from id3desk.ui.widgets.basic import Banner, create_frame, create_vbox

if TYPE_CHECKING:
    from id3desk.project.loading import LoadResult
    from id3desk.ui.shell.workspace import Workspace
    from id3desk.ui.state.document import Document

DEFAULT_SIZE = QSize(1440, 880)
TITLE_BAR_SIZE = QSize(0, 30)
GEOMETRY_SETTING = "geometry"
# These are slow to import, so background tasks import them after the first paint.
DOCUMENT_MODULES = (
    "numpy",
    "pandas",
    "id3desk.project.loading",
    PageId.TREE.module_name,
    "id3desk.ui.shell.workspace",
)
PRELOADED_MODULES = (
    *DOCUMENT_MODULES,
    *(page_id.module_name for page_id in PageId),
    "id3desk.ui.controllers.export",
)


class MainWindow(QMainWindow):
    first_painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        theme.apply_stylesheet(self)
        self.session = session = Session(self)
        session.document_replaced.connect(self._replace_workspace)
        session.document_saved.connect(self.update_title)
        self.task_runner = session.task_runner
        self.task_runner.input_error_raised.connect(self._show_input_error)
        self.workspace: Workspace | None = None
        self.file_controller = file_controller = FileController(session, DOCUMENT_MODULES)
        self.recovery_banner = banner = Banner("warning")
        self.recovery_controller = RecoveryController(session, file_controller, banner)
        self.welcome_page = WelcomePage(file_controller)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.welcome_page)
        self.setCentralWidget(create_frame(create_vbox(banner, self._stack, spacing=0)))
        self.status_bar = StatusBar(self.task_runner)
        self.setStatusBar(self.status_bar)
        self.menu_controller = MenuController(self, session, file_controller)
        self._is_close_confirmed = self._has_painted = False
        self.setAcceptDrops(True)
        self.setWindowTitle(dialogs.APP_NAME)
        self.resize(DEFAULT_SIZE.boundedTo(self.screen().availableSize() - TITLE_BAR_SIZE))
        if geometry := QSettings().value(GEOMETRY_SETTING):
            self.restoreGeometry(geometry)

    @property
    def document(self) -> Document | None:
        return self.session.document

    def start_preloading(self) -> None:
        initialize_qt_classes()
        preload = partial(preload_modules, PRELOADED_MODULES)
        self.task_runner.start_task(TaskKey.PRELOAD, "", preload, on_success=lambda _: None)

    def show_document(self, load_result: LoadResult | None, page_id: PageId | None = None) -> None:
        """Replace the document without a prompt. `load_result=None` shows the welcome page."""
        self.session.replace_document(load_result, page_id)

    def update_title(self) -> None:
        document = self.document
        name = document.name.replace("[*]", "[*][*]") if document else ""  # escapes Qt's marker
        self.setWindowTitle(f"{name}[*] — {dialogs.APP_NAME}" if document else dialogs.APP_NAME)
        self.setWindowModified(bool(document and document.is_modified))

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.UpdateRequest:
            return super().event(event)
        with prioritize_ui_thread():
            return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._has_painted:
            self._has_painted = True
            self.first_painted.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.commit_requested.emit()
        is_modified = self.document is not None and self.document.is_modified
        if (is_modified or self.session.has_pending_writes) and not self._is_close_confirmed:
            event.ignore()
            self.task_runner.discard_task(TaskKey.OPEN)  # its result would supersede this request
            self.file_controller.call_after_save_prompt(self._close_without_prompt)
            return
        QSettings().setValue(GEOMETRY_SETTING, self.saveGeometry())
        if self.document:
            self.document.close()
        self.task_runner.shut_down()
        self.recovery_controller.watch_document(None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        # Deferred, so that a save prompt does not block the drag source.
        QTimer.singleShot(0, self, lambda: self.file_controller.open_file(Path(path)))

    def _replace_workspace(self, page_id: PageId | None) -> None:
        if self.workspace:
            self.session.commit_requested.disconnect(self.workspace.commit_edits)
            self._stack.removeWidget(self.workspace)
            self.workspace.deleteLater()
            self.workspace = None
        self.status_bar.set_message("")
        if document := self.document:
            from id3desk.ui.shell.workspace import Workspace  # imports NumPy

            self.workspace = workspace = Workspace(document, self.file_controller)
            self.session.commit_requested.connect(workspace.commit_edits)
            document.status_message_posted.connect(self.status_bar.set_message)
            document.undo_stack.cleanChanged.connect(self.update_title)
            workspace.page_changed.connect(self._update_menus)
            self._stack.setCurrentIndex(self._stack.addWidget(workspace))
            workspace.show_page(page_id or (PageId.TREE if document.project else PageId.PREDICTION))
        else:
            self.welcome_page.refresh()
            self._update_menus()
        self.recovery_controller.watch_document(document)
        self.update_title()

    def _update_menus(self) -> None:
        self.menu_controller.set_workspace(self.workspace)

    def _close_without_prompt(self) -> None:
        self._is_close_confirmed = True
        QTimer.singleShot(0, self.close)

    def _show_input_error(self, message: str) -> None:
        dialogs.show_message(self, message)
