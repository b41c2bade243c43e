"""The bar that steps forward and backward through the training of a tree."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from id3desk.common.formatting import format_count
from id3desk.explanation.measures import get_measure
from id3desk.explanation.walkthrough import Walkthrough, WalkthroughStage
from id3desk.tree.model import TreeModel
from id3desk.ui.widgets.basic import ElidedLabel, create_button, create_hbox


class WalkthroughBar(QFrame):
    """Hidden while `walkthrough` is None."""

    step_changed = Signal()  # also emitted when a walkthrough starts or ends

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.walkthrough: Walkthrough | None = None
        self.step_index = 0
        self._model: TreeModel | None = None
        self.caption_label = ElidedLabel(role="strong")
        self.back_button = create_button("‹ Back", lambda: self.move_by_steps(-1))
        self.back_button.setToolTip("Left arrow or Page Up")
        self.next_button = create_button("Next ›", lambda: self.move_by_steps(1), "primary")
        self.next_button.setToolTip("Right arrow, space or Page Down")
        finish_button = create_button("Finish", self.end_walkthrough, "link")
        widgets = self.caption_label, self.back_button, self.next_button, finish_button
        self.setLayout(create_hbox(*widgets, margins=(16, 5, 10, 5)))
        self.hide()

    def start_walkthrough(self, model: TreeModel) -> None:
        self._model, self.walkthrough = model, Walkthrough(model.tree)
        self.show()
        self.go_to_step(0)

    def end_walkthrough(self) -> None:
        if self.walkthrough:
            self._model = self.walkthrough = None
            self.hide()
            self.step_changed.emit()

    def move_by_steps(self, offset: int) -> None:
        self.go_to_step(self.step_index + offset)

    def go_to_step(self, step_index: int) -> None:
        """Do nothing if `step_index` is out of range."""
        walkthrough, model = self.walkthrough, self._model
        if walkthrough is None or model is None or not 0 <= step_index < len(walkthrough):
            return
        self.step_index = step_index
        self.back_button.setEnabled(step_index > 0)
        self.next_button.setEnabled(step_index < len(walkthrough) - 1)
        description = _describe_step(model, *walkthrough.locate_step(step_index))
        self.caption_label.setText(f"{step_index + 1} of {len(walkthrough):,}: {description}")
        self.step_changed.emit()


def _describe_step(model: TreeModel, node_index: int, stage: WalkthroughStage) -> str:
    feature, summary = model.get_split_feature(node_index), model.summarize_node(node_index)
    if stage == WalkthroughStage.ROWS:
        count_text = format_count(summary.row_count, "row")
        if node_index == 0:
            return f"Start with all {count_text}"
        condition = model.get_condition(node_index).format_sentence(max_categories=3)
        return f"Take the {count_text} where {condition}"
    if feature is None:
        return f"Stop, and answer {summary.prediction}"
    return {
        WalkthroughStage.IMPURITY: f"Measure their {get_measure(model).name.lower()}",
        WalkthroughStage.GAINS: "Work out each column’s gain",
        WalkthroughStage.SELECTION: f"Choose {feature.name}",
        WalkthroughStage.DONE: f"Split the rows by {feature.name}",
    }[stage]
