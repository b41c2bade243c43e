"""Displays the gain calculation of a split candidate: its steps, its bar and its plots."""

from functools import partial
from html import escape
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from id3desk.common.formatting import truncate_text
from id3desk.explanation.gain_curve import GainCurve, compute_gain_curve
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.measures import get_measure
from id3desk.explanation.reasons import describe_missing_values
from id3desk.explanation.records import CalculationStep, SplitCandidate
from id3desk.explanation.scatter import SplitScatter, compute_scatter
from id3desk.explanation.score_descriptions import format_loss_change
from id3desk.explanation.split_analysis import SplitAnalysis
from id3desk.table.parsing.dates import SECONDS_PER_DAY
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import SplitType
from id3desk.ui.widgets.bar_chart import Bar, BarChart
from id3desk.ui.widgets.basic import (
    clear_layout,
    create_frame,
    create_hbox,
    create_label,
    create_vbox,
)
from id3desk.ui.widgets.line_chart import Axis, Plot, Series
from id3desk.ui.widgets.theme import get_theme_colors

MAX_DISPLAYED_TERMS = 10  # per formula
MAX_CELL_LENGTH = 60
GAIN_STEP_NUMBER = 4  # 1-based; this step and any later ones are results
NO_BREAK_SPACE = "\u00a0"


class CandidateDetail(NamedTuple):
    """The results for one split candidate that are computed in a background task."""

    candidate: SplitCandidate
    stump: TreeModel  # the candidate's split as a tree of depth 1
    gain_curve: GainCurve | None  # None unless the feature has thresholds
    scatter: SplitScatter | None  # None for classification
    missing_value_note: str

    @classmethod
    def from_candidate(
        cls, analysis: SplitAnalysis, candidate: SplitCandidate, stump: TreeModel | None = None
    ) -> CandidateDetail:
        stump = stump or analysis.build_display_stump(candidate.feature_index)
        return cls(
            candidate,
            stump,
            compute_gain_curve(analysis, candidate.feature_index),
            compute_scatter(analysis, stump) if stump.is_regression else None,
            describe_missing_values(analysis, stump),
        )

    @property
    def threshold(self) -> float | None:
        """For an ordinal feature, halfway from the first branch's last category to the next."""
        tree, feature = self.stump.tree, self.stump.get_split_feature(0)
        if feature and feature.is_ordinal and len(tree.branch_categories[2]):
            return float(tree.branch_categories[1].max()) + 0.5
        return float(tree.thresholds[0]) if tree.split_types[0] == SplitType.THRESHOLD else None

    def create_plot(self, formatter: MathFormatter, *, is_selectable: bool = False) -> Plot | None:
        """Return the plot of gain against threshold, or None without a gain curve."""
        curve, feature = self.gain_curve, self.stump.get_split_feature(0)
        if curve is None or feature is None:
            return None
        gains, format_threshold = (
            curve.gains / formatter.unit_size,
            partial(format_axis_value, feature),
        )

        def format_tick(value: float) -> str:
            return "" if feature.is_ordinal and value % 1 else format_threshold(value)

        def describe_point(index: int) -> str:
            gain_text = formatter.format_number(gains[index])
            return f"At {format_threshold(curve.thresholds[index])}: gain {gain_text}"

        max_gain = max(gains.max() * 1.1, 10.0**-formatter.decimals)
        return Plot(
            Axis(feature.name, curve.bin_edges[0], curve.bin_edges[-1], format_tick),
            Axis("Gain at each threshold", 0, max_gain, "{:,g}".format, tick_count=3),
            [Series("", curve.thresholds, gains)],
            marker_x=self.threshold,
            histogram=curve.histogram,
            describe_point=describe_point if is_selectable else None,
        )


def format_axis_value(feature: Feature, value: float) -> str:
    """Return a point on a feature's axis, rounded down to a category or a day."""
    if feature.is_ordinal:
        return feature.categories[int(value)]
    if feature.column_type == "date":
        return feature.format_value(value // SECONDS_PER_DAY * SECONDS_PER_DAY)
    return feature.format_value(float(f"{value:.10g}"))


def describe_gain_bars(analysis: SplitAnalysis, formatter: MathFormatter) -> str:
    """Name the values of `populate_gain_bars`, and the one that its bars plot."""
    text = f"{get_measure(analysis.model).name} left and gain, in {formatter.unit_name}."
    if analysis.is_refined:
        return f"{text} Bars show the whole tree’s extra loss: less is better."
    return f"{text} Bars show the {analysis.score_description.name}."


def populate_gain_bars(
    bar_chart: BarChart,
    analysis: SplitAnalysis,
    formatter: MathFormatter,
    highlighted_candidate: SplitCandidate | None = None,
    max_count: int | None = None,
) -> None:
    """Display each candidate's remaining impurity, its gain and its ranking score."""
    score_title = analysis.score_description.column_title
    bars = []
    for candidate in analysis.candidates[:max_count]:
        impurities = analysis.impurity - candidate.gain, candidate.gain
        value_texts = list(map(formatter.format_impurity, impurities))
        value = candidate.score if score_title else candidate.gain
        if candidate.exclusion_reason:
            value, score_text = 0.0, "–"
        elif candidate.loss_change is not None:
            value, score_text = candidate.loss_change, format_loss_change(candidate.loss_change)
        else:
            score_text = formatter.for_scores().format_number(candidate.score)
        if score_title:
            value_texts.append(score_text)
        is_highlighted = candidate is highlighted_candidate
        bars.append(Bar(candidate.feature_name, value, tuple(value_texts), is_highlighted))
    headers = get_measure(analysis.model).name.lower(), "gain", score_title
    bar_chart.set_bars(bars, tuple(filter(None, headers)))


class CalculationStepsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._layout = create_vbox()
        self.setLayout(self._layout)

    def set_steps(self, steps: list[CalculationStep], unit_name: str, *, is_numbered: bool) -> None:
        # The labels share one container: each label added separately would trigger a relayout.
        steps_layout = create_vbox(spacing=5)
        for number, step in enumerate(steps, 1):
            title = f"{number}. {step.title}" if is_numbered else step.title
            steps_layout.addWidget(create_label(title, "strong", word_wrap=True))
            body_layout = create_vbox(_create_step_body(step, number, unit_name))
            if step.note:
                body_layout.addWidget(create_label(step.note, "muted", word_wrap=True))
            indent = 16 if is_numbered else 0
            steps_layout.addLayout(create_hbox(body_layout, margins=(indent, 0, 0, 8)))
        clear_layout(self._layout)
        self._layout.addWidget(create_frame(steps_layout))


def _create_step_body(step: CalculationStep, number: int, unit_name: str) -> QLabel:
    if step.table:
        label = _create_table_label(step.table)
    elif number >= GAIN_STEP_NUMBER:
        suffix = unit_name if number == GAIN_STEP_NUMBER else ""
        label = create_label(
            f"{step.formula} {step.result} {suffix}".strip(), "result", word_wrap=True
        )
    else:
        result = step.result.replace(" ", NO_BREAK_SPACE)
        label = create_label(f"{step.formula} {result}", word_wrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def _create_table_label(rows: list[list[str]]) -> QLabel:
    """Return a rich-text table whose header is `rows[0]`."""
    colors = get_theme_colors()
    html_rows = []
    for row_index, cells in enumerate(rows):
        text_color = colors.muted_text if row_index == 0 else colors.text
        style = f"border-bottom: 1px solid {colors.divider}; color: {text_color}"
        html_cells = [
            f'<td align="{"left" if column_index == 0 else "right"}" style="{style}">'
            + escape(truncate_text(text, MAX_CELL_LENGTH)).replace("≈ ", "≈&nbsp;")
            + "</td>"
            for column_index, text in enumerate(cells)
        ]
        html_rows.append(f"<tr>{''.join(html_cells)}</tr>")
    label = create_label(word_wrap=True)
    label.setTextFormat(Qt.TextFormat.RichText)
    start_tag = '<table width="100%" cellpadding="3" style="border-collapse: collapse">'
    label.setText(f"{start_tag}{''.join(html_rows)}</table>")
    return label
