"""The prediction for one case, with its distribution, path, warnings and counterfactuals."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from id3desk.common.formatting import format_list, format_percent
from id3desk.prediction.counterfactuals import Counterfactual
from id3desk.prediction.row_prediction import RowPrediction
from id3desk.tree.presentation.definitions import (
    INTERVAL_DEFINITION,
    INTERVAL_TITLE,
    PROBABILITY_DEFINITION,
)
from id3desk.ui.pages.prediction.interval_chart import IntervalChart
from id3desk.ui.widgets.basic import (
    ALIGN_LEFT,
    ALIGN_RIGHT,
    STRETCH,
    create_label,
    create_vbox,
    format_tooltip,
)
from id3desk.ui.widgets.theme import get_class_qcolor, get_theme_colors

MAX_DISPLAYED_CLASSES = 6
MAX_SECTION_LINES = 30
_MAX_CLASSES_WITH_EMPTY_BARS = 3


class _ClassBar(NamedTuple):
    class_index: int
    label: str
    value_text: str
    fraction: float


class ClassDistributionChart(QWidget):
    """One bar for each of the most frequent classes among the predicting node's training rows."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Class shares")
        self._bars: list[_ClassBar] = []

    def show_prediction(self, row_prediction: RowPrediction) -> None:
        model, node_index = row_prediction.model, row_prediction.node_index
        counts = model.get_class_counts(node_index)
        (weights,) = model.class_counts.take(np.array([node_index])).to_dense(len(model.classes))
        class_indices = np.argsort(-weights, kind="stable")[:MAX_DISPLAYED_CLASSES]
        if len(model.classes) > _MAX_CLASSES_WITH_EMPTY_BARS:
            class_indices = class_indices[counts[class_indices] > 0]
        self._bars = []
        for class_index in sorted(class_indices.tolist()):  # an ordinal target's own order
            fraction = float(weights[class_index] / weights.sum())
            value_text = f"{counts[class_index]:,} of {counts.sum():,}"
            if model.is_weighted:
                value_text += f", {format_percent(fraction)} weighted"
            self._bars.append(
                _ClassBar(class_index, model.classes[class_index], value_text, fraction)
            )
        self.setAccessibleDescription(
            "; ".join(f"{bar.label}: {bar.value_text}" for bar in self._bars)
        )
        self.setFixedHeight(len(self._bars) * (self.fontMetrics().height() + 6))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, width = self.fontMetrics(), self.width()
        row_height = metrics.height() + 6
        label_width = min(
            max((metrics.horizontalAdvance(bar.label) for bar in self._bars), default=0), width // 3
        )
        value_width = max(
            (metrics.horizontalAdvance(bar.value_text) for bar in self._bars), default=0
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for bar_index, (class_index, class_label, value_text, fraction) in enumerate(
                self._bars
            ):
                row_rect = QRectF(0, bar_index * row_height, width, row_height)
                painter.setPen(QColor(get_theme_colors().text))
                elided_label = metrics.elidedText(
                    " ".join(class_label.split()), Qt.TextElideMode.ElideRight, label_width + 2
                )
                painter.drawText(row_rect, ALIGN_LEFT, elided_label)
                painter.drawText(row_rect, ALIGN_RIGHT, value_text)
                painter.setPen(Qt.PenStyle.NoPen)
                track_rect = QRectF(
                    label_width + 10,
                    row_rect.center().y() - 5,
                    width - label_width - value_width - 20,
                    10,
                )
                for color, fill_fraction in (
                    (QColor(get_theme_colors().divider), 1.0),
                    (get_class_qcolor(class_index), fraction),
                ):
                    painter.setBrush(color)
                    painter.drawRoundedRect(
                        track_rect.adjusted(0, 0, (fill_fraction - 1) * track_rect.width(), 0), 3, 3
                    )


class TextSection(QWidget):
    def __init__(self, title: str, role: str = "") -> None:
        super().__init__()
        self.body_label = create_label(role=role, word_wrap=True)
        self.body_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(create_vbox(8, create_label(title, "heading"), self.body_label, spacing=3))

    def set_lines(self, lines: list[str]) -> None:
        if len(lines) > MAX_SECTION_LINES + 1:
            lines = [*lines[:MAX_SECTION_LINES], f"…and {len(lines) - MAX_SECTION_LINES:,} more"]
        self.body_label.setText("\n".join(lines))
        self.setVisible(bool(lines))


class ResultPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption_label = create_label(role="muted", word_wrap=True)
        self.prediction_label = create_label(role="title", word_wrap=True)
        self.support_label = create_label(word_wrap=True)
        self.provisional_label = create_label(role="warning", word_wrap=True)
        self.class_chart = ClassDistributionChart()
        self.interval_chart = IntervalChart()
        self.path_section = TextSection("Why")
        self.warning_section = TextSection("Weak points", "warning")
        self.counterfactual_section = TextSection("What would change the answer?")
        detail_widgets = (
            self.provisional_label,
            self.support_label,
            self.class_chart,
            self.interval_chart,
            self.path_section,
            self.warning_section,
            self.counterfactual_section,
        )
        self._details = QWidget()
        self._details.setLayout(create_vbox(*detail_widgets, spacing=6))
        self.setLayout(
            create_vbox(
                self.caption_label,
                self.prediction_label,
                self._details,
                STRETCH,
                margins=16,
                spacing=4,
            )
        )

    def show_instructions(self) -> None:
        self.caption_label.setText(
            "Fill in the form, and the answer appears here with its reasons.\n\n"
            "Enter goes to the next question that matters, and then adds the case to the list."
        )
        self.prediction_label.setText("")
        self._details.hide()

    def show_prediction(self, row_prediction: RowPrediction) -> None:
        model, node_index = row_prediction.model, row_prediction.node_index
        self.caption_label.setText(
            f"{model.target_name}, so far"
            if row_prediction.unanswered_features
            else model.target_name
        )
        self.prediction_label.setText(row_prediction.prediction)
        unanswered_text = format_list(row_prediction.unanswered_names, max_items=4)
        _set_optional_text(
            self.provisional_label,
            f"Provisional. Still to answer: {unanswered_text}." if unanswered_text else "",
        )
        if (probability := row_prediction.probability) is None:
            estimate_text = f"{INTERVAL_TITLE} {model.format_interval(node_index)}"
            self.interval_chart.show_prediction(row_prediction)
        else:
            estimate_text = f"Probability {format_percent(probability)}"
            self.class_chart.show_prediction(row_prediction)
        self.interval_chart.setVisible(model.is_regression)
        self.class_chart.setVisible(not model.is_regression)
        self.support_label.setText(
            f"{estimate_text}, from {model.format_support(node_index)} like this case:"
        )
        definition = INTERVAL_DEFINITION if model.is_regression else PROBABILITY_DEFINITION
        self.support_label.setToolTip(format_tooltip(definition))
        self.path_section.set_lines(
            [f"{number}. {step}" for number, step in enumerate(row_prediction.path_steps, 1)]
        )
        self.warning_section.set_lines(row_prediction.format_warnings(include_unanswered=False))
        self._details.show()

    def show_counterfactuals(self, counterfactuals: list[Counterfactual]) -> None:
        lines = [
            f"{counterfactual.prediction}, if {counterfactual.format_conditions()}."
            for counterfactual in counterfactuals
        ]
        self.counterfactual_section.set_lines(
            lines or ["Nothing: every rule of this tree gives this answer."]
        )


def _set_optional_text(label: QLabel, text: str) -> None:
    label.setText(text)
    label.setVisible(bool(text))
