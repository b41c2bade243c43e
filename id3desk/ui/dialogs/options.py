"""The Options dialog, which edits the training `Settings`."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDoubleSpinBox, QSlider, QSpinBox, QWidget

from id3desk.common.formatting import format_count, format_list
from id3desk.common.limits import MAX_ROWS
from id3desk.project.project import Project
from id3desk.training.dataset.dataset import Dataset
from id3desk.tree.model import TreeModel
from id3desk.tree.settings import MAX_DETAIL, GroupSetting, Settings, Task
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import (
    STRETCH,
    ElidedLabel,
    create_button,
    create_frame,
    create_grid,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
    set_accessible_name,
)

MISSING_STRATEGY_TITLES = {
    None: "As the method does",
    "learn": "Learn which branch suits them",
    "common": "Count as the most common value",
}
TASK_TITLES: dict[Task, str] = {
    "classification": "Each value as a class (classification)",
    "regression": "The number itself (regression)",
}
MAX_VISIBLE_COST_ROWS = 5


class OptionsDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        project: Project,
        model: TreeModel | None,
        dataset: Dataset | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Options")
        settings = project.training_settings
        columns = [x for x in project.table.columns if x.name != project.target_name]
        column_names = [column.name for column in columns]
        self._is_regression_by_default = project.with_settings(task=None).is_regression
        self.task_box = set_accessible_name(QComboBox(), "Predict")
        self.task_box.addItems(list(TASK_TITLES.values()))
        target = project.target_column
        has_task_choice = bool(settings.task or (target and target.column_type == "number"))
        self._initial_task = settings.task
        self._weight_names: list[str | None] = [None]
        self._weight_names += [
            column.name
            for column in columns
            if column.column_type == "number" or column.name == settings.weights
        ]
        self.weights_box = set_accessible_name(QComboBox(), "Row weights")
        role_name = next((column.name for column in columns if column.is_weight), None)
        self.weights_box.addItem(
            f"{role_name} (marked on the Data page)" if role_name else "Every row counts equally"
        )
        self.weights_box.addItems([f"Weighted by {name}" for name in self._weight_names[1:]])
        self.detail_slider = set_accessible_name(
            QSlider(Qt.Orientation.Horizontal), "Simpler or more detailed"
        )
        self.detail_slider.setRange(-MAX_DETAIL, MAX_DETAIL)
        self.detail_slider.setPageStep(1)
        self.max_leaves_box = _create_optional_spin_box("Most leaves (rules)", "Automatic")
        self.max_depth_box = _create_optional_spin_box(
            "Most questions in a row", "No limit", minimum=0
        )
        self.min_leaf_rows_box = _create_optional_spin_box("Fewest rows in a leaf", "Automatic")
        self.missing_strategy_box = set_accessible_name(QComboBox(), "Blank cells")
        self.missing_strategy_box.addItems(list(MISSING_STRATEGY_TITLES.values()))
        self._group_values: list[GroupSetting] = [None, False, *column_names]
        self.group_box = set_accessible_name(QComboBox(), "Rows of one person or unit")
        self.group_box.addItems([_describe_inference(settings, dataset), "Not grouped"])
        self.group_box.addItems([f"Grouped by {name}" for name in column_names])
        for combo_box in self.group_box, self.weights_box:
            combo_box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
        form = create_grid(16, 10)
        form.setColumnStretch(1, 1)
        slider_layout = create_hbox(
            create_label("Simpler", "muted"),
            self.detail_slider,
            create_label("More detailed", "muted"),
        )
        self._size_label = create_label(role="muted")
        form.addWidget(create_label("Size"), 0, 0)
        form.addLayout(slider_layout, 0, 1)
        form.addWidget(self._size_label, 1, 1)
        controls = (
            self.max_leaves_box,
            self.max_depth_box,
            self.min_leaf_rows_box,
            self.missing_strategy_box,
            *([self.task_box] if has_task_choice else []),
            *([self.weights_box] if len(self._weight_names) > 1 else []),
            self.group_box,
        )
        for grid_row, control in enumerate(controls, 2):
            form.addWidget(create_label(control.accessibleName()), grid_row, 0)
            form.addWidget(control, grid_row, 1)
        form.addWidget(
            create_label(_describe_grouping(dataset), "muted", word_wrap=True), len(controls) + 2, 1
        )
        self._is_pruned = (settings.method or (model and model.settings.method)) != "id3"
        self.max_leaves_box.valueChanged.connect(self._update_size_controls)
        self._class_counts = np.empty(0, int)
        if model and not model.is_regression:
            self._class_counts = model.get_class_counts(0)
        self.cost_boxes = {
            name: _create_cost_spin_box(name) for name in (model.classes if model else ())
        }
        self._initial_costs = settings.costs
        self.balance_button = create_button("Balance rare classes", self._balance_costs)
        layout = create_vbox(form, margins=18, spacing=10)
        if len(self.cost_boxes) > 1:
            heading = create_label("What mistakes cost", "heading")
            cost_frame = create_frame(
                create_vbox(
                    create_hbox(heading, STRETCH, self.balance_button),
                    self._create_cost_list(),
                    spacing=10,
                )
            )
            layout.addWidget(cost_frame)
            self.task_box.currentIndexChanged.connect(
                lambda: cost_frame.setVisible(self._get_selected_task() == "classification")
            )
        reset_button = create_button(
            "Back to the defaults", lambda: self._load_settings(Settings()), "link"
        )
        layout.addLayout(create_hbox(reset_button, STRETCH, dialogs.create_dialog_buttons(self)))
        self.setLayout(layout)
        self.setMinimumWidth(560)
        self._load_settings(settings)

    def get_settings_values(self) -> dict[str, Any]:
        """Return the edited values, keyed by `Settings` field name."""
        costs = {name: box.value() for name, box in self.cost_boxes.items() if box.value() != 1}
        task: Task | None = self._get_selected_task()
        if task == self._get_default_task() and task != self._initial_task:
            task = None
        return {
            "task": task,
            "weights": self._weight_names[self.weights_box.currentIndex()],
            "detail": self.detail_slider.value(),
            "max_leaves": _get_optional_value(self.max_leaves_box),
            "max_depth": _get_optional_value(self.max_depth_box),
            "min_leaf_rows": _get_optional_value(self.min_leaf_rows_box),
            "missing_strategy": list(MISSING_STRATEGY_TITLES)[
                self.missing_strategy_box.currentIndex()
            ],
            "group": self._group_values[self.group_box.currentIndex()],
            "costs": costs if self.cost_boxes else self._initial_costs,
        }

    def _get_selected_task(self) -> Task:
        return list(TASK_TITLES)[self.task_box.currentIndex()]

    def _get_default_task(self) -> Task:
        return "regression" if self._is_regression_by_default else "classification"

    def _create_cost_list(self) -> QWidget:
        row_layouts = []
        for (name, box), class_count in zip(
            self.cost_boxes.items(), self._class_counts, strict=True
        ):
            row_layouts.append(
                create_hbox(
                    ElidedLabel(f"Missing “{name}” ({format_count(class_count, 'row')}) is"), box
                )
            )
        scroll_area = create_scroll_area(
            create_frame(create_vbox(*row_layouts, STRETCH, spacing=4)), "What mistakes cost"
        )
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setFixedHeight(
            min(len(row_layouts), MAX_VISIBLE_COST_ROWS) * (self.fontMetrics().height() + 20)
        )
        return scroll_area

    def _load_settings(self, settings: Settings) -> None:
        self.detail_slider.setValue(settings.detail)
        task = settings.task or self._get_default_task()
        self.task_box.setCurrentIndex(list(TASK_TITLES).index(task))
        has_weights = settings.weights in self._weight_names
        self.weights_box.setCurrentIndex(
            self._weight_names.index(settings.weights) if has_weights else 0
        )
        for box, value in (
            (self.max_leaves_box, settings.max_leaves),
            (self.max_depth_box, settings.max_depth),
            (self.min_leaf_rows_box, settings.min_leaf_rows),
        ):
            box.setValue(box.minimum() if value is None else value)
        self.missing_strategy_box.setCurrentIndex(
            list(MISSING_STRATEGY_TITLES).index(settings.missing_strategy)
        )
        is_listed = settings.group in self._group_values
        self.group_box.setCurrentIndex(self._group_values.index(settings.group) if is_listed else 0)
        for name, cost_box in self.cost_boxes.items():
            cost_box.setValue(settings.costs.get(name, 1))
        self._update_size_controls()

    def _update_size_controls(self) -> None:
        has_leaf_limit = _get_optional_value(self.max_leaves_box) is not None
        self.detail_slider.setEnabled(self._is_pruned and not has_leaf_limit)
        self._size_label.setText(
            "The number of leaves sets the size instead."
            if has_leaf_limit
            else "In the middle, the method picks the size."
            if self._is_pruned
            else "Textbook ID3 is not pruned; use the limits below."
        )

    def _balance_costs(self) -> None:
        """Set each class cost inversely proportional to the class frequency."""
        for box, class_count in zip(self.cost_boxes.values(), self._class_counts, strict=True):
            box.setValue(self._class_counts.max() / class_count)


def edit_options(parent: QWidget, document: Document) -> None:
    assert document.project
    model, project = document.tree.model, document.project
    if model and (model.target_name, model.is_regression) != (
        project.target_name,
        project.is_regression,
    ):
        model = None
    dataset = (
        document.tree.training_result.source_dataset
        if document.tree.training_result and not document.tree.is_stale
        else None
    )
    with dialogs.manage_dialog(OptionsDialog(parent, project, model, dataset)) as dialog:
        if dialog.exec():
            document.edit_settings("change the options", **dialog.get_settings_values())


def _describe_inference(settings: Settings, dataset: Dataset | None) -> str:
    if dataset is None or settings.group is not None:
        return "Automatic"
    return (
        f"Automatic (by {dataset.group_name})" if dataset.group_name else "Automatic (none found)"
    )


def _describe_grouping(dataset: Dataset | None) -> str:
    text = "Rows of one group are tested together, so the accuracy holds for new groups."
    if dataset is None or not dataset.identifier_names:
        return text
    names = format_list(dataset.identifier_names, max_items=4)
    return f"{text} Identifiers that the tree never asks about: {names}."


def _create_optional_spin_box(name: str, unset_text: str, minimum: int = 1) -> QSpinBox:
    """Return a spin box in which `minimum - 1` is displayed as `unset_text` and means None."""
    box = set_accessible_name(QSpinBox(), name)
    box.setSpecialValueText(unset_text)
    box.setRange(minimum - 1, MAX_ROWS)
    return box


def _get_optional_value(box: QSpinBox) -> int | None:
    return None if box.value() == box.minimum() else box.value()


def _create_cost_spin_box(name: str) -> QDoubleSpinBox:
    box = set_accessible_name(QDoubleSpinBox(), f"How many times as bad it is to miss {name}")
    box.setDecimals(2)
    box.setRange(0.01, MAX_ROWS)
    box.setSuffix(" times as bad")
    return box
