"""The chart of score against leaf count. Selecting a point sets `max_leaves`."""

from functools import partial

from PySide6.QtWidgets import QFrame

from id3desk.evaluation.costs import has_unequal_costs
from id3desk.evaluation.cross_validation import SizeCurve
from id3desk.evaluation.result import EvaluationResult
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import STRETCH, create_button, create_hbox, create_label, create_vbox
from id3desk.ui.widgets.evaluation_plots import create_size_plot, format_leaf_count
from id3desk.ui.widgets.line_chart import LineChart


class TreeSizeSelector(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._curve: SizeCurve | None = None
        self.chart = LineChart(
            "The tree at each size; pick a size with the arrow keys and Enter", 230
        )
        self.chart.point_selected.connect(self._select_size)
        self._caption_label = create_label(role="muted", word_wrap=True)
        clear_limit = partial(
            document.edit_settings, "let the method pick the size", max_leaves=None
        )
        self._automatic_button = create_button("Let the method pick the size", clear_limit, "link")
        button_layout = create_hbox(self._automatic_button, STRETCH)
        self.setLayout(create_vbox(self.chart, self._caption_label, button_layout))

    def set_evaluation(self, evaluation: EvaluationResult) -> None:
        curve, model = evaluation.size_curve, evaluation.model
        assert curve and evaluation.accuracy
        self._curve = curve
        self.chart.set_plot(create_size_plot(curve, model, evaluation.accuracy.unit_noun))
        caption = (
            f"The dotted line is this tree, with {format_leaf_count(model.leaf_count)}. "
            "Click the chart to use another size."
        )
        if model.is_regression or has_unequal_costs(model):
            caption += " Lower is better."
        self._caption_label.setText(caption)
        self._automatic_button.setVisible(model.settings.max_leaves is not None)

    def _select_size(self, point_index: int) -> None:
        assert self._curve
        leaf_count = int(self._curve.leaf_counts[point_index])
        self._document.edit_settings(f"use {format_leaf_count(leaf_count)}", max_leaves=leaf_count)
