"""The widgets of one open document: the toolbar, the page list, the banners and the pages."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from id3desk.common.formatting import format_count
from id3desk.evaluation.summary import describe_target_leakage
from id3desk.table.editing.columns import set_included
from id3desk.ui.controllers.data_source import DataSourceController
from id3desk.ui.controllers.files import FileController
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.pages.base import Page
from id3desk.ui.shell.data_banners import RowFilterBanner, SourceBanner
from id3desk.ui.shell.regression_banner import RegressionBanner
from id3desk.ui.shell.toolbar import Toolbar
from id3desk.ui.state.document import Document
from id3desk.ui.state.page_id import PAGE_TITLES, PageId
from id3desk.ui.tasks.interpreter import prioritize_ui_thread
from id3desk.ui.widgets.basic import Banner, ButtonSpec, create_hbox, create_vbox

MODEL_ONLY_PAGE_IDS = (PageId.PREDICTION, PageId.TREE, PageId.RULES)  # these need no table
MAX_BANNER_LENGTH = 260


class Workspace(QWidget):
    page_changed = Signal()

    def __init__(self, document: Document, file_controller: FileController) -> None:
        super().__init__()
        self.document = document
        document.setParent(self)
        self.page_ids = tuple(PageId) if document.project else MODEL_ONLY_PAGE_IDS
        self._pages: dict[PageId, Page] = {}
        self.toolbar = Toolbar(document, file_controller, on_undo=self.undo, on_redo=self.redo)
        self.page_list = _create_page_list(self.page_ids)
        self.page_list.currentRowChanged.connect(self._activate_page)
        self.page_list.itemClicked.connect(lambda _: self.current_page.setFocus())
        self.notes_banner, self.leakage_banner = Banner(), Banner("warning")
        self._leaking_feature_name: str | None = None
        self._stack = QStackedWidget()
        self.regression_banner = RegressionBanner(document)
        self.source_controller = DataSourceController(self, document)
        self.source_banner = SourceBanner(document, self.source_controller)
        self.filter_banner = RowFilterBanner(document)
        banners = (
            self.source_banner,
            self.notes_banner,
            self.regression_banner,
            self.leakage_banner,
            self.filter_banner,
        )
        content = create_vbox(*banners, self._stack, spacing=0)
        body = create_hbox(self.page_list, content, spacing=0)
        self.setLayout(create_vbox(self.toolbar, body, spacing=0))
        document.page_requested.connect(self.show_page)
        document.tree.model_changed.connect(self._pin_displayed_target)
        self.page_changed.connect(self._pin_displayed_target)
        document.tree.evaluation_changed.connect(self._update_leakage_banner)
        self._show_import_notes(file_controller)

    @property
    def current_page_id(self) -> PageId:
        return self.page_ids[self.page_list.currentRow()]

    @property
    def current_page(self) -> Page:
        return self._pages[self.current_page_id]

    def show_page(self, page_id: PageId) -> None:
        self.page_list.setCurrentRow(self.page_ids.index(page_id))
        self.current_page.setFocus()

    def commit_edits(self) -> None:
        for page in self._pages.values():
            page.commit_edits()

    def undo(self) -> None:
        """Undo one edit and name it in the status bar, since it may belong to another page."""
        self.commit_edits()
        if undo_text := self.document.undo_stack.undoText():
            self.document.status_message_posted.emit(f"Undone: {undo_text}.")
            self.document.undo_stack.undo()

    def redo(self) -> None:
        self.commit_edits()
        if redo_text := self.document.undo_stack.redoText():
            self.document.status_message_posted.emit(f"Done again: {redo_text}.")
            self.document.undo_stack.redo()

    @prioritize_ui_thread()
    def _activate_page(self, page_index: int) -> None:
        self.commit_edits()
        page_id = self.page_ids[page_index]
        if page_id not in self._pages:
            page_class = getattr(import_module(page_id.module_name), page_id.class_name)
            self._pages[page_id] = page_class(self.document)
            self._stack.addWidget(self._pages[page_id])
        for index in range(self.page_list.count()):
            font = self.page_list.font()
            font.setBold(index == page_index)
            self.page_list.item(index).setFont(font)
        self._stack.setCurrentWidget(self._pages[page_id])
        self.page_changed.emit()

    def _pin_displayed_target(self) -> None:
        if self.current_page_id is not PageId.DATA and self.document.tree.current_model:
            self.document.is_target_pinned = True

    def _update_leakage_banner(self) -> None:
        """Warn on every page, since a tree can be exported without opening the data check."""
        tree = self.document.tree
        if tree.evaluation is None and tree.model:
            return  # keeps the banner until the evaluation ends
        name = tree.evaluation.leaking_feature_name if tree.evaluation else None
        if name == self._leaking_feature_name:
            return
        self._leaking_feature_name = name
        if name:
            button = "Leave it out", partial(self._exclude_column, name)
            self.leakage_banner.set_message(describe_target_leakage(name), button)
        else:
            self.leakage_banner.set_message("")

    def _exclude_column(self, name: str) -> None:
        project = self.document.project
        if project and name in project.table.names:
            table = set_included(project.table, [project.table.names.index(name)], False)
            self.document.edit_table(f"leave out {name}", table)

    def _show_import_notes(self, file_controller: FileController) -> None:
        project = self.document.project
        if project is None or self.document.source_path is None:
            return
        notes = list(map(str, project.table.notes))
        visible_count = _count_visible_notes(notes)
        buttons: list[ButtonSpec] = []
        if hidden_count := len(notes) - visible_count:
            show_all = partial(dialogs.show_long_message, self, "On reading", "\n\n".join(notes))
            buttons.append((format_count(hidden_count, "more note"), show_all))
        if self.document.read_options:
            buttons.append(("Change…", file_controller.reimport_file))
        self.notes_banner.set_message(" ".join(notes[:visible_count]), *buttons)


def _create_page_list(page_ids: tuple[PageId, ...]) -> QListWidget:
    page_list = QListWidget()
    page_list.setProperty("role", "pages")
    page_list.setAccessibleName("Pages")
    page_list.addItems([PAGE_TITLES[page_id] for page_id in page_ids])
    metrics = page_list.fontMetrics()
    for index in range(page_list.count()):
        page_list.item(index).setSizeHint(QSize(0, metrics.height() + 28))
    page_list.setFixedWidth(max(map(metrics.horizontalAdvance, PAGE_TITLES.values())) + 60)
    page_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return page_list


def _count_visible_notes(notes: list[str]) -> int:
    """Return how many leading notes fit `MAX_BANNER_LENGTH`; the first is always visible."""
    count = min(len(notes), 1)
    while count < len(notes) and len(" ".join(notes[: count + 1])) < MAX_BANNER_LENGTH:
        count += 1
    return count
