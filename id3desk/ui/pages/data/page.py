"""The Data page: table editor, toolbar, find bar and data check panel."""

import sys
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter

from id3desk.table.io.writing import write_table
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.pages.base import Page
from id3desk.ui.pages.data.cell_commands import CellCommands
from id3desk.ui.pages.data.check_panel import CheckPanel
from id3desk.ui.pages.data.column_commands import ColumnCommands
from id3desk.ui.pages.data.edit_controller import EditController
from id3desk.ui.pages.data.filter_box import FilterBox
from id3desk.ui.pages.data.find_bar import FindBar
from id3desk.ui.state.document import Document
from id3desk.ui.state.empty_table import is_initial_table
from id3desk.ui.widgets.basic import Banner, create_button, create_frame, create_hbox, create_vbox
from id3desk.ui.widgets.commands import Command, MenuId, populate_menu

_SAVE_FILE_TYPES = {"CSV": [".csv"], "Excel workbook": [".xlsx"]}
_EMPTY_TABLE_HINT = (
    "Type the column names with Tab between them, the answer to predict last, and press Enter. "
    "Then type each row in the same way. Or paste a table from a spreadsheet."
)


class DataPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.controller = EditController(document, self)
        self.editor = self.controller.editor
        self.filter_box, self.find_bar = FilterBox(self.controller), FindBar(self.controller)
        self.check_panel = CheckPanel(self.controller)
        self.hint_banner, self.error_banner = Banner(), Banner("warning")
        self._cell_commands = CellCommands(self.controller)
        self._column_commands = ColumnCommands(self.controller)
        self.check_button = create_button("Data check", self._toggle_check_panel, "link")
        self.check_button.setCheckable(True)
        self.check_button.setChecked(True)
        toolbar_layout = create_hbox(
            self.filter_box,
            create_button("Find", self.find_bar.show_and_focus, "flat"),
            self._create_menu_button("Rows", self._cell_commands.create_row_commands()),
            self._create_menu_button("Column", self._column_commands.create_structure_commands()),
            self._create_menu_button("Kind", self._column_commands.create_type_commands()),
            self._create_menu_button("Role", self._column_commands.create_role_commands()),
            self.check_button,
            margins=(12, 6, 12, 6),
            spacing=2,
        )
        toolbar_layout.setStretch(0, 1)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(self.editor)
        splitter.addWidget(self.check_panel)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([700, 300])
        layout = create_vbox(
            create_frame(toolbar_layout, "toolbar"), self.find_bar, splitter, spacing=0
        )
        layout.setStretch(2, 1)
        # The banners are below the editor, so that showing one does not move the cells.
        for banner in self.error_banner, self.hint_banner:
            layout.addWidget(banner)
        self.setLayout(layout)
        self.setFocusProxy(self.editor)
        self._connect_signals()

    def create_commands(self) -> list[Command]:
        cell_commands = self._cell_commands
        column_commands = self._column_commands
        find_bar = self.find_bar
        return self._wrap_with_commit(
            Command("data.save_table", "Save table as…", self.save_table, menu=MenuId.FILE),
            *cell_commands.create_cell_commands(),
            Command(
                "data.show_find_bar",
                "Find and replace",
                find_bar.show_and_focus,
                # On macOS, Qt maps Ctrl to Command, and Command+H hides the application.
                shortcut="Ctrl+F; Ctrl+Alt+F" if sys.platform == "darwin" else "Ctrl+F; Ctrl+H",
                menu=MenuId.EDIT,
                starts_group=True,
            ),
            Command(
                "data.find_next", "Find next", find_bar.find_next, shortcut="F3", menu=MenuId.EDIT
            ),
            Command(
                "data.find_previous",
                "Find previous",
                partial(find_bar.find_next, True),
                shortcut="Shift+F3",
                menu=MenuId.EDIT,
            ),
            Command(
                "data.focus_filter",
                "Filter rows",
                self.filter_box.focus_query,
                shortcut="Ctrl+Shift+L",
            ),
            *self._create_filter_commands(),
            Command(
                "data.toggle_check_panel",
                "Data check",
                self._toggle_check_panel,
                is_checked=self.check_panel.isVisible,
            ),
            *cell_commands.create_row_commands(),
            *column_commands.create_structure_commands(),
            *column_commands.create_type_commands(),
            *column_commands.create_role_commands(),
        )

    def refresh(self) -> None:
        self.controller.sync_with_document()
        self.check_panel.sync_with_document()
        hint = "" if len(self.controller.table) > 1 else _EMPTY_TABLE_HINT
        if hint != self.hint_banner.message_label.text():
            self.hint_banner.set_message(hint)

    def commit_edits(self) -> None:
        if not self.editor.commit_edit():
            self.editor.cancel_edit()

    def save_table(self) -> None:
        """Save the table as CSV or XLSX. The suggested name differs from the source file's."""
        document, table = self.document, self.controller.table
        stem = f"{document.source_path.stem} (edited)" if document.source_path else document.name
        if path := dialogs.ask_save_path(self, "Save table as", stem, _SAVE_FILE_TYPES):
            success_message = f"Saved the table as “{path.name}”."
            write_file = partial(write_table, table, path, normalize_values=True)
            document.save_file(path, write_file, success_message=success_message)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if is_initial_table(self.controller.table) and not event.spontaneous():
            QTimer.singleShot(0, self, self._edit_first_column_name)

    def _edit_first_column_name(self) -> None:
        if (
            self.isVisible()
            and is_initial_table(self.controller.table)
            and not self.editor.active_edit
        ):
            self.editor.edit_column_name(0)

    def _connect_signals(self) -> None:
        editor = self.editor
        self.document.project_changed.connect(self.invalidate_view)
        self.check_panel.problem_count_changed.connect(self._show_problem_count)
        editor.error_changed.connect(self.error_banner.set_message)
        editor.cell_editor.block_pasted.connect(self._paste_block)
        editor.customContextMenuRequested.connect(self._show_cell_menu)
        editor.row_header.customContextMenuRequested.connect(self._show_row_menu)
        for signal in (
            editor.column_header.customContextMenuRequested,
            editor.column_header.menu_requested,
        ):
            signal.connect(self._show_column_menu)

    def _wrap_with_commit(self, *commands: Command) -> list[Command]:
        """Return copies of `commands` that run only after the active edit is committed."""

        def commit_and_run(command: Command) -> None:
            if self.editor.commit_edit():
                command.callback()

        return [replace(command, callback=partial(commit_and_run, command)) for command in commands]

    def _create_filter_commands(self, starts_group: bool = False) -> list[Command]:
        table_model = self.editor.table_model
        return [
            Command(
                "data.filter_by_cell",
                "Show only rows with this value",
                self.filter_box.filter_by_current_cell,
                starts_group=starts_group,
            ),
            Command(
                "data.clear_filter",
                "Show all rows",
                self.filter_box.clear_filter,
                is_enabled=lambda: table_model.filtered_rows is not None,
            ),
        ]

    def _create_menu(self, commands: list[Command]) -> QMenu:
        menu = QMenu(self)
        for action in populate_menu(menu, self._wrap_with_commit(*commands)):
            # The menu bar registers the same shortcuts, which would otherwise be ambiguous.
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return menu

    def _create_menu_button(self, title: str, commands: list[Command]) -> QPushButton:
        menu_button = create_button(f"{title} ▾", role="flat")
        menu_button.setAccessibleName(title)
        menu_button.setMenu(self._create_menu(commands))
        return menu_button

    def _show_popup_menu(self, commands: list[Command], position: QPoint) -> None:
        menu = self._create_menu(commands)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(position)

    def _show_cell_menu(self, position: QPoint) -> None:
        commands = [
            *self._cell_commands.create_cell_commands(),
            *self._create_filter_commands(starts_group=True),
            *self._cell_commands.create_row_commands(),
        ]
        self._show_popup_menu(commands, self.editor.viewport().mapToGlobal(position))

    def _show_row_menu(self, position: QPoint) -> None:
        view_row = self.editor.row_header.logicalIndexAt(position)
        if view_row >= 0 and self.editor.commit_edit():
            if not self.editor.is_selected(view_row, None):
                self.editor.selectRow(view_row)
            commands = [
                *self._cell_commands.create_row_commands(),
                *self._cell_commands.create_cell_commands(),
            ]
            self._show_popup_menu(commands, self.editor.row_header.mapToGlobal(position))

    def _show_column_menu(self, position: QPoint) -> None:
        column_index = self.editor.column_header.logicalIndexAt(position)
        column_commands = self._column_commands
        if column_index >= 0 and self.editor.commit_edit():
            if not self.editor.is_selected(None, column_index):
                self.editor.selectColumn(column_index)
            commands = [
                *column_commands.create_structure_commands(),
                *column_commands.create_type_commands(),
                *column_commands.create_role_commands(),
            ]
            self._show_popup_menu(commands, self.editor.column_header.mapToGlobal(position))

    def _paste_block(self) -> None:
        self.editor.cancel_edit()
        self._cell_commands.paste_cells()

    def _toggle_check_panel(self) -> None:
        self.check_panel.setVisible(not self.check_panel.isVisible())
        self.check_button.setChecked(self.check_panel.isVisible())

    def _show_problem_count(self, problem_count: int) -> None:
        self.check_button.setText(
            f"Data check ({problem_count:,})" if problem_count else "Data check"
        )
