"""The dialog that selects a node's split feature and threshold, with a preview of the gain."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from id3desk.explanation.calculation_steps import build_gain_steps
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.measures import get_measure
from id3desk.explanation.reasons import format_relative_gain
from id3desk.explanation.records import SplitCandidate
from id3desk.explanation.split_analysis import SplitAnalysis
from id3desk.table.core.column import Column
from id3desk.training.dataset.feature import EncodedFeature
from id3desk.training.overrides import resolve_override
from id3desk.training.splitting.thresholds import find_shortest_threshold
from id3desk.tree.settings import NodeOverride
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.pages.tree.calculation_view import (
    MAX_DISPLAYED_TERMS,
    CalculationStepsView,
    CandidateDetail,
    describe_gain_bars,
    format_axis_value,
    populate_gain_bars,
)
from id3desk.ui.tasks.runner import TaskRunner
from id3desk.ui.widgets.bar_chart import BarChart
from id3desk.ui.widgets.basic import (
    STRETCH,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
    set_accessible_name,
)
from id3desk.ui.widgets.line_chart import LineChart


class SplitDialog(QDialog):
    """`analysis` must have a candidate. `override` is None while the input is not a valid split."""

    def __init__(
        self,
        parent: QWidget,
        task_runner: TaskRunner,
        analysis: SplitAnalysis,
        formatter: MathFormatter,
        initial_feature_index: int | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose the question")
        self._task_runner, self._analysis, self._formatter = task_runner, analysis, formatter
        self._detail: CandidateDetail | None = None
        self._is_accept_pending = False
        self.override: NodeOverride | None = None

        self.gain_bars = BarChart("Column to ask about")
        populate_gain_bars(self.gain_bars, analysis, formatter)
        self.gain_bars.bar_selected.connect(self._select_candidate)
        self._candidates_area = create_scroll_area(
            create_frame(create_vbox(self.gain_bars, STRETCH)), "Columns"
        )
        self._candidates_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.threshold_edit = set_accessible_name(QLineEdit(), "Threshold")
        self.threshold_edit.textEdited.connect(self._handle_threshold_edit)
        best_threshold_button = create_button(
            "The best", lambda: self._select_candidate(self._candidate_index), "link"
        )
        self._gain_chart = LineChart("Gain at each threshold; pick one", 170)
        self._gain_chart.point_selected.connect(self._select_threshold)
        threshold_layout = create_hbox(
            create_label("Cut at"), self.threshold_edit, best_threshold_button
        )
        self._threshold_frame = create_frame(create_vbox(threshold_layout, self._gain_chart))
        self._steps_view = CalculationStepsView()
        self.result_label = create_label(role="result", word_wrap=True)
        self._button_box = dialogs.create_dialog_buttons(self, "Ask this")
        self._build_layout()

        feature_indices = [candidate.feature_index for candidate in analysis.candidates]
        is_candidate = initial_feature_index in feature_indices
        self._select_candidate(
            feature_indices.index(initial_feature_index or 0) if is_candidate else 0
        )
        self.gain_bars.setFocus()

    def accept(self) -> None:
        """Defer acceptance while the preview task for the latest input is running."""
        self._is_accept_pending = self._task_runner.is_running(self)
        if self.override and not self._is_accept_pending:
            super().accept()

    def done(self, result: int) -> None:
        self._task_runner.discard_task(self)
        super().done(result)

    @property
    def _candidate_index(self) -> int:
        return self.gain_bars.current_index or 0

    @property
    def _candidate(self) -> SplitCandidate:
        return self._analysis.candidates[self._candidate_index]

    @property
    def _encoded_feature(self) -> EncodedFeature:
        return self._analysis.training_result.dataset.features[self._candidate.feature_index]

    def _build_layout(self) -> None:
        preview_area = create_scroll_area(
            create_frame(create_vbox(self._threshold_frame, self._steps_view, STRETCH)),
            "Its branches",
        )
        preview_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        heading_label = create_label(
            describe_gain_bars(self._analysis, self._formatter), "muted", word_wrap=True
        )
        columns_layout = create_hbox(
            create_vbox(heading_label, self._candidates_area), preview_area, spacing=24
        )
        columns_layout.setStretch(0, 1)
        columns_layout.setStretch(1, 1)
        self.setLayout(
            create_vbox(columns_layout, self.result_label, self._button_box, margins=18, spacing=12)
        )
        self.resize(820, 500)

    def _select_candidate(self, candidate_index: int) -> None:
        self.gain_bars.set_current_index(candidate_index)
        row_rect = self.gain_bars.get_row_rect(candidate_index)
        self._candidates_area.ensureVisible(0, int(row_rect.center().y()))
        self._request_preview(None)

    def _handle_threshold_edit(self, text: str) -> None:
        values = self._encoded_feature.feature.encode_column(Column.from_cells("", [text]))
        self._request_preview(float(values[0]))

    def _select_threshold(self, point_index: int) -> None:
        """Use the shortest threshold that splits the rows like that point of the gain curve."""
        assert self._detail and self._detail.gain_curve
        encoded, midpoint = self._encoded_feature, self._detail.gain_curve.thresholds[point_index]
        values = encoded.values[encoded.codes[self._analysis.row_indices]]
        lower = np.array([values[values <= midpoint].max()])
        upper = np.array([values[values > midpoint].min(initial=np.inf)])
        is_date = encoded.feature.column_type == "date"
        threshold = float(find_shortest_threshold(lower, upper, is_date)[0])
        self._set_threshold_text(threshold)
        self._request_preview(threshold)

    def _set_threshold_text(self, threshold: float | None) -> None:
        """An ordinal threshold is shown as the last category of the first branch."""
        feature, text = self._encoded_feature.feature, ""
        if threshold is not None and feature.is_ordinal:
            text = format_axis_value(feature, threshold)
        elif threshold is not None:
            text = feature.format_value(threshold)
        self.threshold_edit.setText(text)

    def _request_preview(self, threshold: float | None) -> None:
        """Evaluate the current candidate at `threshold`, or at its best threshold for None."""
        analysis, candidate = self._analysis, self._candidate
        path = analysis.model.get_path_conditions(analysis.node_index)
        override = NodeOverride(path, "ask", candidate.feature_name, threshold)

        def compute_detail(_: object) -> CandidateDetail | None:
            features = analysis.training_result.dataset.features
            if resolve_override(override, features, analysis.row_indices, is_pure=False) is None:
                return None
            stump = analysis.build_stump(candidate.feature_index, threshold)
            return CandidateDetail.from_candidate(analysis, candidate, stump)

        self._task_runner.start_task(
            self, "", compute_detail, on_success=partial(self._show_preview, override)
        )

    def _show_preview(self, override: NodeOverride, detail: CandidateDetail | None) -> None:
        self.override = override if detail else None
        self._button_box.button(QDialogButtonBox.StandardButton.Ok).setEnabled(detail is not None)
        if detail is None:
            self._is_accept_pending = False
            self.result_label.setText(
                "Type a value that has some of these rows on each side of it."
            )
            return
        self._detail, formatter = detail, self._formatter
        tree = detail.stump.tree
        self._gain_chart.set_plot(detail.create_plot(formatter, is_selectable=True))
        self._threshold_frame.setVisible(detail.gain_curve is not None)
        if override.threshold is None:
            self._set_threshold_text(detail.threshold)
        steps = build_gain_steps(detail.stump, formatter, MAX_DISPLAYED_TERMS)
        branch_step, gain_step = steps[1], steps[-1]
        self._steps_view.set_steps([branch_step], formatter.unit_name, is_numbered=False)
        relative_gain = format_relative_gain(tree.gains[0], tree.impurities[0])
        self.result_label.setText(
            f"Gain {gain_step.result} {formatter.unit_name}: asking about {override.feature_name} "
            f"removes {relative_gain} of the {get_measure(detail.stump).gain_subject}."
        )
        if self._is_accept_pending:
            self.accept()
