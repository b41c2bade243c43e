"""The panel that explains the selected node: its impurity, and the gain of each candidate."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from id3desk.common.formatting import truncate_text
from id3desk.common.progress import ProgressCallback
from id3desk.explanation import reasons
from id3desk.explanation.calculation_steps import (
    ROUNDING_NOTE,
    build_candidate_steps,
    build_impurity_step,
)
from id3desk.explanation.exclusions import describe_excluded_columns
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.measures import get_measure
from id3desk.explanation.split_analysis import SplitAnalysis, analyze_node
from id3desk.explanation.text_formats import format_as_latex, format_as_text
from id3desk.explanation.walkthrough import WalkthroughStage
from id3desk.training.trainer import TrainingResult
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.rules import build_rule, get_rule_number
from id3desk.ui.pages.tree.calculation_view import (
    MAX_DISPLAYED_TERMS,
    CalculationStepsView,
    CandidateDetail,
    describe_gain_bars,
    populate_gain_bars,
)
from id3desk.ui.pages.tree.scatter_chart import ScatterChart
from id3desk.ui.state.document import Document
from id3desk.ui.state.page_id import PageId
from id3desk.ui.widgets.bar_chart import BarChart
from id3desk.ui.widgets.basic import (
    STRETCH,
    ElidedLabel,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_scroll_area,
    create_separator,
    create_vbox,
)
from id3desk.ui.widgets.commands import Command, MenuId, populate_menu
from id3desk.ui.widgets.line_chart import LineChart

COLLAPSED_CANDIDATE_COUNT = 7
MIN_HIDDEN_CANDIDATE_COUNT = 3  # the list is not collapsed to hide fewer
MAX_COPIED_TERMS = 500
MAX_RULE_LENGTH = 400
STAGE_TITLES = {
    WalkthroughStage.ROWS: "Look at the rows",
    WalkthroughStage.GAINS: "What would each column gain?",
}


class SplitPanel(QFrame):
    """`analysis` and `detail` come from a background task, so they may lag behind `set_node`."""

    row_indices_changed = Signal(object)  # the table row indices of the analyzed node

    def __init__(self, document: Document, footer: QWidget) -> None:
        super().__init__()
        self._document = document
        self.analysis: SplitAnalysis | None = None
        self.detail: CandidateDetail | None = None
        self._node_index, self._stage = 0, WalkthroughStage.DONE
        self.title_label = create_label(role="title", word_wrap=True)
        self.explanation_label = create_label(word_wrap=True)
        self._rule_label = create_label(role="muted", word_wrap=True)
        self._rule_button = create_button(
            "", lambda: document.page_requested.emit(PageId.RULES), "link"
        )
        self._gains_frame = self._create_gains_frame()
        self.exclusions_label = create_label(role="muted", word_wrap=True)
        exclusions_heading = create_label("Not competing here", "heading")
        self._exclusions_frame = create_frame(
            create_vbox(exclusions_heading, self.exclusions_label, spacing=3)
        )
        self._calculation_frame = self._create_calculation_frame()
        content_layout = create_vbox(
            self.title_label,
            self.explanation_label,
            self._rule_label,
            create_hbox(self._rule_button, STRETCH),
            self._gains_frame,
            self._exclusions_frame,
            self._calculation_frame,
            STRETCH,
            margins=(20, 16, 16, 8),
        )
        self.scroll_area = create_scroll_area(
            create_frame(content_layout), "Why this node is as it is"
        )
        self.setLayout(create_vbox(self.scroll_area, footer, spacing=0))
        self.setMinimumWidth(330)

    def create_formatter(self) -> MathFormatter:
        """Return a formatter with enough decimals to distinguish the candidates' gains."""
        log_base = self._document.entropy_base
        if self.analysis:
            return self.analysis.create_formatter(log_base)
        assert self._model
        return MathFormatter.for_node(self._model, self._node_index, log_base)

    def create_copy_commands(self) -> list[Command]:
        return [
            Command(
                command_id,
                title,
                partial(self._copy_calculation, is_latex=is_latex),
                menu=MenuId.EDIT,
                is_enabled=lambda: self.detail is not None,
            )
            for command_id, title, is_latex in (
                ("tree.copy_calculation_text", "Copy the working as text", False),
                ("tree.copy_calculation_latex", "Copy the working as LaTeX", True),
            )
        ]

    def set_node(self, node_index: int, stage: WalkthroughStage = WalkthroughStage.DONE) -> None:
        """Display `node_index`, omitting the sections that follow the walkthrough `stage`."""
        result, task_runner = self._document.tree.training_result, self._document.task_runner
        self._node_index, self._stage = node_index, stage
        task_runner.discard_task(self)
        if result is None:
            self._set_analysis(None, None)
        elif self._is_analysis_current():
            self.update_content()
        else:
            task_runner.start_task(
                self,
                "Working out the gains",
                partial(_analyze_with_detail, result, node_index),
                on_success=lambda results: self._set_analysis(*results),
            )

    def update_content(self) -> None:
        model, analysis = self._model, self.analysis
        node_index, stage = self._node_index, self._stage
        if model is None or (analysis and analysis.node_index != node_index):
            return
        is_leaf = bool(model.tree.is_leaf[node_index])
        is_revealed = stage >= WalkthroughStage.SELECTION
        explanation = reasons.describe_rows(model, node_index)
        if is_revealed:
            title = reasons.format_heading(model, node_index)
            explanation += f" {reasons.explain_node(model, node_index, analysis)}"
        else:
            title = STAGE_TITLES.get(stage, get_measure(model).title)
        self.title_label.setText(title)
        self.explanation_label.setText(explanation)
        for widget in self._rule_label, self._rule_button:
            widget.setVisible(is_leaf and is_revealed and not model.settings.is_manual)
        if is_leaf:
            self._update_rule(model, node_index)
        heading = "What each column would gain" if is_leaf else "The competing columns"
        self._gains_heading.setText(heading)
        self._definitions_label.setText(f"{get_measure(model).definitions} {ROUNDING_NOTE}")
        self._gains_heading.setToolTip(get_measure(model).definitions)
        has_candidates = bool(analysis and analysis.candidates)
        self._gains_frame.setVisible(has_candidates and stage >= WalkthroughStage.GAINS)
        self._update_gain_bars(show_all=False)
        self._update_exclusions()
        self._calculation_frame.setVisible(stage >= WalkthroughStage.IMPURITY)
        self._update_calculation()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.detail:
            self._update_calculation()

    @property
    def _model(self) -> TreeModel | None:
        return self.analysis.model if self.analysis else self._document.tree.model

    def _create_gains_frame(self) -> QFrame:
        self._gains_heading = create_label(role="heading", word_wrap=True)
        self._gains_caption = create_label(role="muted", word_wrap=True)
        self.gain_bars = BarChart("The competing columns")
        self.gain_bars.bar_selected.connect(self._select_candidate)
        self._show_all_button = create_button(
            "", lambda: self._update_gain_bars(show_all=True), "link"
        )
        hint_label = ElidedLabel("Click a column to see its working.", "muted")
        hint_layout = create_hbox(hint_label, self._show_all_button)
        return create_frame(
            create_vbox(
                8, self._gains_heading, self._gains_caption, self.gain_bars, hint_layout, spacing=5
            )
        )

    def _create_calculation_frame(self) -> QFrame:
        self._calculation_heading = ElidedLabel(role="heading")
        self._copy_button = create_button("Copy ▾", role="link")
        self._copy_button.setAccessibleName("Copy the working")
        self._copy_button.setMenu(menu := QMenu(self))
        populate_menu(menu, self.create_copy_commands())
        self._steps_view = CalculationStepsView()
        self._missing_value_label = create_label(role="muted", word_wrap=True)
        self.gain_chart = LineChart("Gain at each threshold", 170)
        self.scatter_chart = ScatterChart()
        self._definitions_label = create_label(role="muted", word_wrap=True)
        return create_frame(
            create_vbox(
                create_separator(),
                create_hbox(self._calculation_heading, self._copy_button),
                self._missing_value_label,
                self.scatter_chart,
                self._steps_view,
                self.gain_chart,
                self._definitions_label,
            )
        )

    def _is_analysis_current(self) -> bool:
        return (
            self.analysis is not None
            and self.analysis.training_result is self._document.tree.training_result
            and self.analysis.node_index == self._node_index
        )

    def _set_analysis(self, analysis: SplitAnalysis | None, detail: CandidateDetail | None) -> None:
        previous = self.analysis
        if previous and analysis and previous.training_result is not analysis.training_result:
            self.scroll_area.verticalScrollBar().setValue(0)  # reveals the new explanation
        self.analysis, self.detail = analysis, detail
        self.update_content()
        if analysis:
            table_row_indices = analysis.training_result.dataset.table_row_indices
            self.row_indices_changed.emit(table_row_indices[analysis.row_indices])

    def _update_rule(self, model: TreeModel, leaf_index: int) -> None:
        text = build_rule(model, leaf_index).format_sentence(model.target_name, max_categories=6)
        self._rule_label.setText(truncate_text(text, MAX_RULE_LENGTH))
        rule_number = get_rule_number(model, leaf_index)
        self._rule_button.setText(f"See rule {rule_number:,} among the others")

    def _update_gain_bars(self, *, show_all: bool) -> None:
        analysis = self.analysis
        if analysis is None:
            return
        count = len(analysis.candidates)
        current_index = analysis.candidates.index(self.detail.candidate) if self.detail else None
        is_collapsed = (
            not show_all
            and count >= COLLAPSED_CANDIDATE_COUNT + MIN_HIDDEN_CANDIDATE_COUNT
            and (current_index or 0) < COLLAPSED_CANDIDATE_COUNT
        )
        is_revealed = self._stage >= WalkthroughStage.SELECTION
        self._gains_caption.setText(describe_gain_bars(analysis, self.create_formatter()))
        populate_gain_bars(
            self.gain_bars,
            analysis,
            self.create_formatter(),
            highlighted_candidate=analysis.selected_candidate if is_revealed else None,
            max_count=COLLAPSED_CANDIDATE_COUNT if is_collapsed else None,
        )
        self.gain_bars.set_current_index(current_index)
        self._show_all_button.setText(f"Show all {count:,}")
        self._show_all_button.setVisible(is_collapsed)

    def _update_exclusions(self) -> None:
        analysis, project, lines = self.analysis, self._document.tree.trained_project, []
        if analysis and project and self._stage >= WalkthroughStage.GAINS:
            lines = describe_excluded_columns(analysis, project.table)
        self.exclusions_label.setText("\n".join(lines))
        self._exclusions_frame.setVisible(bool(lines))

    def _select_candidate(self, candidate_index: int) -> None:
        def set_detail(detail: CandidateDetail) -> None:
            self.detail = detail
            self._update_calculation()

        if (analysis := self.analysis) and self._is_analysis_current():
            candidate = analysis.candidates[candidate_index]
            self._document.task_runner.start_task(
                self,
                "",
                lambda _: CandidateDetail.from_candidate(analysis, candidate),
                on_success=set_detail,
            )

    def _update_calculation(self) -> None:
        model, analysis = self._model, self.analysis
        if model is None:
            return
        formatter = self.create_formatter()
        detail = self.detail if self._stage >= WalkthroughStage.GAINS else None
        if analysis and detail:
            steps = build_candidate_steps(
                analysis, detail.candidate, detail.stump, formatter, MAX_DISPLAYED_TERMS
            )
        else:
            node_index = analysis.node_index if analysis else self._node_index
            impurity_step = build_impurity_step(model, node_index, formatter, MAX_DISPLAYED_TERMS)
            steps = [impurity_step._replace(title=get_measure(model).name)]
        self._steps_view.set_steps(steps, formatter.unit_name, is_numbered=len(steps) > 1)
        self._calculation_heading.setText(
            f"The working for {detail.candidate.feature_name}" if detail else "The working"
        )
        note = detail.missing_value_note if detail else ""
        self._missing_value_label.setText(note)
        self._missing_value_label.setVisible(bool(note))
        self._copy_button.setVisible(detail is not None)
        if detail and detail.scatter:
            self.scatter_chart.set_scatter(detail.scatter, detail.stump)
        self.scatter_chart.setVisible(bool(detail and detail.scatter))
        plot = detail.create_plot(formatter) if detail else None
        self.gain_chart.set_plot(plot)
        self.gain_chart.setVisible(plot is not None)

    def _copy_calculation(self, *, is_latex: bool) -> None:
        analysis, detail = self.analysis, self.detail
        if analysis is None or detail is None:
            return
        formatter, candidate = replace(self.create_formatter(), is_latex=is_latex), detail.candidate
        steps = build_candidate_steps(
            analysis, candidate, detail.stump, formatter, MAX_COPIED_TERMS
        )
        gain_name = get_measure(analysis.model).gain_name.lower()
        title = f"The {gain_name} of {candidate.feature_name}, in {formatter.unit_name}"
        format_steps = format_as_latex if is_latex else format_as_text
        QGuiApplication.clipboard().setText(format_steps(title, steps))
        self._document.status_message_posted.emit("The working is on the clipboard.")


def _analyze_with_detail(
    result: TrainingResult, node_index: int, progress: ProgressCallback
) -> tuple[SplitAnalysis, CandidateDetail | None]:
    """The detail is that of the node's split feature or, at a leaf, of the best candidate."""
    analysis = analyze_node(result, node_index, progress)
    candidate = analysis.selected_candidate or next(iter(analysis.candidates), None)
    return analysis, CandidateDetail.from_candidate(analysis, candidate) if candidate else None
