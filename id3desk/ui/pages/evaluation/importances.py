"""Which columns matter, in a forest and in the tree, and how stable the first splits are."""

from PySide6.QtWidgets import QFrame

from id3desk.common.formatting import format_count, format_list, format_percent
from id3desk.evaluation.result import EvaluationResult, compute_tree_importances
from id3desk.evaluation.scores import ForestResult
from id3desk.ui.widgets.bar_chart import Bar, BarChart
from id3desk.ui.widgets.basic import create_label, create_vbox

MAX_IMPORTANCE_BARS = 7
MAX_FEATURE_NAME_LENGTH = 60


class ImportancePanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.chart = BarChart("Which columns matter", is_selectable=False)
        self._caption_label = create_label(role="muted", word_wrap=True)
        self.stability_label = create_label(word_wrap=True)
        self.setLayout(create_vbox(self.chart, self._caption_label, self.stability_label))

    def set_evaluation(self, evaluation: EvaluationResult, forest: ForestResult | None) -> None:
        """The bars plot the importances of `forest` or, without one, those of the tree."""
        model = evaluation.model
        tree_fractions = dict(compute_tree_importances(model))
        importances = forest.importances if forest else list(tree_fractions.items())
        bars: list[Bar] = []
        for name, fraction in importances[:MAX_IMPORTANCE_BARS]:
            tree_text = format_percent(tree_fractions[name]) if name in tree_fractions else "–"
            texts = (format_percent(fraction), tree_text) if forest else (tree_text,)
            bars.append(Bar(name, fraction, texts, is_highlighted=not bars))
        self.chart.set_bars(bars, ("Forest", "This tree") if forest else ("This tree",))
        notes = []
        if forest:
            notes.append(
                f"Each column’s share of what a forest of {forest.tree_count} trees learns, which "
                "does not depend on one tree."
            )
        elif bars:
            notes.append("Each column’s share of what the tree learns.")
        if omitted_count := len(importances) - len(bars):
            notes.append(f"The rest goes to {format_count(omitted_count, 'more column')}.")
        unused_names = [
            feature.name[:MAX_FEATURE_NAME_LENGTH]
            for feature in model.features
            if feature.name not in tree_fractions
        ]
        if unused_names:
            notes.append(f"This tree never asks {format_list(unused_names, 'or', max_items=5)}.")
        self._caption_label.setText(" ".join(notes))
        self.stability_label.setText(evaluation.stability_note)
