"""The status bar: the latest message, and the newest task's progress with a Cancel button."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QProgressBar, QStatusBar

from id3desk.ui.tasks.runner import Task, TaskRunner
from id3desk.ui.widgets.basic import (
    ElidedLabel,
    create_button,
    create_frame,
    create_hbox,
    create_label,
)

PROGRESS_DELAY_SECONDS = 0.3  # showing the progress of shorter tasks would cause flicker
PROGRESS_UPDATE_INTERVAL_MS = 100
PROGRESS_BAR_MAXIMUM = 1000
MAX_TASK_TITLE_LENGTH = 60


class StatusBar(QStatusBar):
    def __init__(self, task_runner: TaskRunner) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self._task_runner = task_runner
        self.message_label = ElidedLabel()
        self.message_label.setAccessibleName("Status")
        self._task_label = create_label(role="muted")
        self._progress_bar = QProgressBar(maximum=PROGRESS_BAR_MAXIMUM, textVisible=False)
        self._progress_bar.setFixedWidth(160)
        self._progress_bar.setAccessibleName("Progress")
        self.cancel_button = create_button("Cancel", self._cancel_task, "link")
        self.cancel_button.setToolTip("Stop this work (Ctrl+.)")
        self.cancel_button.setStyleSheet("padding: 0 8px")
        QShortcut(QKeySequence("Ctrl+."), self, self._cancel_task)
        progress_layout = create_hbox(self._task_label, self._progress_bar, self.cancel_button)
        self._progress_frame = create_frame(progress_layout)
        message_frame = create_frame(create_hbox(self.message_label, margins=(10, 2, 0, 2)))
        self.addPermanentWidget(message_frame, 1)
        self.addPermanentWidget(self._progress_frame)
        self._progress_frame.hide()
        self._update_timer = QTimer(self, interval=PROGRESS_UPDATE_INTERVAL_MS)
        self._update_timer.timeout.connect(self._update_progress)
        task_runner.tasks_changed.connect(self._update_progress)

    def set_message(self, text: str) -> None:
        self.message_label.setText(text)

    def _find_displayed_task(self) -> Task | None:
        titled_tasks = [task for task in self._task_runner.active_tasks if task.title]
        return max(titled_tasks, key=lambda task: task.created_at, default=None)

    def _update_progress(self) -> None:
        task = self._find_displayed_task()
        if task is None:
            self._update_timer.stop()
            self._progress_frame.hide()
            return
        if not self._update_timer.isActive():
            self._update_timer.start()
        elapsed_seconds = time.monotonic() - task.created_at
        if self._progress_frame.isVisible() or elapsed_seconds > PROGRESS_DELAY_SECONDS:
            self._task_label.setText(f"{task.title[:MAX_TASK_TITLE_LENGTH]}…")
            self._progress_bar.setValue(round(task.progress_fraction * PROGRESS_BAR_MAXIMUM))
            self._progress_frame.show()

    def _cancel_task(self) -> None:
        if task := self._find_displayed_task():
            self.set_message(f"Cancelled: {task.title}.")
            self._task_runner.cancel_task(task)
