"""Find and replace within the visible rows."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit

from id3desk.common.arrays import IntArray
from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback
from id3desk.table.core.table import Table
from id3desk.table.editing.search import SearchQuery, find_cells, find_next_match, replace_matches
from id3desk.ui.pages.data.edit_controller import EditController
from id3desk.ui.tasks.runner import TaskKey
from id3desk.ui.tasks.scheduling import is_small_table, run_or_start_task
from id3desk.ui.widgets.basic import STRETCH, create_button, create_hbox, create_label, create_vbox

type Matches = dict[int, IntArray]  # column index -> matching row indices


class FindBar(QFrame):
    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self.setProperty("role", "toolbar")
        self._controller, self._editor = controller, controller.editor
        self._cached_search: tuple[SearchQuery, Matches] | None = None
        self.search_edit, self.replacement_edit = QLineEdit(), QLineEdit()
        for line_edit, name in (self.search_edit, "Find"), (self.replacement_edit, "Replace with"):
            line_edit.setAccessibleName(name)
            line_edit.setPlaceholderText(name)
            line_edit.setFixedWidth(220)
        self.whole_cell_box, self.match_case_box = QCheckBox("Whole cell"), QCheckBox("Match case")
        self.current_column_box = QCheckBox("Only the current column")
        self.partial_replace_box = QCheckBox("Also replace inside cells")
        self.whole_cell_box.toggled.connect(self.partial_replace_box.setDisabled)
        self.result_label = create_label(role="muted")
        self.replace_button = create_button("Replace", self.replace_current)
        self.replace_all_button = create_button("Replace all", self.replace_all)
        navigation_buttons = (
            create_button("Previous", lambda: self.find_next(is_backward=True)),
            create_button("Next", self.find_next),
        )
        close_button = create_button("Close", self.close_bar, "link")
        option_boxes = self.whole_cell_box, self.match_case_box, self.current_column_box
        find_layout = create_hbox(
            self.search_edit, *navigation_buttons, 8, *option_boxes, STRETCH, close_button
        )
        replace_controls = self.replacement_edit, self.replace_button, self.replace_all_button
        replace_layout = create_hbox(
            *replace_controls, 8, self.partial_replace_box, 8, self.result_label, STRETCH
        )
        self.setLayout(create_vbox(find_layout, replace_layout, margins=(12, 6, 12, 6), spacing=6))
        self.setTabOrder(self.search_edit, self.replacement_edit)
        self.search_edit.textEdited.connect(self.result_label.clear)
        controller.view_changed.connect(self._invalidate_matches)
        self.hide()

    def show_and_focus(self) -> None:
        self.show()
        self.search_edit.setFocus()
        self.search_edit.selectAll()

    def close_bar(self) -> None:
        self._editor.setFocus()
        self.hide()

    def find_next(self, is_backward: bool = False) -> None:
        if not self.search_edit.text():
            self.show_and_focus()
        self._request_matches(lambda _, matches: self._select_next_match(matches, is_backward))

    def replace_current(self) -> None:
        """Replace the current cell if it matches, then select the next match."""

        def select_next_match() -> None:
            self._request_matches(
                lambda _, matches: self._select_next_match(matches, False), is_replacing=True
            )

        def replace_if_matching(search: SearchQuery, matches: Matches) -> None:
            view_row, column_index = self._editor.current_cell
            row_index = self._editor.table_model.map_to_table_row(view_row)
            if column_index in matches and row_index in matches[column_index]:
                self._replace_matches(
                    search, {column_index: np.array([row_index])}, select_next_match
                )
            else:
                self._select_next_match(matches, False)

        self._request_matches(replace_if_matching, is_replacing=True)

    def replace_all(self) -> None:
        def replace_matches(search: SearchQuery, matches: Matches) -> None:
            message = f"Replaced in {format_count(sum(map(len, matches.values())), 'cell')}."
            self._replace_matches(search, matches, lambda: self.result_label.setText(message))

        self._request_matches(replace_matches, is_replacing=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close_bar()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.replacement_edit.hasFocus():
            self.replace_current()
        else:
            self.find_next(is_backward=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def _invalidate_matches(self) -> None:
        self._cached_search = None
        self._controller.document.task_runner.discard_task(TaskKey.FIND_CELL)

    def _request_matches(
        self, on_matches: Callable[[SearchQuery, Matches], object], is_replacing: bool = False
    ) -> None:
        """Call `on_matches` with the search and its matches, if any. Results are cached."""
        if not self.search_edit.text() or not self._editor.commit_edit():
            return
        table, filtered_rows = self._controller.table, self._editor.table_model.filtered_rows
        current_name = table.names[min(self._editor.current_cell[1], len(table.columns) - 1)]
        column_name = current_name if self.current_column_box.isChecked() else None
        # Replacing -99 inside cells would turn -99.0 into .0, so that has to be requested.
        is_restricted = is_replacing and not self.partial_replace_box.isChecked()
        is_whole_cell = self.whole_cell_box.isChecked() or is_restricted
        search = SearchQuery(
            self.search_edit.text(), is_whole_cell, self.match_case_box.isChecked(), column_name
        )
        no_match_message = "No whole cell matches." if is_whole_cell else "Not found."

        def find_matches(progress: ProgressCallback) -> Matches:
            return find_cells(table, search, filtered_rows, progress)

        def report_matches(matches: Matches) -> None:
            self._cached_search = search, matches
            match_count = sum(map(len, matches.values()))
            self.result_label.setText(
                f"Found in {format_count(match_count, 'cell')}."
                if match_count
                else no_match_message
            )
            if matches and table is self._controller.table:
                on_matches(search, matches)

        if self._cached_search and self._cached_search[0] == search:
            report_matches(self._cached_search[1])
        else:
            run_or_start_task(
                self._controller.document.task_runner,
                TaskKey.FIND_CELL,
                "Searching",
                find_matches,
                on_success=report_matches,
                is_synchronous=is_small_table(table),
            )

    def _select_next_match(self, matches: Matches, is_backward: bool) -> None:
        table_model, (view_row, column_index) = self._editor.table_model, self._editor.current_cell
        row_index, column_index = find_next_match(
            matches, table_model.map_to_table_row(view_row), column_index, is_backward
        )
        self._editor.set_current_cell(table_model.map_to_view_row(row_index), column_index)

    def _replace_matches(
        self, search: SearchQuery, matches: Matches, on_finished: Callable[[], object]
    ) -> None:
        replacement = self.replacement_edit.text()

        def replace_in_table(table: Table, progress: ProgressCallback) -> Table:
            return replace_matches(table, matches, search, replacement, progress)

        self._controller.apply_edit("replace", replace_in_table, on_finished=on_finished)
