"""Batch prediction for a file or for pasted text, run in a background task."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QStackedWidget, QWidget

from id3desk.common.errors import InputError
from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback
from id3desk.prediction.batch import BatchPrediction, find_missing_columns, predict_table
from id3desk.table.core.table import Table
from id3desk.table.io.raw.read_options import NO_HEADER, ReadOptions
from id3desk.table.io.reading import read_file, read_text
from id3desk.tree.model import TreeModel
from id3desk.ui.controllers.files import TABLE_FILE_TYPES
from id3desk.ui.controllers.result_tables import move_predictions_first, save_result_table
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.dialogs.column_mapping import NO_HEADER_RESULT, ColumnMappingDialog
from id3desk.ui.dialogs.import_options import ask_read_options
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    create_button,
    create_hbox,
    create_label,
    create_separator,
    create_vbox,
    set_accessible_name,
)
from id3desk.ui.widgets.rows_view import RowsView

MAX_DISPLAYED_WARNINGS = 4


@dataclass(frozen=True, eq=False)
class BatchInput:
    """A table to predict for. `column_mapping` maps a feature name to a column name or None."""

    source: Path | str  # a file path, or pasted text
    options: ReadOptions
    table: Table
    column_mapping: dict[str, str | None] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.source.name if isinstance(self.source, Path) else "Pasted cases"


class BatchView(QStackedWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._batch: BatchInput | None = None
        self._model: TreeModel | None = None
        self.result: BatchPrediction | None = None
        self.empty_state = EmptyState()
        self._show_instructions()
        self._title_label = ElidedLabel(role="title")
        self.save_button = create_button("Save results…", self.save_results, "primary")
        self._reread_button = create_button("Read another way…", self._change_read_options, "link")
        source_buttons = (
            create_button("Another file…", self.choose_file),
            create_button("Paste cases", self.paste_cases),
        )
        self.summary_label = create_label(word_wrap=True)
        self.warning_label = create_label(role="warning", word_wrap=True)
        self._notes_button = create_button("", self._show_all_notes, "link")
        self.flagged_box = QCheckBox()
        self.flagged_box.toggled.connect(self._apply_row_filters)
        self.prediction_box = set_accessible_name(QComboBox(), "Show the rows with this answer")
        self.prediction_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.prediction_box.setMaximumWidth(260)
        self.prediction_box.activated.connect(self._apply_row_filters)
        self.view = RowsView("Classified cases")
        header_layout = create_vbox(
            create_hbox(self._title_label, *source_buttons, self.save_button),
            self.summary_label,
            self.warning_label,
            create_hbox(
                self.prediction_box,
                self.flagged_box,
                STRETCH,
                self._notes_button,
                self._reread_button,
            ),
            margins=(16, 12, 16, 6),
            spacing=6,
        )
        self._results_page = QWidget()
        self._results_page.setLayout(
            create_vbox(header_layout, create_separator(), self.view, spacing=0)
        )
        self.addWidget(self.empty_state)
        self.addWidget(self._results_page)

    def set_model(self, model: TreeModel) -> None:
        """Set the model, and recompute the predictions if its tree has changed."""
        previous_model, self._model = self._model, model
        if self._batch and (previous_model is None or previous_model.tree is not model.tree):
            self._predict_batch(self._batch, can_prompt=False)
        self.save_button.setEnabled(self.can_save)

    @property
    def can_save(self) -> bool:
        """Whether there is a result, and it was computed with the current tree."""
        model = self._document.tree.current_model
        return bool(self.result and model and self._model and model.tree is self._model.tree)

    def choose_file(self) -> None:
        if path := dialogs.ask_open_path(self, "Classify a file", TABLE_FILE_TYPES):
            self.read_cases(path, ReadOptions())

    def paste_cases(self) -> None:
        if (text := QGuiApplication.clipboard().text()).strip():
            self.read_cases(text, ReadOptions())
        else:
            dialogs.show_message(
                self, "There is nothing to paste. Copy the cases with their column names."
            )

    def read_cases(self, source: Path | str, options: ReadOptions) -> None:
        """Read a file (`Path`) or pasted text (`str`) in the background, then predict."""

        def read_batch(progress: ProgressCallback) -> BatchInput:
            if isinstance(source, Path):
                table = read_file(source, options, progress).table
            else:
                table = read_text(source, progress=progress, **asdict(options))
            return BatchInput(source, options, table)

        def report_error(error: InputError) -> None:
            if isinstance(source, Path):
                self._ask_read_options(source, options, str(error))
            else:
                dialogs.show_message(self, str(error))

        self._document.task_runner.start_task(
            self.read_cases,
            "Reading the cases",
            read_batch,
            on_success=self._predict_batch,
            on_error=report_error,
        )

    def save_results(self) -> None:
        """Save the rows that pass the filters."""
        if self.can_save and self.result and self._batch:
            stem, table = f"{Path(self._batch.name).stem} classified", self.result.table
            save_result_table(
                self, self._document, table, stem, row_indices=self.view.rows_model.row_indices
            )

    def _show_instructions(self) -> None:
        self.empty_state.set_message(
            "Classify many cases at once",
            "Choose a file of cases, or paste them with their column names. The columns may be in "
            "any order, and others, such as an ID, are kept as they are.",
            ("Choose a file…", self.choose_file),
            ("Paste cases", self.paste_cases),
        )

    def _predict_batch(self, batch: BatchInput, can_prompt: bool = True) -> None:
        model, task_runner = self._model, self._document.task_runner
        assert model
        task_runner.discard_task(self)
        self._batch, self.result = batch, None
        self.setCurrentWidget(self.empty_state)
        if missing_names := [
            name
            for name in find_missing_columns(model, batch.table)
            if name not in batch.column_mapping
        ]:
            self._show_retry_options(
                f"It lacks {format_count(len(missing_names), 'column')} that the tree asks about."
            )
            if can_prompt:
                self._ask_column_mapping(batch, missing_names)
            return
        self.empty_state.set_message(f"Classifying {format_count(len(batch.table), 'row')}…", "")
        task_runner.start_task(
            self,
            "Classifying the cases",
            lambda progress: predict_table(model, batch.table, progress, batch.column_mapping),
            on_success=self._show_result,
            on_cancel=lambda: self._show_retry_options("Classifying was cancelled."),
        )

    def _show_retry_options(self, reason: str) -> None:
        batch = self._batch
        assert batch
        retry_actions = [("Classify it", lambda: self._predict_batch(batch))]
        if isinstance(batch.source, Path):
            retry_actions.append(("Read another way…", self._change_read_options))
        source_actions = ("Another file…", self.choose_file), ("Paste cases", self.paste_cases)
        self.empty_state.set_message(
            f"Not classified: {batch.name}", reason, *retry_actions, *source_actions
        )

    def _ask_column_mapping(self, batch: BatchInput, missing_names: list[str]) -> None:
        has_header = batch.options.header_row != NO_HEADER
        with dialogs.manage_dialog(
            ColumnMappingDialog(self, missing_names, batch.table, has_header)
        ) as dialog:
            dialog_result = dialog.exec()
            if dialog_result == NO_HEADER_RESULT:
                self.read_cases(batch.source, replace(batch.options, header_row=NO_HEADER))
            elif dialog_result == QDialog.DialogCode.Accepted:
                self._predict_batch(
                    replace(batch, column_mapping={**batch.column_mapping, **dialog.column_mapping})
                )

    def _change_read_options(self) -> None:
        if self._batch and isinstance(self._batch.source, Path):
            self._ask_read_options(self._batch.source, self._batch.options)

    def _ask_read_options(self, path: Path, options: ReadOptions, error_message: str = "") -> None:

        if new_options := ask_read_options(self, path, options, error_message):
            self.read_cases(path, new_options)

    def _show_result(self, result: BatchPrediction) -> None:
        assert self._batch
        self.result = result
        self._title_label.setText(self._batch.name)
        self.summary_label.setText(" ".join(result.total_lines))
        self.warning_label.setText("\n".join(result.warning_lines[:MAX_DISPLAYED_WARNINGS]))
        self.warning_label.setVisible(bool(result.warning_lines))
        hidden_note_count = len(result.warning_lines[MAX_DISPLAYED_WARNINGS:]) + len(
            self._batch.table.notes
        )
        self._notes_button.setText(
            format_count(hidden_note_count, "more note" if result.warning_lines else "note")
        )
        self._notes_button.setVisible(hidden_note_count > 0)
        self._reread_button.setVisible(isinstance(self._batch.source, Path))
        self.flagged_box.setText(
            f"Only the rows with a doubtful value ({len(result.flagged_row_indices):,})"
        )
        self.prediction_box.clear()
        self.prediction_box.addItems(["Any answer", *(self._model.classes if self._model else ())])
        self.prediction_box.setVisible(self.prediction_box.count() > 1)  # regression has no classes
        self.flagged_box.setChecked(False)
        self.flagged_box.setEnabled(len(result.flagged_row_indices) > 0)
        self._apply_row_filters()
        self.save_button.setEnabled(self.can_save)
        self.setCurrentWidget(self._results_page)
        if self.isVisible():
            self.save_button.setFocus()

    def _apply_row_filters(self) -> None:
        if self.result and self._batch:
            table = move_predictions_first(self.result.table, len(self._batch.table.columns))
            row_indices = (
                self.result.flagged_row_indices
                if self.flagged_box.isChecked()
                else np.arange(len(table))
            )
            if (class_index := self.prediction_box.currentIndex() - 1) >= 0:
                row_indices = row_indices[table.columns[0].codes[row_indices] == class_index]
            self.view.set_rows(table, row_indices)
            subject = (
                "results"
                if len(row_indices) == len(table)
                else format_count(len(row_indices), "row")
            )
            self.save_button.setText(f"Save {subject}…")

    def _show_all_notes(self) -> None:
        if self.result and self._batch:
            notes = *self.result.warning_lines, *self._batch.table.notes
            dialogs.show_long_message(self, "Notes on these cases", "\n\n".join(notes))
