"""Trains and evaluates a project's tree in the background, and holds the results."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from time import monotonic

from PySide6.QtCore import QObject, QTimer, Signal

from id3desk.common.errors import InputError
from id3desk.evaluation.result import EvaluationResult, evaluate_model
from id3desk.project.changes import describe_changes
from id3desk.project.project import Project
from id3desk.training.trainer import TrainingResult
from id3desk.tree.model import TreeModel
from id3desk.ui.state.view_state import ViewState
from id3desk.ui.tasks.runner import TaskKey, TaskRunner

PROVISIONAL_DELAY_SECONDS = 0.5  # in a shorter evaluation, provisional scores would only flicker


class TreeState(Enum):
    TRAINING = auto()
    TRAINING_CANCELLED = auto()
    TRAINING_FAILED = auto()
    EVALUATING = auto()
    EVALUATION_CANCELLED = auto()
    READY = auto()


class TreeController(QObject):
    model_changed = Signal()  # `model`, `training_result` or `error_message` has changed
    state_changed = Signal()
    evaluation_changed = Signal()  # `evaluation` or `provisional_headline` has changed
    status_message_posted = Signal(str)
    _fold_finished = Signal(object, str)  # from the worker: its TrainingResult, and a headline

    def __init__(
        self,
        project: Project | None,
        stored_model: TreeModel | None,
        task_runner: TaskRunner,
        view_state: ViewState,
    ) -> None:
        """`stored_model` was saved with `project`, or opened alone if `project` is None."""
        super().__init__()
        self.state = TreeState.READY
        self.model = stored_model
        self.training_result: TrainingResult | None = None
        self.trained_project: Project | None = None  # the input of `training_result`
        self.evaluation: EvaluationResult | None = None
        self._provisional_headline = ""
        self.error_message = ""  # non-empty if training failed
        self._project, self._stored_model = project, stored_model
        self._task_runner, self._view_state = task_runner, view_state
        self._is_edited = False  # the training inputs have changed since the project was opened
        self._last_evaluated_model: TreeModel | None = None  # the baseline of `describe_changes`
        self._ready_callbacks: list[Callable[[TreeModel], object]] = []
        self._debounce_timer = QTimer(self, singleShot=True)
        self._debounce_timer.timeout.connect(self._start_training)
        self._fold_finished.connect(self._on_fold_finished)
        if project:
            self._start_training()

    @property
    def current_model(self) -> TreeModel | None:
        """`model`, or None if it is stale."""
        return None if self.is_stale else self.model

    @property
    def is_stale(self) -> bool:
        """Whether `model` no longer matches the project."""
        return self._is_edited and self.state in (TreeState.TRAINING, TreeState.TRAINING_CANCELLED)

    @property
    def provisional_headline(self) -> str:
        """The score of the folds finished so far, or "". It is never stored or exported."""
        return self._provisional_headline if self.state is TreeState.EVALUATING else ""

    @property
    def is_cancelled(self) -> bool:
        return self.state in (TreeState.TRAINING_CANCELLED, TreeState.EVALUATION_CANCELLED)

    @property
    def is_busy(self) -> bool:
        task_keys = TaskKey.TRAIN, TaskKey.EVALUATE
        return self._debounce_timer.isActive() or any(map(self._task_runner.is_running, task_keys))

    @property
    def has_pending_callbacks(self) -> bool:
        return self.is_busy and bool(self._ready_callbacks)

    def set_project(self, project: Project, delay_ms: int) -> None:
        """Start training after `delay_ms`, unless the training inputs are unchanged."""
        previous_project, self._project = self._project, project
        if previous_project and project.has_same_training_inputs(previous_project):
            return
        self._is_edited, self._stored_model = True, None
        self._task_runner.discard_task(TaskKey.TRAIN)
        self._task_runner.discard_task(TaskKey.EVALUATE)
        self._debounce_timer.start(delay_ms)
        self._set_state(TreeState.TRAINING)

    def call_when_ready(self, callback: Callable[[TreeModel], object]) -> None:
        """Pass `callback` the evaluated, current model, unless a task is cancelled or fails."""
        if self.model and self.state is TreeState.READY:
            callback(self.model)
        elif self.state is not TreeState.TRAINING_FAILED:
            self._ready_callbacks.append(callback)
            if not self.is_busy:
                self.resume()

    def resume(self) -> None:
        """Restart the training or the evaluation that was cancelled."""
        if self.is_stale or self.training_result is None:
            self._start_training()
        else:
            self._start_evaluation(self.training_result)
            self.state_changed.emit()

    def cancel_scheduled_training(self) -> None:
        self._debounce_timer.stop()

    def _set_state(self, state: TreeState) -> None:
        self.state = state
        self.state_changed.emit()

    def _start_training(self) -> None:
        project, stored_model = self._project, self._stored_model
        assert project
        self._debounce_timer.stop()
        self.state = TreeState.TRAINING  # first, since a slot of `tasks_changed` may cancel
        self._task_runner.start_task(
            TaskKey.TRAIN,
            "Growing the tree",
            lambda progress: _warm_caches(project.train_model(progress, stored_model)),
            on_success=partial(self._on_trained, project),
            on_error=self._on_training_failed,
            on_cancel=partial(self._on_cancelled, TreeState.TRAINING_CANCELLED),
        )
        self.state_changed.emit()

    def _on_trained(self, project: Project, result: TrainingResult) -> None:
        if self.model and self.evaluation:
            self._last_evaluated_model = self.model
        self._view_state.remap_selection(self.model, result.model)
        self.model, self.training_result, self.trained_project = result.model, result, project
        self.error_message = ""
        self._start_evaluation(result)
        self._publish_model()

    def _on_training_failed(self, error: InputError) -> None:
        self._view_state.remap_selection(self.model, None)
        self.model = self.training_result = self.trained_project = None
        self._last_evaluated_model = None
        self.state, self.error_message = TreeState.TRAINING_FAILED, str(error)
        self._discard_callbacks()
        self._publish_model()

    def _publish_model(self) -> None:
        self.evaluation = None
        for signal in self.model_changed, self.state_changed, self.evaluation_changed:
            signal.emit()

    def _start_evaluation(self, result: TrainingResult) -> None:
        self.state, self._provisional_headline = TreeState.EVALUATING, ""
        first_report_time = monotonic() + PROVISIONAL_DELAY_SECONDS

        def post_headline(headline: str) -> None:
            if monotonic() >= first_report_time:
                self._fold_finished.emit(result, headline)

        self._task_runner.start_task(
            TaskKey.EVALUATE,
            "Measuring the accuracy",
            lambda progress: evaluate_model(result, progress, post_headline),
            on_success=self._on_evaluated,
            on_cancel=partial(self._on_cancelled, TreeState.EVALUATION_CANCELLED),
        )

    def _on_fold_finished(self, result: TrainingResult, headline: str) -> None:
        if result is self.training_result and self.state is TreeState.EVALUATING:
            self._provisional_headline = headline
            self.evaluation_changed.emit()

    def _on_evaluated(self, evaluation: EvaluationResult) -> None:
        assert self.model
        self.state, self.evaluation = TreeState.READY, evaluation
        self.model = model = self.model.with_accuracy(evaluation.accuracy)
        if self._last_evaluated_model:
            self.status_message_posted.emit(describe_changes(self._last_evaluated_model, model))
        self.evaluation_changed.emit()
        callbacks, self._ready_callbacks = self._ready_callbacks, []
        for callback in callbacks:
            callback(model)

    def _on_cancelled(self, state: TreeState) -> None:
        self._discard_callbacks()
        self._set_state(state)
        if self.model is None:
            self.model_changed.emit()
        self.evaluation_changed.emit()

    def _discard_callbacks(self) -> None:
        if self._ready_callbacks:
            self._ready_callbacks = []
            message = "Nothing was exported, since the tree was not finished."
            self.status_message_posted.emit(message)


def _warm_caches(result: TrainingResult) -> TrainingResult:
    """Compute the cached arrays that the canvas reads; for a large tree they would stall the UI."""
    tree = result.model.tree
    _ = result.model.is_cost_overridden, tree.gains, tree.subtree_leaf_counts, tree.depths
    if not result.model.is_regression:
        _ = result.model.probabilities
    return result
