"""The prediction page. It requires only a model, so it also works without a training table."""

from collections.abc import Callable

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from id3desk.tree.model import TreeModel
from id3desk.ui.pages.base import Page
from id3desk.ui.pages.prediction.batch_view import BatchView
from id3desk.ui.pages.prediction.single_case_view import SingleCaseView
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import EmptyState, create_vbox
from id3desk.ui.widgets.commands import Command, MenuId
from id3desk.ui.widgets.view_switcher import ViewSwitcher


class PredictionPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.single_case_view = SingleCaseView(document)
        self.batch_view = BatchView(document)
        self.empty_state = EmptyState()
        self.view_switcher = ViewSwitcher(
            {"One case": self.single_case_view, "Many cases": self.batch_view}
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.view_switcher)
        self._stack.addWidget(self.empty_state)
        self.setLayout(create_vbox(self._stack))
        document.tree.model_changed.connect(self.invalidate_view)
        document.project_changed.connect(self.invalidate_view)
        document.tree.state_changed.connect(self.invalidate_view)

    def refresh(self) -> None:
        model = self._get_displayed_model()
        self._stack.setCurrentWidget(self.view_switcher if model else self.empty_state)
        if model is None:
            self.show_missing_tree_reason(self.empty_state)
            return
        had_focus = self.hasFocus()
        self.single_case_view.set_model(model)
        self.batch_view.set_model(model)
        if had_focus:
            self._focus_form()

    def create_commands(self) -> list[Command]:
        form, case_list = self.single_case_view.form, self.single_case_view.case_list

        def has_tree() -> bool:
            return self._get_displayed_model() is not None

        def create_view_command(
            command_id: str,
            title: str,
            view: QWidget,
            callback: Callable[[], object],
            shortcut: str,
        ) -> Command:
            """Return a command that switches to `view`, then calls `callback`."""

            def switch_view_and_run() -> None:
                self.view_switcher.set_current_view(view)
                callback()

            return Command(
                command_id, title, switch_view_and_run, shortcut=shortcut, is_enabled=has_tree
            )

        return [
            create_view_command(
                "prediction.reset_form",
                "Start a new case",
                self.single_case_view,
                form.reset_form,
                "Ctrl+Shift+R",
            ),
            Command(
                "prediction.toggle_unknown",
                "I don’t know",
                form.toggle_unknown,
                shortcut="Ctrl+K",
                is_enabled=form.isVisible,
            ),
            Command(
                "prediction.toggle_guided_mode",
                "One question at a time",
                form.guided_box.toggle,
                shortcut="Ctrl+G",
                is_enabled=form.isVisible,
                is_checked=form.guided_box.isChecked,
            ),
            Command(
                "prediction.undo_guided_step",
                "Previous question",
                form.undo_guided_step,
                shortcut="Ctrl+B",
                is_enabled=form.back_button.isVisible,
            ),
            Command(
                "prediction.save_cases",
                "Save the list of cases…",
                case_list.save_list,
                shortcut="Ctrl+L",
                starts_group=True,
                is_enabled=lambda: case_list.cases,
            ),
            create_view_command(
                "prediction.classify_file",
                "Classify a file…",
                self.batch_view,
                self.batch_view.choose_file,
                "Ctrl+Shift+O",
            ),
            create_view_command(
                "prediction.classify_clipboard",
                "Classify pasted cases",
                self.batch_view,
                self.batch_view.paste_cases,
                "Ctrl+Shift+V",
            ),
            Command(
                "prediction.paste",
                "Paste",
                self.batch_view.paste_cases,
                shortcut="Ctrl+V",
                menu=MenuId.EDIT,
                starts_group=True,
                is_enabled=self.batch_view.isVisible,
            ),
            Command(
                "prediction.save_results",
                "Save the results…",
                self.batch_view.save_results,
                is_enabled=lambda: self.batch_view.can_save,
            ),
        ]

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.single_case_view.form.fields:
            self._focus_form()

    def _get_displayed_model(self) -> TreeModel | None:
        """Return the model to show. A stale model is shown only while retraining is in progress."""
        document = self.document
        return document.tree.current_model if document.tree.is_cancelled else document.tree.model

    def _focus_form(self) -> None:
        if self.view_switcher.stack.currentWidget() is self.single_case_view:
            self.single_case_view.form.focus_first_field()
