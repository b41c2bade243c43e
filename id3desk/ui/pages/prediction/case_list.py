"""The list of cases entered in the form. It is stored in the project, if there is one."""

from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs
from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QWidget

from id3desk.prediction.row_prediction import RowPrediction, format_cell_text
from id3desk.project.project import SavedCase
from id3desk.table.core.column import Column
from id3desk.table.editing.cells import write_cells
from id3desk.ui.controllers.result_tables import move_predictions_first
from id3desk.ui.controllers.saved_cases import build_cases_table, collect_input_names, save_cases
from id3desk.ui.dialogs.standard import manage_dialog
from id3desk.ui.pages.prediction.true_value_dialog import TrueValueDialog
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import STRETCH, create_button, create_hbox, create_label, create_vbox
from id3desk.ui.widgets.commands import Command, populate_menu
from id3desk.ui.widgets.rows_view import RowsView


class CaseList(QWidget):
    changed = Signal()
    edit_requested = Signal(object)  # the `SavedCase` to load into the form

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._displayed_cases: tuple[SavedCase, ...] = ()
        self.view = RowsView("Cases classified")
        self.view.activated.connect(self._request_edit)
        self._empty_label = create_label(
            "Cases that you add to the list appear here.", "muted", word_wrap=True
        )
        self.save_button = create_button("Save list…", self.save_list, "link")
        self.remove_button = create_button("Remove", self.remove_selected_case, "link")
        self.add_to_table_button = create_button("", self._ask_true_value, "link")
        self.add_to_table_button.setToolTip(
            "Once a case’s true answer is known, the tree can learn from it."
        )
        self._class_menu = QMenu(self.add_to_table_button)
        self._class_menu.aboutToShow.connect(self._populate_class_menu)
        buttons = create_hbox(
            self.save_button, self.remove_button, self.add_to_table_button, STRETCH, margins=4
        )
        self._list_container = QWidget()
        self._list_container.setLayout(create_vbox(self.view, buttons, spacing=0))
        self._empty_label.setContentsMargins(16, 0, 16, 0)
        self.setLayout(create_vbox(self._empty_label, self._list_container))
        self.add_to_table_button.setVisible(document.project is not None)
        self.view.selectionModel().selectionChanged.connect(self._update_buttons)

    @property
    def cases(self) -> tuple[SavedCase, ...]:
        return self._document.cases

    @property
    def selected_index(self) -> int | None:
        selected_rows = self.view.selectionModel().selectedRows()
        return selected_rows[0].row() if selected_rows else None

    def refresh(self) -> None:
        cases, selected_index = self.cases, self.selected_index
        if cases is not self._displayed_cases:
            if selected_index is None or len(cases) > len(self._displayed_cases):
                selected_index = len(cases) - 1
            self._displayed_cases = cases
            table = build_cases_table(cases)
            self.view.set_rows(
                move_predictions_first(
                    table, len(collect_input_names(cases)), any(case.true_class for case in cases)
                )
            )
            self.view.selectRow(min(selected_index, len(cases) - 1))
            # Deferred until the layout has given the view its new height.
            QTimer.singleShot(0, self, self._scroll_to_selection)
        self._empty_label.setVisible(not cases)
        self._list_container.setVisible(bool(cases))
        self._update_buttons()
        self.changed.emit()

    def add_case(
        self,
        row_prediction: RowPrediction,
        values: dict[str, str],
        replaced_case: SavedCase | None = None,
    ) -> None:
        """Append a case with the input `values`, or substitute it for `replaced_case`."""
        note = " ".join(row_prediction.format_warnings())
        case = SavedCase(
            values=values,
            prediction=row_prediction.prediction_cell,
            probability=row_prediction.probability,
            interval=row_prediction.interval_cells,
            rule=row_prediction.rule_text,
            note=note,
        )
        cases = self.cases
        case_index = next(
            (index for index, listed_case in enumerate(cases) if listed_case is replaced_case),
            len(cases),
        )
        if case_index < len(cases):
            undo_text = "correct a case"
            message = f"Case {case_index + 1:,} corrected: {case.prediction}."
        else:
            undo_text = "add a case"
            message = f"Case {case_index + 1:,} added to the list: {case.prediction}."
        self._document.edit_cases(undo_text, (*cases[:case_index], case, *cases[case_index + 1 :]))
        self._document.status_message_posted.emit(f"{message} {note}".rstrip())

    def remove_selected_case(self) -> None:
        if (case_index := self.selected_index) is not None:
            self._document.edit_cases(
                "remove a case", self.cases[:case_index] + self.cases[case_index + 1 :]
            )

    def save_list(self) -> None:
        save_cases(self, self._document)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self.remove_selected_case()
        else:
            super().keyPressEvent(event)

    def _scroll_to_selection(self) -> None:
        self.view.scrollTo(self.view.rows_model.index(self.selected_index or 0, 0))

    def _update_buttons(self) -> None:
        case_index, model = self.selected_index, self._document.tree.model
        if model and model.is_regression:
            self.add_to_table_button.setText("Add to table…")
            self.add_to_table_button.setMenu(None)  # type: ignore[arg-type]
        else:
            self.add_to_table_button.setText("Add to table as ▾")
            self.add_to_table_button.setMenu(self._class_menu)
        self.remove_button.setEnabled(case_index is not None)
        self.add_to_table_button.setEnabled(
            case_index is not None and not self._displayed_cases[case_index].true_class
        )

    def _request_edit(self, index: QModelIndex) -> None:
        self.edit_requested.emit(self.cases[index.row()])

    def _populate_class_menu(self) -> None:
        self._class_menu.clear()
        model = self._document.tree.model
        class_labels = model.classes if model else ()
        commands = [
            Command(f"prediction.add_as_class_{index}", label, partial(self._add_to_table, label))
            for index, label in enumerate(class_labels)
        ]
        populate_menu(self._class_menu, commands)

    def _ask_true_value(self) -> None:
        model = self._document.tree.model
        if model and model.numeric_target:
            with manage_dialog(TrueValueDialog(self, model.numeric_target)) as dialog:
                if dialog.exec():
                    self._add_to_table(format_cell_text(model.numeric_target, dialog.value))

    def _add_to_table(self, true_class: str) -> None:
        """Append the selected case to the training table, with `true_class` as its target."""
        project, case_index = self._document.project, self.selected_index
        if project is None or project.target_name is None or case_index is None:
            return
        table, cases = project.table, list(project.cases)
        texts = {**cases[case_index].values, project.target_name: true_class}
        cells = {
            column_index: Column.from_cells(name, [texts[name]])
            for column_index, name in enumerate(table.names)
            if name in texts
        }
        cases[case_index] = structs.replace(cases[case_index], true_class=true_class)
        extended_project = project.with_table(write_cells(table, np.array([len(table)]), cells))
        self._document.edit_project(
            "add a case to the table", replace(extended_project, cases=tuple(cases))
        )
        self._document.status_message_posted.emit(
            f"Case {case_index + 1:,} is now row {len(table) + 1:,} of the table."
        )
