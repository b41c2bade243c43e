"""The menu bar: the permanent commands, and those of the current page."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from id3desk.ui.controllers.files import FileController, get_recent_paths
from id3desk.ui.state.page_id import PAGE_TITLES, PageId
from id3desk.ui.state.session import Session
from id3desk.ui.widgets import theme
from id3desk.ui.widgets.basic import escape_mnemonics
from id3desk.ui.widgets.commands import Command, MenuId, populate_menu

if TYPE_CHECKING:
    from id3desk.ui.shell.workspace import Workspace

StandardKey = QKeySequence.StandardKey
MENU_TITLES = {
    MenuId.FILE: "&File",
    MenuId.EDIT: "&Edit",
    MenuId.VIEW: "&View",
    MenuId.PAGE: "",  # replaced by the title of the current page
    MenuId.HELP: "&Help",
}


class MenuController(QObject):
    def __init__(
        self, window: QMainWindow, session: Session, file_controller: FileController
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._file_controller = window, session, file_controller
        self._workspace: Workspace | None = None
        self._page_actions: list[QAction] = []
        # Page commands are inserted before these actions, and appended to the other menus.
        self._insertion_points: dict[MenuId, QAction] = {}
        self._menus = {
            menu_id: window.menuBar().addMenu(title) for menu_id, title in MENU_TITLES.items()
        }
        self._build_file_menu(self._menus[MenuId.FILE])
        self._build_edit_menu(self._menus[MenuId.EDIT])
        self._build_view_menu(self._menus[MenuId.VIEW])
        self._build_help_menu(self._menus[MenuId.HELP])
        self._menus[MenuId.PAGE].menuAction().setVisible(False)

    def set_workspace(self, workspace: Workspace | None) -> None:
        """Replace the page commands with those of the current page of `workspace`."""
        self._workspace = workspace
        for action in self._page_actions:
            if isinstance(parent_menu := action.parent(), QMenu):
                parent_menu.removeAction(action)
            action.deleteLater()
        commands = workspace.current_page.create_commands() if workspace else []
        self._page_actions = []
        for menu_id, menu in self._menus.items():
            menu_commands = [command for command in commands if command.menu is menu_id]
            insertion_point = self._insertion_points.get(menu_id)
            self._page_actions += populate_menu(menu, menu_commands, insertion_point)
        page_menu = self._menus[MenuId.PAGE]
        page_menu.setTitle(f"&{PAGE_TITLES[workspace.current_page_id]}" if workspace else "")
        page_menu.menuAction().setVisible(not page_menu.isEmpty())

    def _build_file_menu(self, menu: QMenu) -> None:
        files = self._file_controller
        open_commands = [
            Command("file.new", "New table", files.create_table, shortcut=StandardKey.New),
            Command(
                "file.new_from_clipboard",
                "New table from the clipboard",
                files.create_table_from_clipboard,
                shortcut="Ctrl+Shift+N",
            ),
            Command("file.open", "Open…", files.show_open_dialog, shortcut=StandardKey.Open),
        ]
        document_commands = [
            Command(
                "file.reimport",
                "Read the file another way…",
                files.reimport_file,
                is_enabled=files.can_reimport,
            ),
            Command(
                "file.refresh",
                "Refresh…",
                self._bind_workspace(lambda workspace: workspace.source_controller.refresh_table()),
                starts_group=True,
                is_enabled=self._has_project,
            ),
            Command(
                "file.refresh_from_other_file",
                "Refresh from another file…",
                self._bind_workspace(
                    lambda workspace: workspace.source_controller.refresh_from_other_file()
                ),
                is_enabled=self._has_project,
            ),
            Command(
                "file.append_rows",
                "Append rows from a file…",
                self._bind_workspace(lambda workspace: workspace.source_controller.append_file()),
                is_enabled=self._has_project,
            ),
            Command(
                "file.save",
                "Save",
                files.save_document,
                shortcut=StandardKey.Save,
                starts_group=True,
                is_enabled=self._can_save,
            ),
            Command(
                "file.save_as",
                "Save project as…",
                files.save_project_as,
                shortcut="Ctrl+Shift+S",
                is_enabled=self._has_project,
            ),
            Command(
                "file.export",
                "Export…",
                self._bind_workspace(lambda workspace: workspace.toolbar.export_button.showMenu()),
                shortcut="Ctrl+E",
                is_enabled=self._has_document,
            ),
        ]
        close_commands = [
            Command(
                "file.close",
                "Close",
                files.close_document,
                shortcut="Ctrl+W",
                is_enabled=self._has_document,
            ),
            Command("file.quit", "Quit", self._window.close, shortcut="Ctrl+Q"),
        ]
        populate_menu(menu, open_commands)
        self._recent_menu = menu.addMenu("Open recent")
        self._recent_menu.aboutToShow.connect(self._populate_recent_menu)
        populate_menu(menu, document_commands)
        self._insertion_points[MenuId.FILE] = menu.addSeparator()
        populate_menu(menu, close_commands)

    def _build_edit_menu(self, menu: QMenu) -> None:
        undo_command = Command(
            "edit.undo",
            "Undo",
            self._bind_workspace(lambda workspace: workspace.undo()),
            shortcut=StandardKey.Undo,
            is_enabled=self._get_undo_text,
        )
        redo_command = Command(
            "edit.redo",
            "Redo",
            self._bind_workspace(lambda workspace: workspace.redo()),
            shortcut="Ctrl+Shift+Z; Ctrl+Y",
            is_enabled=self._get_redo_text,
        )
        (self._undo_action,) = populate_menu(menu, [undo_command])
        (self._redo_action,) = populate_menu(menu, [redo_command])
        filter_command = Command(
            "edit.filter_rows",
            "Use only rows where…",
            self._bind_workspace(lambda workspace: workspace.filter_banner.edit_filter()),
            is_enabled=self._has_project,
        )
        self._insertion_points[MenuId.EDIT] = menu.addSeparator()
        populate_menu(menu, [filter_command])
        menu.aboutToShow.connect(self._update_undo_titles)

    def _build_view_menu(self, menu: QMenu) -> None:
        page_commands = [
            Command(
                f"view.show_{page_id.value}_page",
                title,
                partial(self._show_page, page_id),
                shortcut=f"Ctrl+{page_number}",
                is_enabled=partial(self._has_page, page_id),
            )
            for page_number, (page_id, title) in enumerate(PAGE_TITLES.items(), 1)
        ]
        toolbar_commands = [
            Command(
                "view.select_target",
                "Column to predict",
                self._bind_workspace(lambda workspace: workspace.toolbar.show_target_popup()),
                shortcut="Ctrl+T",
                starts_group=True,
                is_enabled=self._has_project,
            ),
            Command(
                "view.select_method",
                "Method",
                self._bind_workspace(lambda workspace: workspace.toolbar.show_method_popup()),
                # On macOS, Qt maps Ctrl to Command, and Command+M minimizes the window.
                shortcut="Ctrl+Shift+M" if sys.platform == "darwin" else "Ctrl+M",
                is_enabled=self._has_project,
            ),
            Command(
                "view.edit_options",
                "Options…",
                self._bind_workspace(lambda workspace: workspace.toolbar.show_options_dialog()),
                shortcut="Ctrl+,",
                is_enabled=self._has_project,
            ),
        ]
        theme_commands = [
            Command(
                f"view.use_{theme_name}_theme",
                title,
                partial(theme.set_theme_name, theme_name),
                is_checked=partial(_is_selected_theme, theme_name),
            )
            for theme_name, title in theme.THEME_TITLES.items()
        ]
        full_screen_command = Command(
            "view.toggle_full_screen",
            "Full screen",
            self._toggle_full_screen,
            shortcut="F11",
            is_checked=self._window.isFullScreen,
        )
        populate_menu(menu, page_commands + toolbar_commands)
        menu.addSeparator()
        populate_menu(menu.addMenu("Appearance"), theme_commands)
        populate_menu(menu, [full_screen_command])

    def _build_help_menu(self, menu: QMenu) -> None:
        commands = [
            Command("help.show_guide", "Guide", self._show_guide, shortcut="F1"),
            Command("help.show_about", "About ID3 Desk", self._show_about),
        ]
        populate_menu(menu, commands)

    def _bind_workspace(self, function: Callable[[Workspace], object]) -> Callable[[], object]:
        """Return a callback that passes the then current workspace, if any, to `function`."""

        def call_function() -> None:
            if self._workspace:
                self._workspace.commit_edits()
                function(self._workspace)

        return call_function

    def _populate_recent_menu(self) -> None:
        self._recent_menu.clear()
        open_file = self._file_controller.open_file
        commands = [
            Command(f"file.open_recent_{index}", path.name, partial(open_file, path))
            for index, path in enumerate(get_recent_paths())
        ]
        populate_menu(self._recent_menu, commands)

    def _has_document(self) -> bool:
        return self._session.document is not None

    def _has_project(self) -> bool:
        return bool(self._session.document and self._session.document.project)

    def _can_save(self) -> bool:
        document = self._session.document
        return bool(document and (document.project or document.cases))

    def _has_page(self, page_id: PageId) -> bool:
        return bool(self._workspace and page_id in self._workspace.page_ids)

    def _show_page(self, page_id: PageId) -> None:
        if self._workspace:
            self._workspace.show_page(page_id)

    def _get_undo_text(self) -> str:
        return self._session.document.undo_stack.undoText() if self._session.document else ""

    def _get_redo_text(self) -> str:
        return self._session.document.undo_stack.redoText() if self._session.document else ""

    def _update_undo_titles(self) -> None:
        self._undo_action.setText(escape_mnemonics(f"Undo {self._get_undo_text()}"))
        self._redo_action.setText(escape_mnemonics(f"Redo {self._get_redo_text()}"))

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _show_guide(self) -> None:
        from id3desk.ui.dialogs.guide import show_guide  # not needed at start-up

        show_guide(self._window)

    def _show_about(self) -> None:
        from id3desk.ui.dialogs.about import show_about  # not needed at start-up

        show_about(self._window)


def _is_selected_theme(theme_name: str) -> bool:
    return theme.get_theme_name() == theme_name
