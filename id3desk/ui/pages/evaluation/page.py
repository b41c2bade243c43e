"""The evaluation page: the headline, the metrics, and one card per view of the errors."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGraphicsOpacityEffect,
    QScrollArea,
    QStackedLayout,
    QWidget,
)

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback
from id3desk.evaluation.predictions import ClassPredictions, NumericPredictions
from id3desk.evaluation.result import EvaluationResult, evaluate_on_test_set
from id3desk.evaluation.summary import describe_uncertainty
from id3desk.evaluation.tables import MetricRow, build_metric_rows
from id3desk.table.core.table import Table
from id3desk.table.io.reading import read_table
from id3desk.ui.controllers.files import TABLE_FILE_TYPES
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.pages.base import Page
from id3desk.ui.pages.evaluation.class_metrics import ClassMetricsPanel
from id3desk.ui.pages.evaluation.confusion_matrix import ConfusionMatrixPanel
from id3desk.ui.pages.evaluation.importances import ImportancePanel
from id3desk.ui.pages.evaluation.method_comparison import MethodComparisonPanel
from id3desk.ui.pages.evaluation.metrics_panel import MetricsPanel
from id3desk.ui.pages.evaluation.regression_errors import ErrorChartsPanel, MissedRowsPanel
from id3desk.ui.pages.evaluation.size_selector import TreeSizeSelector
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import (
    STRETCH,
    EmptyState,
    clear_layout,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
)
from id3desk.ui.widgets.commands import Command
from id3desk.ui.widgets.evaluation_plots import get_size_plot_title

OUTDATED_OPACITY = 0.35


class _TestSet(NamedTuple):
    file_name: str
    table: Table


class EvaluationPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._test_set: _TestSet | None = None  # if set, it replaces the cross-validation results
        self.headline_label = create_label(role="title", word_wrap=True)
        self.uncertainty_label = create_label(word_wrap=True)
        self._caveats_layout = create_vbox(spacing=4)
        self._open_test_button = create_button("Test on a separate file…", self._open_test_set)
        self._clear_test_button = create_button(
            "Back to this table’s rows", self._clear_test_set, "link"
        )
        self._size_heading = create_label(role="heading")
        self.size_selector = TreeSizeSelector(document)
        self.confusion_panel = ConfusionMatrixPanel()
        self.class_metrics = ClassMetricsPanel(document.task_runner)
        self.method_comparison = MethodComparisonPanel(document)
        self.method_comparison.forest_changed.connect(self._show_importances)
        self.importance_panel = ImportancePanel()
        self.metrics_panel = MetricsPanel()
        self.error_charts = ErrorChartsPanel()
        self.missed_rows = MissedRowsPanel()
        self._regression_cards = (
            _create_card("Predicted against actual", self.error_charts),
            _create_card("The rows missed most", self.missed_rows),
        )
        self._classification_cards = (
            _create_card("Right and wrong answers", self.confusion_panel),
            _create_card("Finding one class", self.class_metrics),
        )
        self._outdated_effects: list[QGraphicsOpacityEffect] = []
        self._shown_evaluation: EvaluationResult | None = None
        self._scroll_area = self._create_scroll_area()
        self.empty_state = EmptyState()
        self._page_stack = QStackedLayout(self)
        self._page_stack.addWidget(self.empty_state)
        self._page_stack.addWidget(self._scroll_area)
        self.setFocusProxy(self._scroll_area)
        self.set_tab_order(
            self._clear_test_button,
            self.size_selector,
            self.confusion_panel,
            self.missed_rows,
            self.method_comparison,
            self.class_metrics,
        )
        document.tree.evaluation_changed.connect(self.invalidate_view)
        document.tree.state_changed.connect(self.invalidate_view)

    def create_commands(self) -> list[Command]:
        return [
            Command(
                "evaluation.open_test_set",
                "Test on a separate file…",
                self._open_test_set,
                is_enabled=lambda: self.document.tree.evaluation is not None,
            )
        ]

    def refresh(self) -> None:
        controller = self.document.tree
        result, project = controller.training_result, controller.trained_project
        evaluation = controller.evaluation
        if result is None or project is None:
            self.show_missing_tree_reason(self.empty_state)
            self._page_stack.setCurrentWidget(self.empty_state)
        elif evaluation is None or controller.is_stale:
            self._show_pending_state()
        elif evaluation.size_curve is None:
            self.empty_state.set_message(evaluation.headline, "Add rows on the Data page.")
            self._page_stack.setCurrentWidget(self.empty_state)
        else:
            self._shown_evaluation = evaluation
            self._size_heading.setText(get_size_plot_title(result.model))
            self.size_selector.set_evaluation(evaluation)
            self.method_comparison.set_evaluation(evaluation)
            self._show_importances()
            if self._test_set:
                self._evaluate_test_set(self._test_set)
            else:
                self._show_metrics(evaluation, project.table)
                self.document.task_runner.start_task(
                    self,
                    "",
                    lambda _: build_metric_rows(evaluation),
                    on_success=self.metrics_panel.set_rows,
                )
            self._page_stack.setCurrentWidget(self._scroll_area)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous() and self.document.task_runner.is_running(self.method_comparison):
            self.method_comparison.pause_comparison()
            self.invalidate_view()

    def _create_scroll_area(self) -> QScrollArea:
        details_frame = create_frame(create_vbox(self.uncertainty_label, self._caveats_layout))
        summary_layout = create_vbox(
            self.headline_label,
            details_frame,
            create_hbox(self._open_test_button, self._clear_test_button, STRETCH),
            margins=18,
        )
        error_charts_card, missed_rows_card = self._regression_cards
        confusion_card, class_metrics_card = self._classification_cards
        cards_layout = create_vbox(
            create_frame(create_vbox(self.metrics_panel, margins=16), "card"),
            error_charts_card,
            _create_card_row(
                _create_card(self._size_heading, self.size_selector),
                _create_card("Which columns matter", self.importance_panel),
            ),
            _create_card_row(
                create_frame(create_vbox(confusion_card, missed_rows_card)),
                _create_card("The methods compared", self.method_comparison),
            ),
            class_metrics_card,
            spacing=14,
        )
        cards_frame = create_frame(cards_layout)
        for frame in details_frame, cards_frame:
            effect = QGraphicsOpacityEffect(frame, opacity=OUTDATED_OPACITY)
            frame.setGraphicsEffect(effect)
            self._outdated_effects.append(effect)
        content_layout = create_vbox(
            create_frame(summary_layout, "card"), cards_frame, STRETCH, margins=16, spacing=14
        )
        scroll_area = create_scroll_area(create_frame(content_layout, "canvas"), "Quality")
        scroll_area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        return scroll_area

    def _set_outdated(self, is_outdated: bool) -> None:
        for effect in self._outdated_effects:
            effect.setEnabled(is_outdated)

    def _show_pending_state(self) -> None:
        """Fade any previous results in place, so that the layout is stable under the pointer."""
        controller = self.document.tree
        self.document.task_runner.discard_task(self)
        self.method_comparison.pause_comparison()
        if controller.is_cancelled:
            self.empty_state.set_message(
                "The accuracy has not been measured",
                "The work was cancelled.",
                ("Measure it now", controller.resume),
            )
            self._page_stack.setCurrentWidget(self.empty_state)
            return
        title = controller.provisional_headline or "Measuring the accuracy…"
        self.empty_state.set_message(title, "The tree is tried on rows it did not learn from.")
        self.headline_label.setText(title)
        self._set_outdated(True)
        shown, project = self._shown_evaluation, self.document.project
        if shown and project and shown.model.target_name != project.target_name:
            self._page_stack.setCurrentWidget(self.empty_state)

    def _show_metrics(
        self, evaluation: EvaluationResult, table: Table, test_file_name: str | None = None
    ) -> None:
        """`table` holds the evaluated rows."""
        model, estimate, predictions = evaluation.model, evaluation.accuracy, evaluation.predictions
        assert estimate
        self._set_outdated(False)
        self.headline_label.setText(estimate.headline)
        prefix = "" if test_file_name is None else f"Tested on “{test_file_name}”. "
        self.uncertainty_label.setText(prefix + describe_uncertainty(estimate))
        clear_layout(self._caveats_layout)
        for caveat in estimate.caveats:
            self._caveats_layout.addWidget(create_label(caveat, "warning", word_wrap=True))
        self._clear_test_button.setVisible(test_file_name is not None)
        for card in self._regression_cards:
            card.setVisible(model.is_regression)
        for card in self._classification_cards:
            card.setVisible(not model.is_regression)
        if isinstance(predictions, NumericPredictions):
            self.error_charts.set_predictions(model, predictions)
            self.missed_rows.set_predictions(model, predictions, table)
        elif isinstance(predictions, ClassPredictions):
            self.confusion_panel.set_predictions(predictions, table)
            self.class_metrics.set_predictions(predictions)

    def _show_importances(self) -> None:
        assert self._shown_evaluation
        self.importance_panel.set_evaluation(self._shown_evaluation, self.method_comparison.forest)

    def _open_test_set(self) -> None:
        path = dialogs.ask_open_path(self, "Rows whose true answers are known", TABLE_FILE_TYPES)
        if path is None:
            return

        def set_test_set(table: Table) -> None:
            self._test_set = _TestSet(path.name, table)
            self.invalidate_view()

        # The key is not `self`, whose task is discarded whenever the tree is retrained.
        self.document.task_runner.start_task(
            self._open_test_button,
            f"Opening {path.name}",
            lambda progress: read_table(path, progress=progress),
            on_success=set_test_set,
        )

    def _evaluate_test_set(self, test_set: _TestSet) -> None:
        result, project = self.document.tree.training_result, self.document.tree.trained_project
        assert result and project
        file_name, table = test_set

        def evaluate_test_table(
            progress: ProgressCallback,
        ) -> tuple[EvaluationResult, list[MetricRow]]:
            evaluation = evaluate_on_test_set(
                result, project.table, table, progress, project.row_filter
            )
            return evaluation, build_metric_rows(evaluation)

        def show_result(outcome: tuple[EvaluationResult, list[MetricRow]]) -> None:
            self._show_metrics(outcome[0], table, file_name)
            self.metrics_panel.set_rows(outcome[1])

        def show_error(error: InputError) -> None:
            self._clear_test_set()
            dialogs.show_message(self, f"The tree could not be tested on “{file_name}”. {error}")

        self.document.task_runner.start_task(
            self,
            f"Testing on {file_name}",
            evaluate_test_table,
            on_success=show_result,
            on_error=show_error,
            on_cancel=self._clear_test_set,
        )

    def _clear_test_set(self) -> None:
        self._test_set = None
        self.invalidate_view()


def _create_card(title: str | QWidget, content: QWidget) -> QFrame:
    heading = create_label(title, "heading") if isinstance(title, str) else title
    return create_frame(create_vbox(heading, content, STRETCH, margins=16), "card")


def _create_card_row(left_card: QFrame, right_card: QFrame) -> QBoxLayout:
    layout = create_hbox(left_card, right_card, spacing=14)
    layout.setStretch(0, 6)
    layout.setStretch(1, 5)
    return layout
