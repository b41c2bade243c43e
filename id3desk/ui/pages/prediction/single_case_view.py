"""Prediction for one case: the form, the result, the decision path and the case list."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from id3desk.common.arrays import IntArray
from id3desk.common.progress import ProgressCallback
from id3desk.layout.expansion import ExpansionState
from id3desk.prediction.counterfactuals import Counterfactual, find_counterfactuals
from id3desk.prediction.row_prediction import RowPrediction, RowPredictor
from id3desk.table.core.table import Table
from id3desk.tree.model import TreeModel
from id3desk.ui.pages.prediction.case_list import CaseList
from id3desk.ui.pages.prediction.form import CaseForm
from id3desk.ui.pages.prediction.result_panel import MAX_DISPLAYED_CLASSES, ResultPanel
from id3desk.ui.state.document import Document
from id3desk.ui.tree_view.canvas import TreeCanvas
from id3desk.ui.widgets.basic import create_scroll_area
from id3desk.ui.widgets.rows_view import RowsView
from id3desk.ui.widgets.view_switcher import ViewSwitcher

MAX_FULLY_EXPANDED_NODES = 12


class SingleCaseView(QSplitter):
    def __init__(self, document: Document) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._document = document
        self._predictor: RowPredictor | None = None
        self.row_prediction: RowPrediction | None = None  # None while the form is empty
        self._highlighted_node_index: int | None = None
        self.form, self.result_panel = CaseForm(), ResultPanel()
        self.canvas = TreeCanvas(document.task_runner)
        self.case_list = CaseList(document)
        self.similar_rows_view = RowsView("Training rows like this case")
        self.list_switcher = ViewSwitcher(
            {"Cases": self.case_list, "Rows like it": self.similar_rows_view}
        )
        right_splitter = QSplitter(
            Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1
        )
        right_splitter.addWidget(self.canvas)
        right_splitter.addWidget(self.list_switcher)
        right_splitter.setSizes([360, 250])
        for widget in (
            self.form,
            create_scroll_area(self.result_panel, "The answer"),
            right_splitter,
        ):
            self.addWidget(widget)
        self.setSizes([290, 330, 560])
        self.setStretchFactor(2, 1)
        self.list_switcher.buttons[1].setVisible(document.project is not None)
        self.form.changed.connect(self._update_prediction)
        self.form.submitted.connect(self._add_to_list)
        self.form.status_message_posted.connect(document.status_message_posted)
        self.case_list.edit_requested.connect(self.form.load_case)
        self.case_list.changed.connect(self._update_case_count)

    def set_model(self, model: TreeModel) -> None:
        if self._predictor is None or self._predictor.model.tree is not model.tree:
            self._predictor = RowPredictor(model)
            self.form.set_features(self._predictor.input_features)
            self.canvas.set_model(model)
            self._highlighted_node_index = None
            self._update_prediction()
        self.case_list.refresh()

    def _update_prediction(self) -> None:
        if self._predictor is None:
            return
        texts = self.form.derived_texts
        row_prediction = self._predictor.predict_row(texts)
        self.form.show_prediction(row_prediction)
        self.row_prediction = row_prediction if texts or not self.form.fields else None
        self._highlight_path(
            row_prediction.model, row_prediction.node_index if self.row_prediction else None
        )
        if self.row_prediction:
            self.result_panel.show_prediction(row_prediction)
            self._start_detail_task(row_prediction)
        else:
            self._document.task_runner.discard_task(self)
            self.result_panel.show_instructions()
            self._show_similar_rows(Table(()), np.empty(0, int))

    def _highlight_path(self, model: TreeModel, node_index: int | None) -> None:
        """Highlight the path to `node_index`. A large tree is collapsed except along that path."""
        if node_index == self._highlighted_node_index:
            return
        self._highlighted_node_index = node_index
        if len(model.tree) > MAX_FULLY_EXPANDED_NODES:
            self.canvas.set_model(None)
            expansion_state = (
                None
                if node_index is None
                else ExpansionState.expand_to_depth(model.tree, 0).reveal_node(node_index)
            )
            self.canvas.set_model(model, expansion_state)
        self.canvas.highlight_path(node_index)

    def _start_detail_task(self, row_prediction: RowPrediction) -> None:
        """Find the counterfactuals and the training rows of the predicting node.

        This scans every leaf and every training row, so it runs in a background task.
        """
        training_result = self._document.tree.training_result
        trained_project = self._document.tree.trained_project

        def compute_details(progress: ProgressCallback) -> tuple[list[Counterfactual], IntArray]:
            counterfactuals = find_counterfactuals(row_prediction, MAX_DISPLAYED_CLASSES)
            progress(0.5)
            if training_result is None:
                return counterfactuals, np.empty(0, int)
            return counterfactuals, training_result.get_table_row_indices(row_prediction.node_index)

        def show_details(details: tuple[list[Counterfactual], IntArray]) -> None:
            counterfactuals, row_indices = details
            self.result_panel.show_counterfactuals(counterfactuals)
            table = trained_project.table if trained_project else Table(())
            self._show_similar_rows(table, row_indices)

        self._document.task_runner.start_task(self, "", compute_details, on_success=show_details)

    def _show_similar_rows(self, table: Table, row_indices: IntArray) -> None:
        self.similar_rows_view.set_rows(table, row_indices)
        self.list_switcher.buttons[1].setText(f"Training rows like it ({len(row_indices):,})")

    def _update_case_count(self) -> None:
        self.list_switcher.buttons[0].setText(f"Cases classified ({len(self.case_list.cases):,})")

    def _add_to_list(self) -> None:
        if self.row_prediction is None:
            self._document.status_message_posted.emit("Answer at least one question first.")
        elif self._document.tree.is_stale:
            self._document.status_message_posted.emit(
                "The tree is out of date. Add the case once it has grown."
            )
        else:
            values = self.form.source_texts | self.row_prediction.normalize_inputs(
                self.form.derived_texts
            )
            self.case_list.add_case(self.row_prediction, values, self.form.edited_case)
            self.list_switcher.set_current_view(self.case_list)
            self.form.reset_form()
