"""One-versus-rest metrics of a selected class: precision, recall, ROC curve and lift curve."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QComboBox, QFrame

from id3desk.evaluation.predictions import ClassPredictions, RocCurve
from id3desk.evaluation.summary import describe_class_metrics, format_frequency
from id3desk.ui.tasks.runner import TaskRunner
from id3desk.ui.widgets.basic import (
    STRETCH,
    create_frame,
    create_hbox,
    create_label,
    create_vbox,
    set_accessible_name,
)
from id3desk.ui.widgets.line_chart import Axis, LineChart, Plot, Series

ROC_BASELINE = Series("chance", np.array([0.0, 1.0]), np.array([0.0, 1.0]), is_primary=False)
LIFT_BASELINE = ROC_BASELINE._replace(y=np.ones(2))
TOP_DECILE = 0.1


class ClassMetricsPanel(QFrame):
    def __init__(self, task_runner: TaskRunner) -> None:
        super().__init__()
        self._task_runner = task_runner
        self._predictions: ClassPredictions | None = None
        self._class_box = set_accessible_name(QComboBox(), "Class to look at")
        self._class_box.setMaximumWidth(320)
        self._class_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._class_box.activated.connect(self._update_metrics)
        self.summary_label = create_label(word_wrap=True)
        self.roc_chart, self.lift_chart = LineChart("ROC curve", 210), LineChart("Lift curve", 210)
        self._roc_caption = create_label(role="muted", word_wrap=True)
        self._lift_caption = create_label(role="muted", word_wrap=True)
        charts_layout = create_hbox(
            create_vbox(self.roc_chart, self._roc_caption, STRETCH),
            create_vbox(self.lift_chart, self._lift_caption, STRETCH),
            spacing=24,
        )
        charts_layout.setStretch(0, 1)
        charts_layout.setStretch(1, 1)
        self._charts_frame = create_frame(charts_layout)
        class_layout = create_hbox(create_label("Class", "muted"), self._class_box, STRETCH)
        self.setLayout(create_vbox(class_layout, self.summary_label, self._charts_frame))

    def set_predictions(self, predictions: ClassPredictions) -> None:
        if self._predictions is None or self._predictions.classes != predictions.classes:
            self._class_box.clear()
            self._class_box.addItems(predictions.classes)
            counts = predictions.confusion_matrix.sum(axis=1)
            # With two classes, the minority class is nearly always the positive one.
            default_index = counts.argmin() if len(counts) == 2 else counts.argmax()
            self._class_box.setCurrentIndex(int(default_index))
        self._predictions = predictions
        self._update_metrics()

    def _update_metrics(self) -> None:
        predictions, class_index = self._predictions, self._class_box.currentIndex()
        assert predictions
        self.summary_label.setText(describe_class_metrics(predictions, class_index))
        self._task_runner.start_task(
            self,
            "",
            lambda _: predictions.compute_roc_curve(class_index),
            on_success=partial(self._update_charts, predictions.classes[class_index]),
        )

    def _update_charts(self, class_name: str, curve: RocCurve | None) -> None:
        self._charts_frame.setVisible(curve is not None)
        if curve is not None:
            self._update_roc_chart(class_name, curve)
            self._update_lift_chart(class_name, curve)

    def _update_roc_chart(self, class_name: str, curve: RocCurve) -> None:
        self.roc_chart.set_plot(
            Plot(
                _create_percent_axis("False alarms among the other rows"),
                _create_percent_axis("Rows found (ROC)"),
                [Series("", curve.false_positive_rate, curve.true_positive_rate), ROC_BASELINE],
            )
        )
        self._roc_caption.setText(
            f"Given one row that is {class_name} and one that is not, the tree ranks them rightly "
            f"{format_frequency(curve.auc)} times in 100 (area {curve.auc:.3f}); chance gets 50."
        )

    def _update_lift_chart(self, class_name: str, curve: RocCurve) -> None:
        fractions = np.linspace(0.01, 1, 100)
        lifts = np.interp(fractions, curve.selected_fraction, curve.true_positive_rate) / fractions
        self.lift_chart.set_plot(
            Plot(
                _create_percent_axis("Rows taken, the likeliest first"),
                Axis("Lift", 0, max(lifts.max() * 1.1, 2), "{:g}×".format, tick_count=4),
                [Series("", fractions, lifts), LIFT_BASELINE],
            )
        )
        top_decile_lift = float(np.interp(TOP_DECILE, fractions, lifts))
        self._lift_caption.setText(
            f"The tenth of the rows that the tree thinks likeliest to be {class_name} holds "
            f"{top_decile_lift:.1f} times as many of them as a tenth picked at random."
        )


def _create_percent_axis(title: str) -> Axis:
    return Axis(title, 0, 1, "{:.0%}".format)
