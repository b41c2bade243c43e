"""The base class of the workspace's pages."""

from itertools import pairwise

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from id3desk.ui.state.document import Document
from id3desk.ui.state.page_id import PageId
from id3desk.ui.widgets.basic import EmptyState
from id3desk.ui.widgets.commands import Command


class Page(QWidget):
    """Constructed when first shown.

    A subclass connects the document's signals to `invalidate_view` and implements `refresh`.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._needs_refresh = True

    def create_commands(self) -> list[Command]:
        """Return the menu entries and shortcuts that exist while this is the current page."""
        return []

    def refresh(self) -> None:
        """Update the widgets from the current state of the document."""

    def commit_edits(self) -> None:
        """Pass the text of any open editor to the document, before it is saved or closed."""

    def invalidate_view(self) -> None:
        """Refresh now if the page is visible, and otherwise when it is next shown."""
        self._needs_refresh = not self.isVisible()
        if not self._needs_refresh:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._needs_refresh:
            self._needs_refresh = False
            self.refresh()

    def set_tab_order(self, *widgets: QWidget) -> None:
        for first, second in pairwise(widgets):
            QWidget.setTabOrder(first, second)

    def show_missing_tree_reason(self, empty_state: EmptyState) -> None:
        document, tree = self.document, self.document.tree
        if tree.error_message:
            action = "Go to the Data page", lambda: document.page_requested.emit(PageId.DATA)
            empty_state.set_message("No tree yet", tree.error_message, action)
        elif tree.is_cancelled:
            action = "Grow the tree", tree.resume
            empty_state.set_message("No tree yet", "Growing was cancelled.", action)
        else:
            empty_state.set_message("Growing the tree…", "It will appear here in a moment.")
