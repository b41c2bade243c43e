"""The table that compares the training methods on the same validation rows, and a forest."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLabel, QPushButton

from id3desk.evaluation.result import (
    EvaluationResult,
    MethodResult,
    build_method_settings,
    evaluate_method,
    list_applicable_methods,
)
from id3desk.evaluation.scores import (
    ForestResult,
    describe_forest,
    evaluate_forest,
    format_score_with_margin,
    get_score_title,
)
from id3desk.training.ensemble.forest import TREE_COUNT
from id3desk.tree.settings import METHOD_TITLES, MethodName
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import (
    create_button,
    create_grid,
    create_hbox,
    create_label,
    create_vbox,
)

PENDING_TEXT = "…"


class MethodRow(NamedTuple):
    title_label: QLabel
    score_label: QLabel
    leaf_count_label: QLabel
    use_button: QPushButton


class MethodComparisonPanel(QFrame):
    """Computes one row per task, so that each appears when it is finished."""

    forest_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._comparison_key: object = None  # the data and settings behind the results
        self._evaluation: EvaluationResult | None = None
        self._method_results: dict[MethodName, MethodResult] = {}
        self.forest: ForestResult | None = None
        self._is_forest_pending = True
        self.score_heading = create_label(role="muted")
        headings = (
            create_label("Method", "muted"),
            self.score_heading,
            create_label("Leaves", "muted"),
        )
        self.method_rows: dict[MethodName, MethodRow] = {}
        for method, title in METHOD_TITLES.items():
            use_button = create_button("Use", partial(self._select_method, method), "link")
            use_button.setAccessibleName(f"Use {title}")
            labels = create_label(title), create_label(), create_label()
            self.method_rows[method] = MethodRow(*labels, use_button)
        self.forest_score_label = create_label()
        forest_row = create_label(f"Forest of {TREE_COUNT} trees"), self.forest_score_label
        self.forest_score_label.setMinimumHeight(use_button.sizeHint().height())
        grid = create_grid(14, 4)
        for row_index, row in enumerate([headings, *self.method_rows.values(), forest_row]):
            for column_index, widget in enumerate(row):
                grid.addWidget(widget, row_index, column_index)
        self.forest_label = create_label(word_wrap=True)
        note_label = create_label(
            "The methods are tried on the same held-out rows. A forest is too large to read; it "
            "shows how much more the columns can tell.",
            "muted",
            word_wrap=True,
        )
        self._compare_button = create_button("Compare them", self._start_next_task, "link")
        self._compare_button.hide()
        note_layout = create_hbox(note_label, self._compare_button)
        note_layout.setStretch(0, 1)
        self.setLayout(create_vbox(grid, self.forest_label, note_layout))

    def set_evaluation(self, evaluation: EvaluationResult) -> None:
        """Compute the rows that are not yet known for the same data and shared settings."""
        settings, project = evaluation.model.settings, self._document.tree.trained_project
        assert project
        self._evaluation = evaluation
        # A fixed method makes the key independent of the current method.
        shared_settings = build_method_settings("id3", settings)
        key = project.table.columns, project.target_name, project.row_filter, shared_settings
        if key != self._comparison_key:
            self.pause_comparison()
            self._comparison_key, self._method_results = key, {}
            self.forest, self._is_forest_pending = None, True
        if settings.method and build_method_settings(settings.method, settings) == settings:
            self._method_results[settings.method] = evaluate_method(evaluation, settings.method)
        self._update_rows()
        if not self._document.task_runner.is_running(self):
            self._start_next_task()

    def pause_comparison(self) -> None:
        """Discard the running task. `set_evaluation` resumes with the unfinished rows."""
        self._document.task_runner.discard_task(self)

    def _start_next_task(self) -> None:
        evaluation = self._evaluation
        assert evaluation
        self._compare_button.hide()
        methods = list_applicable_methods(evaluation.model)
        pending_methods = [method for method in methods if method not in self._method_results]
        function: Any
        if self._is_forest_pending:
            function = partial(evaluate_forest, evaluation.training_result)
        elif pending_methods:
            function = partial(evaluate_method, evaluation, pending_methods[0])
        else:
            return
        self._document.task_runner.start_task(
            self,
            "Comparing the methods",
            function,
            on_success=self._add_result,
            on_cancel=self._compare_button.show,
        )

    def _add_result(self, result: MethodResult | ForestResult | None) -> None:
        if isinstance(result, MethodResult):
            self._method_results[result.method] = result
        else:
            self.forest, self._is_forest_pending = result, False
            self.forest_changed.emit()
        self._update_rows()
        self._start_next_task()

    def _update_rows(self) -> None:
        evaluation, forest = self._evaluation, self.forest
        assert evaluation and evaluation.accuracy and evaluation.score
        model = evaluation.model
        self.score_heading.setText(get_score_title(model))
        for method, row in self.method_rows.items():
            for widget in row:
                widget.setVisible(method in list_applicable_methods(model))
            is_current = build_method_settings(method, model.settings) == model.settings
            row.use_button.setText("In use" if is_current else "Use")
            row.use_button.setEnabled(not is_current)
            result = self._method_results.get(method)
            score_text = format_score_with_margin(model, result.score) if result else PENDING_TEXT
            row.score_label.setText(score_text)
            row.leaf_count_label.setText(f"{result.leaf_count:,}" if result else PENDING_TEXT)
        forest_text = format_score_with_margin(model, forest.score if forest else None)
        self.forest_score_label.setText(PENDING_TEXT if self._is_forest_pending else forest_text)
        self.forest_label.setText(
            describe_forest(model, evaluation.score, forest) if forest else ""
        )

    def _select_method(self, method: MethodName) -> None:
        if project := self._document.project:
            project = replace(project, settings=build_method_settings(method, project.settings))
            self._document.edit_project(f"use {METHOD_TITLES[method]}", project)
